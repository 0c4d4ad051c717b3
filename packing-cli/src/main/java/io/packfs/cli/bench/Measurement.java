package io.packfs.cli.bench;

import io.packfs.cli.console.Amounts;
import io.packfs.cli.console.Report;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;

/** What one step did on one layout, and what that cost. */
@SuppressWarnings("LongDoubleConversion") // Counts are far below 2^53.
final class Measurement {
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
  private final Bill bill;

  Measurement(Step step, String layout, long files, long bytes, long nanos, Bill bill) {
    this.step = step;
    this.layout = layout;
    this.files = files;
    this.bytes = bytes;
    this.seconds = nanos / NANOS_A_SECOND;
    this.bill = bill;
  }

  double bytesASecond() {
    return bytes / seconds;
  }

  double dollarsAFile() {
    return bill.dollars / files;
  }

  Report row() {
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
        .count("requests", "Requests", bill.requests)
        .dollars("dollars", "Cost", bill.dollars);
  }
}
