package io.packfs.benchmarks;

import java.net.URI;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** A file system under test, with its settings. */
enum Side {
  PACKFS("PackFS", "pack://" + Side.VOLUME + "/"),
  PACKFS_CLIENT("PackFS, separate client", "pack://" + Side.VOLUME + "/"),
  S3A_DEFAULT("S3A, default", "s3a://" + Minio.BUCKET + "/"),
  S3A_TUNED("S3A, tuned", "s3a://" + Minio.BUCKET + "/");

  static final String VOLUME = "bench";

  final String title;
  private final String root;

  Side(String title, String root) {
    this.title = title;
    this.root = root;
  }

  static Side named(String name) {
    return Arrays.stream(values())
        .filter(side -> side.toString().equals(name))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown side '" + name + "'. The sides are " + Arrays.toString(values())));
  }

  URI root() {
    return URI.create(root);
  }

  boolean isPackFs() {
    return this == PACKFS || this == PACKFS_CLIENT;
  }

  /** Whether another JVM hosts the volume meanwhile. */
  boolean needsHost(Phase phase) {
    return this == PACKFS_CLIENT && phase == Phase.CREATE;
  }

  /** Whatever the side keeps on local disk goes under {@code localDir}. */
  Configuration configuration(String endpoint, Path localDir) {
    Configuration conf = new Configuration();
    conf.set("hadoop.tmp.dir", localDir.toString());
    // PackFS falls back on these too.
    conf.set("fs.s3a.endpoint", endpoint);
    conf.set("fs.s3a.endpoint.region", "us-east-1");
    conf.set("fs.s3a.path.style.access", "true");
    conf.set("fs.s3a.access.key", Minio.ACCESS_KEY);
    conf.set("fs.s3a.secret.key", Minio.SECRET_KEY);
    ownSettings(localDir).forEach(conf::set);
    return conf;
  }

  private Map<String, String> ownSettings(Path localDir) {
    switch (this) {
      case PACKFS:
      case PACKFS_CLIENT:
        return Map.of(
            "fs.pack.volume." + VOLUME + ".store",
            "s3://" + Minio.BUCKET + "/volume",
            "fs.pack.state.dir",
            localDir.toString());
      case S3A_TUNED:
        return Map.of(
            "fs.s3a.create.performance", "true",
            "fs.s3a.fast.upload.buffer", "bytebuffer",
            "fs.s3a.multipart.size", "5M",
            "fs.s3a.input.stream.type", "classic");
      default:
        return Map.of();
    }
  }

  /** As typed on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
