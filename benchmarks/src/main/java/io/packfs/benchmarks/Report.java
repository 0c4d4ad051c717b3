package io.packfs.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.ToDoubleFunction;

/** The runs of all sides, as Markdown. */
final class Report {
  /** One run of one side. */
  static final class Run {
    final Timing create;
    final long objects;
    final Timing read;

    Run(Timing create, long objects, Timing read) {
      this.create = create;
      this.objects = objects;
      this.read = read;
    }

    double createRate() {
      return create.filesPerSecond();
    }

    double readRate() {
      return read.filesPerSecond();
    }
  }

  private final Options options;
  private final Map<Side, List<Run>> runs = new LinkedHashMap<>();

  Report(Options options) {
    this.options = options;
  }

  void add(Side side, Run run) {
    runs.computeIfAbsent(side, first -> new ArrayList<>()).add(run);
  }

  String markdown() {
    StringJoiner lines = new StringJoiner("\n");
    lines.add(method()).add("");
    lines.add("| Side | Creates/s | Files | Create, s | Objects | Reads/s | Reader's start, s |");
    lines.add("|---|--:|--:|--:|--:|--:|--:|");
    runs.forEach((side, own) -> lines.add(row(side, own)));
    lines.add("");
    for (Side side : runs.keySet()) {
      for (Side peer : runs.keySet()) {
        if (side.isPackFs() && !peer.isPackFs()) {
          lines.add(comparison(side, peer));
        }
      }
    }
    return lines.toString().strip();
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "Files of %,d random bytes, %,d a directory, by %d threads for up to %d s; the last flush"
            + " is timed.%nA new process with no local state then verifies them all, in the order"
            + " written; its start is timed apart.%nMedian (range) of %d runs. MinIO on loopback,"
            + " %d cores, Java %s, `%s`.",
        options.fileBytes,
        Phase.FILES_PER_DIRECTORY,
        options.threads,
        options.seconds,
        options.runs,
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("java.version"),
        String.join(" ", options.jvmFlags));
  }

  private static String row(Side side, List<Run> runs) {
    return new StringJoiner(" | ", "| ", " |")
        .add(side.title)
        .add(cell(runs, 0, Run::createRate))
        .add(cell(runs, 0, run -> run.create.files))
        .add(cell(runs, 1, run -> run.create.workSeconds))
        .add(cell(runs, 0, run -> run.objects))
        .add(cell(runs, 0, Run::readRate))
        .add(cell(runs, 1, run -> run.read.openSeconds))
        .toString();
  }

  private String comparison(Side side, Side peer) {
    return String.format(
        Locale.ROOT,
        "- %s against %s: %.1f times the creates, %.1f times the reads.",
        side.title,
        peer.title,
        medianOf(side, Run::createRate) / medianOf(peer, Run::createRate),
        medianOf(side, Run::readRate) / medianOf(peer, Run::readRate));
  }

  private double medianOf(Side side, ToDoubleFunction<Run> figure) {
    return median(sorted(Objects.requireNonNull(runs.get(side)), figure));
  }

  private static String cell(List<Run> runs, int decimals, ToDoubleFunction<Run> figure) {
    double[] values = sorted(runs, figure);
    String number = "%,." + decimals + "f";
    return String.format(
        Locale.ROOT,
        number + " (" + number + " to " + number + ")",
        median(values),
        values[0],
        values[values.length - 1]);
  }

  private static double[] sorted(List<Run> runs, ToDoubleFunction<Run> figure) {
    return runs.stream().mapToDouble(figure).sorted().toArray();
  }

  private static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
