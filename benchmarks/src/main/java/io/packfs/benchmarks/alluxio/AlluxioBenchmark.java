package io.packfs.benchmarks.alluxio;

import io.packfs.benchmarks.rig.Minio;
import io.packfs.benchmarks.rig.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The same load through one Alluxio, on its own S3 under file system and on PackFS. Started by
 * benchmarks/alluxio.
 */
final class AlluxioBenchmark {
  private static final int NO_LIMIT = Integer.MAX_VALUE;

  /** An under file system. Its name is that of its mount point. */
  private enum UnderStore {
    S3("Alluxio's S3"),
    PACKFS("PackFS");

    private final String title;

    UnderStore(String title) {
      this.title = title;
    }
  }

  private final AlluxioOptions options;
  private final Path scratch;
  private final AlluxioCluster alluxio;
  private final Meter meter;

  AlluxioBenchmark(AlluxioOptions options, Path scratch) throws IOException, InterruptedException {
    this.options = options;
    this.scratch = scratch;
    Minio minio = Minio.start(scratch.resolve("minio"));
    alluxio =
        new AlluxioCluster(
            scratch.resolve("alluxio"),
            List.of(
                "s3a.accessKeyId=" + Minio.ACCESS_KEY,
                "s3a.secretKey=" + Minio.SECRET_KEY,
                "alluxio.underfs.s3.endpoint=" + minio.endpoint(),
                "alluxio.underfs.s3.endpoint.region=us-east-1",
                "alluxio.underfs.s3.region=us-east-1",
                "alluxio.underfs.s3.disable.dns.buckets=true",
                "alluxio.underfs.s3.inherit.acl=false"));
    Map<String, ProcessHandle> processes = new LinkedHashMap<>(alluxio.processes);
    processes.put("MinIO", minio.process());
    meter = new Meter(minio, processes);
  }

  public static void main(String[] args) {
    System.exit(Program.run(new AlluxioOptions(), args));
  }

  /** The sides take turns, so that a slow spell of the machine does not fall on one alone. */
  AlluxioReport runAll() throws IOException {
    alluxio.ask("fs", "mount", "/S3", "s3://" + Minio.BUCKET + "/");
    String store = "fs.pack.store=s3://" + Minio.BUCKET + "/volume";
    alluxio.ask("fs", "mount", "--option", store, "/PACKFS", "pack://bench/");
    for (UnderStore side : UnderStore.values()) {
      runOne(side, 0, options.warmUpSeconds, new AlluxioReport(options));
    }
    AlluxioReport report = new AlluxioReport(options);
    for (int run = 1; run <= options.runs; run++) {
      for (UnderStore side : UnderStore.values()) {
        runOne(side, run, options.seconds, report);
      }
    }
    return report;
  }

  private void runOne(UnderStore side, int run, int seconds, AlluxioReport report)
      throws IOException {
    String directory = "/" + side + "/run" + run;
    Path marker = Files.createDirectories(scratch.resolve("marker"));
    Files.write(marker.resolve("_SUCCESS"), new byte[0]);

    Meter.Usage start = meter.read();
    int files = load("create-many", directory, NO_LIMIT, seconds);
    // A commit, so that the time includes PackFS's last flush.
    alluxio.ask("put", marker, directory, "THROUGH");
    Meter.Usage created = meter.read();
    report.add("Create on " + side.title, files, created.since(start));

    load("read-many", directory, files, NO_LIMIT);
    report.add("Read from " + side.title, files, meter.read().since(created));
  }

  private int load(String verb, String directory, int files, int seconds) throws IOException {
    return Integer.parseInt(
        alluxio.ask(verb, directory, options.threads, options.fileBytes, files, seconds));
  }
}
