package io.packfs.benchmarks.rig;

import java.util.Locale;
import java.util.Map;

/** A system under test, with the settings in which it differs from its defaults. */
public enum Side {
  PACKFS("PackFS", Map.of()),
  PACKFS_CLIENT("PackFS, separate client", Map.of("fs.pack.host", "never")),
  PACKFS_MIRRORED("PackFS, separate client, mirrored", Map.of("fs.pack.host", "never")),
  PACKFS_STRICT("PackFS, strict", Map.of("fs.pack.durability", "strict")),
  PACKFS_DIRECTORY("PackFS on a directory", Map.of()),
  S3A_DEFAULT("S3A, default", Map.of()),
  S3A_TUNED(
      "S3A, tuned",
      Map.of(
          "fs.s3a.create.performance", "true",
          "fs.s3a.fast.upload.buffer", "bytebuffer",
          "fs.s3a.multipart.size", "5M",
          "fs.s3a.input.stream.type", "classic")),
  HDFS_TUNED(
      "HDFS, tuned",
      Map.of(
          "dfs.replication", "1",
          "dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "5",
          "dfs.client.block.write.locateFollowingBlock.retries", "12")),
  NIO("java.nio", Map.of()),
  BARE("A bare packer", Map.of()),
  GATEWAY("PackFS's gateway", Map.of()),
  RAW("The store, raw", Map.of());

  public final String title;

  @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
  public final Map<String, String> settings;

  Side(String title, Map<String, String> settings) {
    this.title = title;
    this.settings = settings;
  }

  public boolean isPackFs() {
    return name().startsWith("PACKFS");
  }

  boolean usesS3() {
    return this != PACKFS_DIRECTORY && this != HDFS_TUNED && this != NIO;
  }

  /** As typed on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
