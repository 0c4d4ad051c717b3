/** Counters of what a volume costs. Recording never blocks or fails. Uses only the JDK. */
@NullMarked
package io.packfs.metrics;

import org.jspecify.annotations.NullMarked;
