/**
 * Spark as a workload. Spark and its job run in JVMs of their own, on the class path that
 * engines/spark builds, so nothing here imports Spark.
 */
@NullMarked
package io.packfs.benchmarks.spark;

import org.jspecify.annotations.NullMarked;
