/**
 * Whole workloads through Hadoop's API, beside peers. Every side gets a fresh server, its own JVMs
 * and the same flags. Knows PackFS only by its jar and its settings.
 */
@NullMarked
package io.packfs.benchmarks;

import org.jspecify.annotations.NullMarked;
