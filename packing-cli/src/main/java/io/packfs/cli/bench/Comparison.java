package io.packfs.cli.bench;

import static java.util.Objects.requireNonNull;

import io.packfs.cli.bench.Measurement.Step;
import io.packfs.cli.console.Amounts;
import io.packfs.cli.console.Report;
import io.packfs.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The report of a run: each step on PackFS, beside the same on an object a file. */
final class Comparison {
  private static final int MILLION = 1_000_000;

  private Comparison() {}

  static Report of(
      Settings volume,
      Limits limits,
      Map<Step, Measurement> packed,
      Map<Step, Measurement> objects) {
    List<Report> rows = new ArrayList<>();
    List<String> ratios = new ArrayList<>();
    for (Step step : Step.values()) {
      Measurement ours = requireNonNull(packed.get(step));
      Measurement theirs = requireNonNull(objects.get(step));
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
            .table("results", "", rows)
            .line("")
            .line("PackFS's speed, against an object a file:");
    ratios.forEach(report::line);
    report
        .line("")
        .line(
            String.format(
                "At this rate, requests to create a million files cost %s against %s.",
                dollarsAMillion(packed), dollarsAMillion(objects)));
    return volume.store().getScheme().equals("s3")
        ? report
        : report.line("This store bills no requests. The costs are what S3 would charge.");
  }

  private static String dollarsAMillion(Map<Step, Measurement> steps) {
    return Amounts.dollars(MILLION * requireNonNull(steps.get(Step.CREATE)).dollarsAFile());
  }
}
