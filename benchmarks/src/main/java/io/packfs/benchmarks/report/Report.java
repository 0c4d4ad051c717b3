package io.packfs.benchmarks.report;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.rig.Prices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Writes report.md and chart.svg. */
public final class Report {
  private static final String METHOD =
      "Files hold random bytes, and every read is verified. Each side has fresh servers, and each"
          + " read starts in a new process with no local state; the kernel's page cache is not"
          + " dropped. HDFS, `java.nio` and the directory store are local, with no added latency."
          + " Figures are medians, with the range in brackets.";

  private static final String AGAINST_S3A =
      "Three things count against S3A. Files are opened by path, so it sends a HEAD before each"
          + " GET, which `openFile` with a known length would spare. Over plain HTTP its SDK hashes"
          + " each upload for the signature, which PackFS and the raw client do not. And its JVM"
          + " warms up over far fewer files.";

  private Report() {}

  /** Returns the table of targets. */
  public static String write(List<Result> results, Prices prices, Path directory)
      throws IOException {
    Findings findings = new Findings(results);
    String targets = Targets.markdown(findings);
    if (!findings.failures.isEmpty()) {
      targets +=
          "\n\nTrials that failed, which no verdict counts: " + findings.failures.size() + ".";
    }
    List<String> blocks = new ArrayList<>();
    blocks.addAll(
        List.of("# Benchmark results", targets, "![Rates of PackFS and its peers](chart.svg)"));
    blocks.addAll(Sections.of(findings, prices));
    blocks.addAll(List.of("## Method", METHOD + " " + prices, AGAINST_S3A));
    blocks.addAll(rigs(findings));
    if (findings.superseded > 0) {
      blocks.add(
          "Older results with other sizes or flags, which are left out: "
              + findings.superseded
              + ".");
    }
    if (!findings.failures.isEmpty()) {
      blocks.add("## Trials that failed");
      blocks.add(
          findings.failures.stream()
              .map(
                  failed -> "- " + failed.workload + " on " + failed.side + ": " + failed.failure())
              .collect(Collectors.joining("\n")));
    }
    Files.writeString(directory.resolve("report.md"), String.join("\n\n", blocks) + "\n");
    Files.writeString(directory.resolve("chart.svg"), Chart.svg(findings));
    return targets;
  }

  /** With their workloads, if there are several. */
  private static List<String> rigs(Findings findings) {
    Map<String, Set<String>> workloads = new LinkedHashMap<>();
    for (Result run : findings.counted) {
      workloads.computeIfAbsent(run.rig(), first -> new LinkedHashSet<>()).add(run.workload);
    }
    List<String> rigs = new ArrayList<>();
    workloads.forEach(
        (rig, names) ->
            rigs.add(workloads.size() == 1 ? rig : "For " + String.join(", ", names) + ": " + rig));
    return rigs;
  }
}
