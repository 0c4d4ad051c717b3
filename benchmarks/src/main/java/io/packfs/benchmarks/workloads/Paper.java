package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.Spread;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Client;
import io.packfs.benchmarks.rig.Options;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** The run of the paper that PackFS builds on. A new process then renames and deletes its trees. */
final class Paper implements Workload {
  private static final int SMALL_TREE_FILES = 10;
  private static final int WARM_UP_TREES = 200;
  private static final int RENAMES = 51;
  private static final int SAMPLE_SECONDS = 2;

  @Override
  public List<String> names() {
    return List.of("paper", "rename");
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
        "paper",
        Side.PACKFS,
        site -> {
          if (bench.wants("rename") && forest.fullTrees() == 0) {
            throw new IOException("rename needs --paper-files to be at least --tree-files");
          }
          bench.record(forest.create(site, "paper"));
          if (bench.wants("rename")) {
            bench.record(renameAndDelete(forest, site.client("rename", 1)));
          }
        });
  }

  private static Forest forest(Options options) {
    return new Forest(options.paperFiles, options.fileBytes, options);
  }

  /** Small and large trees take turns, so that both meet the same JIT and background work. */
  private static Result renameAndDelete(Forest forest, Client client)
      throws IOException, InterruptedException {
    // Verifies a sample of what the paper's run wrote.
    client.run(forest.job(Job.Verb.READ_AT_RANDOM, 0).within(SAMPLE_SECONDS));
    for (int tree = 0; tree < WARM_UP_TREES + forest.fullTrees(); tree++) {
      client.run(new Job(Job.Verb.CREATE, small(tree)).files(SMALL_TREE_FILES, 1));
      if (tree >= forest.fullTrees()) {
        renameAndBack(client, small(tree));
        delete(client, small(tree));
      }
    }
    Map<String, List<Double>> seconds = new TreeMap<>();
    BiConsumer<String, Double> note =
        (name, took) -> seconds.computeIfAbsent(name, first -> new ArrayList<>()).add(took);
    for (int i = 0; i < RENAMES; i++) {
      note.accept("rename.small", renameAndBack(client, small(0)));
      note.accept("rename.large", renameAndBack(client, Forest.tree(0)));
    }
    for (int tree = 0; tree < forest.fullTrees(); tree++) {
      // The small tree's row is in memory, so the large one's should be too.
      renameAndBack(client, small(tree));
      renameAndBack(client, Forest.tree(tree));
    }
    for (int tree = 0; tree < forest.fullTrees(); tree++) {
      note.accept("delete.small", delete(client, small(tree)));
      note.accept("delete.large", delete(client, Forest.tree(tree)));
    }
    Result result = forest.result("rename", "").with("tree.files", forest.treeFiles);
    seconds.forEach((name, all) -> result.with(name, new Spread(all).median));
    result.with("close.seconds", client.run(new Job(Job.Verb.CLOSE)).seconds);
    client.exit();
    return result;
  }

  private static String small(int tree) {
    return "/small" + tree;
  }

  /** Returns the mean time of the two. */
  private static double renameAndBack(Client client, String tree)
      throws IOException, InterruptedException {
    return (client.run(new Job(Job.Verb.RENAME, tree).to("/moved")).seconds
            + client.run(new Job(Job.Verb.RENAME, "/moved").to(tree)).seconds)
        / 2;
  }

  private static double delete(Client client, String tree)
      throws IOException, InterruptedException {
    return client.run(new Job(Job.Verb.DELETE, tree)).seconds;
  }
}
