/**
 * JMH benchmarks of the hot parts, on the real classes and the real disk. What each keeps on disk
 * and in memory is bounded, however long it runs.
 */
@NullMarked
package io.packfs.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
