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
import java.util.List;
import java.util.SplittableRandom;

/** A large volume: its rate as it grows, what opening it costs, and what a checkpoint writes. */
final class TenMillion implements Workload {
  private static final String NAME = "ten-million";
  private static final int CHANGED_FILES = 40;
  private static final int MAX_CHANGES = 12;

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
          bench.record(readOneFile(forest, site, bench.options.tenMillionBytes));
          bench.record(changeUntilCheckpoint(forest, site, bench.options.tenMillionBytes));
        });
  }

  private static Forest forest(Options options) {
    return new Forest(options.tenMillionFiles, options.tenMillionBytes, options);
  }

  private static Result readOneFile(Forest forest, Site site, long fileBytes)
      throws IOException, InterruptedException {
    Client client = site.client("open", 1);
    Job read = forest.job(Job.Verb.READ_AS_WRITTEN, forest.trees() / 2).files(1, fileBytes);
    Result result = forest.result(NAME, "open").with(client.measure(read));
    client.run(new Job(Job.Verb.CLOSE));
    client.exit();
    return result.with(site.takeTraffic());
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
