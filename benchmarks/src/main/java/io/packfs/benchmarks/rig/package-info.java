/**
 * Starts, measures and ends the processes of a trial. Every trial gets fresh servers, and every JVM
 * the same flags.
 */
@NullMarked
package io.packfs.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
