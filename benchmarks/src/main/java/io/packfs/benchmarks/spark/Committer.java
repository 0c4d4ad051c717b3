package io.packfs.benchmarks.spark;

import io.packfs.benchmarks.rig.Side;
import java.util.Locale;
import java.util.Map;

/** A way for Spark's output to reach the bucket. */
enum Committer {
  /** Spark's default, which renames each task's files and then the job's. */
  PACKFS(Side.PACKFS, Map.of()),
  S3A_CLASSIC(Side.S3A_DEFAULT, Map.of()),
  /** It renames nothing. Its threads and its directory markers are as in later Hadoops. */
  S3A_MAGIC(
      Side.S3A_TUNED,
      Map.of(
          "spark.hadoop.fs.s3a.committer.name", "magic",
          "spark.hadoop.fs.s3a.committer.threads", "32",
          "spark.hadoop.fs.s3a.directory.marker.retention", "keep",
          "spark.sql.sources.commitProtocolClass",
              "org.apache.spark.internal.io.cloud.PathOutputCommitProtocol",
          "spark.sql.parquet.output.committer.class",
              "org.apache.spark.internal.io.cloud.BindingParquetOutputCommitter"));

  final Side side;

  @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
  final Map<String, String> settings;

  Committer(Side side, Map<String, String> settings) {
    this.side = side;
    this.settings = settings;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
