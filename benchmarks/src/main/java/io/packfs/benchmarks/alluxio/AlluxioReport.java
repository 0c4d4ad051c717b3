package io.packfs.benchmarks.alluxio;

import static java.util.Objects.requireNonNull;

import io.packfs.benchmarks.results.Spread;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** The runs of benchmarks/alluxio, as Markdown. */
final class AlluxioReport {
  /** One phase of one run. */
  private static final class Run {
    final int files;
    final Meter.Usage usage;

    Run(int files, Meter.Usage usage) {
      this.files = files;
      this.usage = usage;
    }

    double perMillionFiles(double amount) {
      return amount * 1e6 / files;
    }
  }

  private final AlluxioOptions options;
  private final Map<String, List<Run>> rows = new TreeMap<>();

  AlluxioReport(AlluxioOptions options) {
    this.options = options;
  }

  void add(String row, int files, Meter.Usage usage) {
    rows.computeIfAbsent(row, first -> new ArrayList<>()).add(new Run(files, usage));
    System.err.printf(Locale.ROOT, "%s: %,d files in %.1f s%n", row, files, usage.seconds);
  }

  String markdown() {
    StringJoiner lines = new StringJoiner("\n").add(method()).add("");
    lines.add("| | Files/s | Files | PUT and LIST | GET and HEAD | $ a million files |");
    lines.add("|---|--:|--:|--:|--:|--:|");
    rows.forEach((title, runs) -> lines.add(requests(title, runs)));
    lines.add("");
    Set<String> roles = rows.values().iterator().next().get(0).usage.cpuSeconds.keySet();
    lines.add("| CPU, ms a file | " + String.join(" | ", roles) + " | Cores busy |");
    lines.add("|---|" + "--:|".repeat(roles.size() + 1));
    rows.forEach((title, runs) -> lines.add(cpu(title, runs, roles)));
    return lines.toString();
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "Files of %,d random bytes, written `THROUGH` by %d threads for %d s, after a warm-up of %d"
            + " s; the last flush is timed.%nAll are then read and verified, uncached. Median"
            + " (range) of %d runs. MinIO on loopback, %d cores, Java %s, `%s`.%n%s",
        options.fileBytes,
        options.threads,
        options.seconds,
        options.warmUpSeconds,
        options.runs,
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("java.version"),
        String.join(" ", AlluxioCluster.JVM_FLAGS),
        options.prices);
  }

  private String requests(String title, List<Run> runs) {
    Spread rates = spread(runs, run -> run.files / run.usage.seconds);
    return String.format(
        Locale.ROOT,
        "| %s | %,.0f (%,.0f to %,.0f) | %,.0f | %,.0f | %,.0f | %.4f |",
        title,
        rates.median,
        rates.least,
        rates.most,
        median(runs, run -> run.files),
        median(runs, run -> run.usage.puts),
        median(runs, run -> run.usage.gets),
        median(runs, run -> run.perMillionFiles(dollars(run.usage))));
  }

  private double dollars(Meter.Usage usage) {
    return options.prices.dollars(usage.puts, usage.gets);
  }

  private static String cpu(String title, List<Run> runs, Set<String> roles) {
    StringJoiner row = new StringJoiner(" | ", "| ", " |").add(title);
    for (String role : roles) {
      double millis =
          median(runs, run -> requireNonNull(run.usage.cpuSeconds.get(role)) * 1e3 / run.files);
      row.add(String.format(Locale.ROOT, "%.2f", millis));
    }
    return row.add(String.format(Locale.ROOT, "%.1f", median(runs, AlluxioReport::coresBusy)))
        .toString();
  }

  private static double coresBusy(Run run) {
    return run.usage.cpuSeconds.values().stream().reduce(0.0, Double::sum) / run.usage.seconds;
  }

  private static double median(List<Run> runs, ToDoubleFunction<Run> figure) {
    return spread(runs, figure).median;
  }

  private static Spread spread(List<Run> runs, ToDoubleFunction<Run> figure) {
    return new Spread(runs.stream().map(figure::applyAsDouble).collect(Collectors.toList()));
  }
}
