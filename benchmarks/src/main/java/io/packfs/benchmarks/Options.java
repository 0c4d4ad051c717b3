package io.packfs.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The command line. The JVMs under test parse the same one. */
final class Options {
  static final String USAGE =
      String.join(
          "\n",
          "Usage: benchmarks/run [--no-build] [OPTION VALUE]...",
          "  --no-build       use what the last run built",
          "  --sides LIST     from packfs,packfs-client,s3a-default,s3a-tuned (all)",
          "  --runs N         runs of each side (3)",
          "  --seconds N      how long each run creates files (45)",
          "  --files N        stop sooner, at this many files",
          "  --file-bytes N   size of each file (8192)",
          "  --threads N      threads that create and read (32)",
          "  --jvm-flag FLAG  for every JVM under test; repeatable. {name} becomes SIDE-RUN-PHASE:",
          "                   --jvm-flag '-XX:StartFlightRecording=filename={name}.jfr'",
          "MinIO is $MINIO, or minio on the PATH. Its data goes under $TMPDIR.");

  final List<String> arguments;
  final List<String> jvmFlags = new ArrayList<>(List.of("-Xms1g", "-Xmx1g"));
  List<Side> sides = List.of(Side.values());
  int runs = 3;
  int seconds = 45;
  int files = Integer.MAX_VALUE;
  int fileBytes = 8192;
  int threads = 32;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  Options(List<String> arguments) {
    this.arguments = List.copyOf(arguments);
    for (int i = 0; i < arguments.size(); i += 2) {
      set(arguments.get(i), i + 1 < arguments.size() ? arguments.get(i + 1) : "");
    }
  }

  private void set(String option, String value) {
    switch (option) {
      case "--sides":
        sides = Arrays.stream(value.split(",", -1)).map(Side::named).collect(Collectors.toList());
        break;
      case "--runs":
        runs = positive(option, value);
        break;
      case "--seconds":
        seconds = positive(option, value);
        break;
      case "--files":
        files = positive(option, value);
        break;
      case "--file-bytes":
        fileBytes = positive(option, value);
        break;
      case "--threads":
        threads = positive(option, value);
        break;
      case "--jvm-flag":
        if (!value.startsWith("-")) {
          throw new IllegalArgumentException(option + " needs a flag, not '" + value + "'");
        }
        jvmFlags.add(value);
        break;
      default:
        throw new IllegalArgumentException("Unknown option " + option);
    }
  }

  private static int positive(String option, String value) {
    if (!value.matches("[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException(option + " needs a positive number, not '" + value + "'");
    }
    return Integer.parseInt(value);
  }
}
