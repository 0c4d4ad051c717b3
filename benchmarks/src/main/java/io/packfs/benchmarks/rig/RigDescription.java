package io.packfs.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import io.packfs.benchmarks.results.Sizes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.util.VersionInfo;

/** The machine, the versions and the proxy's settings, in words. */
final class RigDescription {
  private RigDescription() {}

  static String of(Options options) throws IOException, InterruptedException {
    return String.format(
        Locale.ROOT,
        "%d cores (%s) and %s of memory, shared by every process. Java %s with `%s`, Hadoop %s and"
            + " MinIO %s. The proxy adds %d ms to each request, and answers 503 above %,d writes or"
            + " %,d reads a second.",
        Runtime.getRuntime().availableProcessors(),
        processor(),
        Sizes.describe((double) memoryBytes()),
        System.getProperty("java.version"),
        String.join(" ", options.jvmFlags()),
        VersionInfo.getVersion(),
        minioVersion(),
        options.latencyMillis,
        options.writeLimit,
        options.readLimit);
  }

  private static String processor() throws IOException {
    Path info = Path.of("/proc/cpuinfo");
    String text = Files.exists(info) ? Files.readString(info) : "";
    return find("model name\\s*: (.*)", text).orElse(System.getProperty("os.arch"));
  }

  private static long memoryBytes() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
        .getTotalPhysicalMemorySize();
  }

  private static String minioVersion() throws IOException, InterruptedException {
    Process minio = new ProcessBuilder(System.getProperty("minio", "minio"), "--version").start();
    String text = new String(minio.getInputStream().readAllBytes(), UTF_8);
    minio.waitFor();
    return find("(\\d{4}-\\d\\d-\\d\\d)", text).orElse("of unknown date");
  }

  private static Optional<String> find(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .findFirst();
  }
}
