package io.packfs.cli.bench;

import io.packfs.cli.bench.Measurement.Step;
import io.packfs.cli.console.Amounts;
import io.packfs.cli.console.Report;
import io.packfs.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The report of a run: each step on PackFS, beside the same on an object a file. */
final class Comparison {
  private static final int MILLION = 1_000_000;

  private Comparison() {}

  static Report of(
      Settings volume, Limits limits, List<Measurement> packed, List<Measurement> objects) {
    List<Report> rows = new ArrayList<>();
    List<String> ratios = new ArrayList<>();
    for (Step step : Step.values()) {
      Measurement ours = packed.get(step.ordinal());
      Measurement theirs = objects.get(step.ordinal());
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
            .bytes("file_bytes", "Small files", limits.fileBytes)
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

  private static String dollarsAMillion(List<Measurement> steps) {
    return Amounts.dollars(MILLION * steps.get(Step.CREATE.ordinal()).dollarsAFile());
  }
}
