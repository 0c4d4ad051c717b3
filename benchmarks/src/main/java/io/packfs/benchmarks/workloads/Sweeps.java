package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.Sizes;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Client;
import io.packfs.benchmarks.rig.Options;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Site;
import io.packfs.benchmarks.rig.Workload;
import java.io.IOException;
import java.util.List;

/** Creates as one thing varies: the files' size, the threads, the workers or the store's limits. */
final class Sweeps implements Workload {
  private static final List<Side> SIDES = List.of(Side.PACKFS, Side.S3A_TUNED);

  /** A client keeps to one worker, so it takes many to reach them all. */
  private static final int CLIENTS = 16;

  @Override
  public List<String> names() {
    return List.of("sizes", "threads", "workers", "throttled");
  }

  @Override
  public int runs(Options options) {
    return options.longRuns;
  }

  @Override
  public void run(Bench bench) throws IOException, InterruptedException {
    if (bench.wants("sizes")) {
      sizes(bench, bench.options);
    }
    if (bench.wants("threads")) {
      threads(bench, bench.options);
    }
    if (bench.wants("workers")) {
      for (int workers : bench.options.sweepWorkers) {
        bench.trial("workers", Side.PACKFS_CLIENT, site -> workers(bench, site, workers));
      }
    }
    if (bench.wants("throttled")) {
      throttled(bench, bench.options);
    }
  }

  private static void sizes(Bench bench, Options options) throws IOException, InterruptedException {
    for (long bytes : options.sweepSizes) {
      String point = Sizes.describe((double) bytes);
      for (Side side : SIDES) {
        bench.trial(
            "sizes",
            side,
            site -> {
              Batch batch = new Batch(bench, site, options.files, bytes, options.threads);
              batch.create("sizes", point, options.halfSeconds());
              batch.read(
                  Job.Verb.READ_AS_LISTED, "sizes-read", point, (options.halfSeconds() + 1) / 2);
            });
      }
    }
  }

  private static void threads(Bench bench, Options options)
      throws IOException, InterruptedException {
    for (int threads : options.sweepThreads) {
      for (Side side : SIDES) {
        bench.trial(
            "threads",
            side,
            site ->
                new Batch(bench, site, options.files, options.fileBytes, threads)
                    .create("threads", "" + threads, options.halfSeconds()));
      }
    }
  }

  private static void workers(Bench bench, Site site, int workers)
      throws IOException, InterruptedException {
    site.startDaemon("master");
    for (int i = 0; i < workers; i++) {
      site.startDaemon("worker");
    }
    Client client = site.client("create", CLIENTS);
    Result result =
        new Batch(bench, site).create(client, "workers", "" + workers, bench.options.seconds);
    long used = site.blobNames().stream().map(blob -> blob.split("-", 2)[0]).distinct().count();
    bench.record(result.with("workers.used", (double) used));
  }

  private static void throttled(Bench bench, Options options)
      throws IOException, InterruptedException {
    int limit = options.throttledLimit;
    for (Side side : List.of(Side.PACKFS, Side.PACKFS_STRICT, Side.S3A_TUNED)) {
      bench.trial(
          "throttled",
          side,
          limit,
          limit,
          site -> new Batch(bench, site).create("throttled", "" + limit, options.halfSeconds()));
    }
  }
}
