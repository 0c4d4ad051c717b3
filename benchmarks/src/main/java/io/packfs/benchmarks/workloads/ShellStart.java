package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Child;
import io.packfs.benchmarks.rig.Client;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Site;
import io.packfs.benchmarks.rig.Workload;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The whole life of {@code bin/packfs fs -ls}, on a volume that nobody hosts and on S3A. */
final class ShellStart implements Workload {
  private static final int FILES = 10;
  private static final Pattern S3A_JAR =
      Pattern.compile("(hadoop-aws|bundle|analyticsaccelerator-s3|wildfly-openssl)-[^/]*\\.jar$");

  @Override
  public List<String> names() {
    return List.of("shell");
  }

  @Override
  public void run(Bench bench) throws IOException, InterruptedException {
    for (Side side : List.of(Side.PACKFS, Side.S3A_DEFAULT)) {
      bench.trial(
          "shell",
          side,
          site -> {
            Client client = site.client("create", 1);
            new Batch(bench, site, FILES, 1, FILES)
                .create(client, "shell", "", Batch.NO_TIME_LIMIT);
            list(site, "first"); // The launcher may have something to build.
            bench.record(list(site, "timed"));
          });
    }
  }

  private static Result list(Site site, String label) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Site.ROOT + "/bin/packfs", "fs"));
    if (!site.side.isPackFs()) {
      command.addAll(List.of("-libjars", s3aJars()));
    }
    site.settings().forEach(setting -> command.addAll(List.of("-D", setting)));
    command.addAll(List.of("-D", "fs.pack.state.dir=" + site.dir.resolve(label)));
    command.addAll(List.of("-D", "hadoop.tmp.dir=" + site.dir.resolve(label)));
    command.addAll(List.of("-ls", "-C", site.root() + Batch.TREE));
    ProcessBuilder launcher = new ProcessBuilder(command);
    launcher.environment().remove("HADOOP_CONF_DIR");

    long startNanos = System.nanoTime();
    Child shell = site.start(label, "client", site.root() + Batch.TREE + "/", launcher);
    for (int i = 0; i < FILES; i++) {
      shell.answer();
    }
    shell.awaitSuccess();
    return new Result(
            "shell",
            site.side.toString(),
            "",
            FILES + " entries, with the launcher's own JVM flags")
        .with("seconds", (System.nanoTime() - startNanos) / 1e9)
        .with(site.takeTraffic());
  }

  private static String s3aJars() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getProperty("java.class.path"))
        .filter(S3A_JAR.asPredicate())
        .collect(Collectors.joining(","));
  }
}
