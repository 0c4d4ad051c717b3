/** A volume as one of Flink's own file systems, which needs no Hadoop. */
@org.jspecify.annotations.NullMarked
package io.packfs.flink;
