package io.packfs.cli;

import static java.util.Objects.requireNonNull;

import io.packfs.config.Settings;
import io.packfs.store.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** What one step did on one layout, and what that cost. */
@SuppressWarnings("LongDoubleConversion") // Counts are far below 2^53.
final class BenchResult {
  private static final int MILLION = 1_000_000;

  /** The names are in reports, and scripts depend on them. */
  enum Step {
    LARGE_WRITE,
    LARGE_READ,
    CREATE,
    SCAN,
    RANDOM_READ;

    boolean isLarge() {
      return this == LARGE_WRITE || this == LARGE_READ;
    }

    boolean writes() {
      return this == LARGE_WRITE || this == CREATE;
    }

    String title() {
      return StringUtils.capitalize(name().toLowerCase(Locale.ROOT).replace('_', ' '));
    }
  }

  private static final double NANOS_A_SECOND = 1e9;

  final Step step;
  final long files;
  final long bytes;
  private final String layout;
  private final double seconds;
  private final long requests;
  private final double dollars;

  BenchResult(
      Step step, String layout, long files, long bytes, long nanos, long requests, double dollars) {
    this.step = step;
    this.layout = layout;
    this.files = files;
    this.bytes = bytes;
    this.seconds = nanos / NANOS_A_SECOND;
    this.requests = requests;
    this.dollars = dollars;
  }

  private double bytesASecond() {
    return bytes / seconds;
  }

  double dollarsAFile() {
    return dollars / files;
  }

  private Report row() {
    double filesASecond = files / seconds;
    return new Report()
        .value("step", "Step", step.name().toLowerCase(Locale.ROOT), step.title())
        .text("layout", "Layout", layout)
        .count("files", "Files", files)
        .field("bytes", bytes)
        .field("seconds", seconds)
        .value(
            "files_per_second",
            "Files/s",
            filesASecond,
            step.isLarge() ? "" : Amounts.decimal(filesASecond))
        .bytes("bytes_per_second", "Bytes/s", (long) bytesASecond())
        .count("requests", "Requests", requests)
        .dollars("dollars", "Cost", dollars);
  }

  /** The report of a run: each step on PackFS, beside the same on an object a file. */
  static Report compare(
      Settings volume,
      BenchLimits limits,
      Map<Step, BenchResult> packed,
      Map<Step, BenchResult> objects) {
    List<Report> rows = new ArrayList<>();
    List<String> ratios = new ArrayList<>();
    for (Step step : Step.values()) {
      BenchResult ours = requireNonNull(packed.get(step));
      BenchResult theirs = requireNonNull(objects.get(step));
      rows.add(ours.row());
      rows.add(theirs.row());
      ratios.add(
          String.format(
              Locale.ROOT,
              "  %-12s %6.2f times",
              step.title(),
              ours.bytesASecond() / theirs.bytesASecond()));
    }
    Report report =
        new Report()
            .field("volume", volume.volume())
            .text("store", "Store", volume.store().toString())
            .bytes("small_file_bytes", "Small files", limits.fileBytes)
            .count("threads", "Threads", limits.threads)
            .table("results", rows)
            .line("")
            .line("PackFS's speed, against an object a file:");
    ratios.forEach(report::line);
    report
        .line("")
        .line(
            String.format(
                "At this rate, requests to create a million files cost %s against %s.",
                dollarsAMillion(packed), dollarsAMillion(objects)));
    return Stores.isInBucket(volume.store())
        ? report
        : report.line("This store bills no requests. The costs are what S3 would charge.");
  }

  private static String dollarsAMillion(Map<Step, BenchResult> steps) {
    return Amounts.dollars(MILLION * requireNonNull(steps.get(Step.CREATE)).dollarsAFile());
  }
}
