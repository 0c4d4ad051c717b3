/**
 * Real Spark on the shaded jar. A {@code Spark} is a release installed on a machine, and a {@code
 * Session} is a running application that takes commands. Starting one is the cost, so each test
 * asks much of it. The programs are in engines/spark.
 */
package io.packfs.spark;
