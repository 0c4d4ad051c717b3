package io.packfs.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The command line of benchmarks/alluxio. */
final class AlluxioOptions {
  static final String USAGE =
      String.join(
          "\n",
          "Usage: benchmarks/alluxio [--no-build] [OPTION VALUE]...",
          "  --no-build       use what the last run built",
          "  --runs N         runs of each side (3)",
          "  --warm-up N      how long each side creates files before the first run (30)",
          "  --seconds N      how long each run creates files (20)",
          "  --file-bytes N   size of each file (8192)",
          "  --threads N      threads that create and read (32)",
          "  --put-price X    US dollars for 1,000 PUT, POST or LIST requests (0.005)",
          "  --get-price X    US dollars for 1,000 GET or HEAD requests (0.0004)",
          "MinIO is $MINIO, or minio on the PATH. Its data goes under $TMPDIR.");

  private final Map<String, String> values =
      new HashMap<>(
          Map.of(
              "--runs", "3",
              "--warm-up", "30",
              "--seconds", "20",
              "--file-bytes", "8192",
              "--threads", "32",
              "--put-price", "0.005",
              "--get-price", "0.0004"));

  final int runs;
  final int warmUpSeconds;
  final int seconds;
  final int fileBytes;
  final int threads;
  final double putPrice;
  final double getPrice;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  AlluxioOptions(List<String> arguments) {
    for (int i = 0; i < arguments.size(); i += 2) {
      String value = i + 1 < arguments.size() ? arguments.get(i + 1) : "";
      if (values.replace(arguments.get(i), value) == null) {
        throw new IllegalArgumentException("Unknown option " + arguments.get(i));
      }
    }
    runs = count("--runs");
    warmUpSeconds = count("--warm-up");
    seconds = count("--seconds");
    fileBytes = count("--file-bytes");
    threads = count("--threads");
    putPrice = price("--put-price");
    getPrice = price("--get-price");
  }

  private int count(String option) {
    return Integer.parseInt(checked(option, "[1-9]\\d{0,8}", "a positive number"));
  }

  private double price(String option) {
    return Double.parseDouble(checked(option, "\\d+(\\.\\d+)?", "a price, such as 0.005"));
  }

  private String checked(String option, String form, String what) {
    String value = requireNonNull(values.get(option));
    if (!value.matches(form)) {
      throw new IllegalArgumentException(option + " needs " + what + ", not '" + value + "'");
    }
    return value;
  }
}
