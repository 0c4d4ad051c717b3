/** A Flink job that the integration tests run. */
@org.jspecify.annotations.NullMarked
package io.packfs.programs.flink;
