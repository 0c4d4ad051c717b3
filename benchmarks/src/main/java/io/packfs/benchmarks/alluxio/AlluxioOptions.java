package io.packfs.benchmarks.alluxio;

import io.packfs.benchmarks.rig.Prices;
import io.packfs.benchmarks.rig.Scratch;
import io.packfs.benchmarks.rig.Values;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of benchmarks/alluxio. */
@Command(
    name = "benchmarks/alluxio [--no-build]",
    description =
        "Measures Alluxio on PackFS and on S3. With --no-build, it uses what the last run built.",
    footer = "MinIO is $MINIO, or minio on the PATH. All data goes under $TMPDIR.",
    abbreviateSynopsis = true,
    showDefaultValues = true,
    sortOptions = false)
final class AlluxioOptions implements Callable<Integer> {
  @Option(
      names = "--runs",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "Runs of each side.")
  int runs = 3;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "Seconds for which each side creates files before the first run.")
  int warmUpSeconds = 30;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "How long each run creates files.")
  int seconds = 20;

  @Option(
      names = "--file-bytes",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "The size of each file.")
  int fileBytes = 8192;

  @Option(
      names = "--threads",
      paramLabel = "N",
      converter = Values.Count.class,
      description = "Threads that create and read.")
  int threads = 32;

  @Mixin Prices prices = new Prices();

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  @Override
  public Integer call() throws IOException, InterruptedException {
    System.out.println(new AlluxioBenchmark(this, Scratch.untilExit()).runAll().markdown());
    return 0;
  }
}
