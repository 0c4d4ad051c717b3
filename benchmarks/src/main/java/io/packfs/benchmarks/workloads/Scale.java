package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Client;
import io.packfs.benchmarks.rig.Options;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Site;
import io.packfs.benchmarks.rig.Workload;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A large volume: its rate as it grows, what its upkeep costs beside a small one's, and what a
 * checkpoint writes.
 */
final class Scale implements Workload {
  private static final String NAME = "scale";
  private static final int SMALL_FILES = 1000;
  private static final int CHANGED_FILES = 40;
  private static final int MAX_CHANGES = 12;
  private static final int JOB_PAIRS = 3;
  private static final int JOB_FILES = 200_000;

  @Override
  public List<String> names() {
    return List.of(NAME);
  }

  @Override
  public int runs(Options options) {
    return options.longRuns;
  }

  @Override
  public long diskBytes(Options options) {
    return forest(options).diskBytes();
  }

  @Override
  public void run(Bench bench) throws IOException, InterruptedException {
    Forest forest = forest(bench.options);
    bench.trial(
        NAME,
        Side.PACKFS,
        site -> {
          bench.record(forest.create(site, NAME));
          measureCosts(bench, forest, site, "");
          measureJobs(bench, forest, site);
          measureCollections(bench, forest, site);
          bench.record(changeUntilCheckpoint(forest, site, bench.options.scaleBytes));
        });
    Forest small = new Forest(SMALL_FILES, bench.options.scaleBytes, bench.options);
    bench.trial(
        NAME,
        Side.PACKFS,
        site -> {
          small.create(site, NAME);
          measureCosts(bench, small, site, "small ");
        });
  }

  private static Forest forest(Options options) {
    return new Forest(options.scaleFiles, options.scaleBytes, options);
  }

  /** Each step is the whole life of a new JVM. */
  private static void measureCosts(Bench bench, Forest forest, Site site, String prefix)
      throws IOException, InterruptedException {
    long fileBytes = bench.options.scaleBytes;
    Map<String, Bench.Trial> steps = new LinkedHashMap<>();
    steps.put("open", on -> ReadOne.measure(on, Forest.tree(0), fileBytes));
    steps.put(
        "df", on -> on.packfs("df", "client", "", "fs", "-df", on.root() + "/").awaitSuccess());
    steps.put(
        "status", on -> on.packfs("status", "client", "", "status", on.root()).awaitSuccess());
    steps.put("takeover", on -> ReadOne.measure(on, Forest.tree(0), fileBytes));
    for (Map.Entry<String, Bench.Trial> step : steps.entrySet()) {
      if (step.getKey().equals("takeover")) {
        Client doomed = site.client("doomed", 1);
        doomed.run(new Job(Job.Verb.CREATE_DURABLY, "/doomed"));
        doomed.kill();
      }
      measure(bench, forest.result(NAME, prefix + step.getKey()), site, step.getValue());
    }
  }

  private static void measure(Bench bench, Result result, Site site, Bench.Trial step)
      throws IOException, InterruptedException {
    site.takeTraffic();
    long startNanos = System.nanoTime();
    step.run(site);
    bench.record(
        result.with("seconds", (System.nanoTime() - startNanos) / 1e9).with(site.takeTraffic()));
  }

  /** A job that hosts while the first collection of the whole volume is overdue, and while not. */
  private static void measureJobs(Bench bench, Forest forest, Site site)
      throws IOException, InterruptedException {
    for (int job = 0; job < 2 * JOB_PAIRS; job++) {
      boolean overdue = job % 2 == 1;
      String name = "job" + job;
      String interval = "fs.pack.gc.interval=" + (overdue ? "1s" : "1000d");
      measure(
          bench,
          forest.result(NAME, overdue ? "job, collection overdue" : "job"),
          site,
          on -> {
            Client client = on.client(name, 1, interval);
            client.run(
                new Job(Job.Verb.CREATE, "/" + name)
                    .files(Math.min(JOB_FILES, forest.files), bench.options.scaleBytes)
                    .threads(bench.options.threads));
            client.run(new Job(Job.Verb.CLOSE));
            client.exit();
          });
    }
  }

  /** The first reads the whole table. Each is the whole life of a new JVM. */
  private static void measureCollections(Bench bench, Forest forest, Site site)
      throws IOException, InterruptedException {
    measure(
        bench,
        forest.result(NAME, "collect all"),
        site,
        on -> on.packfs("full-gc", "client", "", "gc", on.root(), "--full").awaitSuccess());
    String directory = site.root() + Forest.tree(0) + "/d1";
    site.packfs("rm", "client", "", "fs", "-rm", "-r", "-f", directory).awaitSuccess();
    measure(
        bench,
        forest.result(NAME, "collect 1,000 deletes"),
        site,
        on -> on.packfs("gc", "client", "", "gc", on.root()).awaitSuccess());
  }

  /**
   * No call forces a checkpoint, but a release after enough journal entries makes one. So each
   * process rewrites a few files all over the volume, with a barrier for each.
   */
  private static Result changeUntilCheckpoint(Forest forest, Site site, long fileBytes)
      throws IOException, InterruptedException {
    SplittableRandom random = new SplittableRandom(1);
    for (int change = 1; change <= MAX_CHANGES; change++) {
      Client client = site.client("change" + change, 1);
      for (int i = 0; i < CHANGED_FILES; i++) {
        int file = random.nextInt(forest.files);
        Job rewrite = new Job(Job.Verb.CREATE_DURABLY, Forest.tree(file / forest.treeFiles));
        client.run(rewrite.from(file).files(1, fileBytes));
      }
      client.run(new Job(Job.Verb.CLOSE));
      client.exit();
      Result result = forest.result(NAME, "checkpoint").with(site.takeTraffic());
      if (result.sum("up.PUT.checkpoint") > 0) {
        return result.with("changed.files", change * CHANGED_FILES);
      }
    }
    throw new IOException("No checkpoint followed " + MAX_CHANGES * CHANGED_FILES + " barriers");
  }
}
