package io.packfs.benchmarks;

import static java.util.Objects.requireNonNull;

import io.packfs.benchmarks.report.Report;
import io.packfs.benchmarks.results.ResultFile;
import io.packfs.benchmarks.results.Sizes;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Options;
import io.packfs.benchmarks.rig.Prices;
import io.packfs.benchmarks.rig.Program;
import io.packfs.benchmarks.rig.Scratch;
import io.packfs.benchmarks.rig.Site;
import io.packfs.benchmarks.rig.Workload;
import io.packfs.benchmarks.workloads.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the workloads, and writes the report. Started by benchmarks/run. */
@Command(
    name = "benchmarks/run [--no-build]",
    description =
        "Measures PackFS beside its peers. With --no-build, it uses what the last run built.",
    footer = "MinIO is $MINIO, or minio on the PATH. All data goes under $TMPDIR.",
    abbreviateSynopsis = true,
    showDefaultValues = true,
    sortOptions = false)
final class Benchmark implements Callable<Integer> {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").withZone(ZoneOffset.UTC);

  @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "What to run.")
  private List<String> wanted = Suite.names();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "Where results.jsonl is added to, and report.md and chart.svg are made from all of it.")
  private Path out = Site.ROOT.resolve("benchmarks/target/results/" + STAMP.format(Instant.now()));

  @Option(names = "--report-only", description = "Measure nothing.")
  private boolean reportOnly;

  @Mixin private Options options = new Options();
  @Mixin private Prices prices = new Prices();

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  @Spec @Nullable CommandSpec spec;

  public static void main(String[] args) {
    System.exit(Program.run(new Benchmark(), args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (String name : wanted) {
      if (!Suite.names().contains(name)) {
        throw badUsage("Unknown workload '" + name + "'. The workloads are " + Suite.names());
      }
    }
    ResultFile results = new ResultFile(out);
    int failures = reportOnly ? 0 : measure(results);
    System.out.println(Report.write(results.read(), prices, out));
    System.err.println("The report, the chart and the raw results are in " + out);
    if (failures > 0) {
      throw new IOException("Trials that failed: " + failures + ". Their errors are above.");
    }
    return 0;
  }

  /** Runs go in rounds, so that a slow spell of the machine does not fall on one side alone. */
  private int measure(ResultFile results) throws IOException, InterruptedException {
    List<Workload> workloads = new ArrayList<>(Suite.WORKLOADS);
    workloads.removeIf(workload -> Collections.disjoint(workload.names(), wanted));
    Path scratch = Scratch.untilExit();
    for (Workload workload : workloads) {
      checkDisk(workload, scratch);
    }
    Files.createDirectories(out);
    System.err.println("Results go to " + out);
    Bench bench = new Bench(options, wanted, scratch, results);
    for (int run = 1; run <= Math.max(options.runs, options.longRuns); run++) {
      for (Workload workload : workloads) {
        if (run <= workload.runs(options)) {
          workload.run(bench);
        }
      }
    }
    if (bench.trials() == 0) {
      throw badUsage("None of " + wanted + " runs on any of " + options.sides);
    }
    return bench.failures();
  }

  private void checkDisk(Workload workload, Path scratch) throws IOException {
    long free = Files.getFileStore(scratch).getUsableSpace();
    if (free < workload.diskBytes(options)) {
      throw new IOException(
          String.format(
              "%s needs %s under %s, which has %s free. Set TMPDIR to a larger disk, or ask for"
                  + " fewer or smaller files.",
              workload.names().get(0),
              Sizes.describe((double) workload.diskBytes(options)),
              scratch.getParent(),
              Sizes.describe((double) free)));
    }
  }

  private ParameterException badUsage(String message) {
    return new ParameterException(requireNonNull(spec).commandLine(), message);
  }
}
