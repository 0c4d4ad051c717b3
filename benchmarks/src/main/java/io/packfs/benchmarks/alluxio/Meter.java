package io.packfs.benchmarks.alluxio;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.packfs.benchmarks.rig.Minio;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the clock, MinIO's own count of requests, and each process's CPU time. */
final class Meter {
  /** What happened between two readings. */
  static final class Usage {
    final double seconds;

    /** Those that S3 bills at the price of a PUT, and at that of a GET. Deletes are free. */
    final double puts;

    final double gets;
    final Map<String, Double> cpuSeconds;

    private Usage(double seconds, double puts, double gets, Map<String, Double> cpuSeconds) {
      this.seconds = seconds;
      this.puts = puts;
      this.gets = gets;
      this.cpuSeconds = cpuSeconds;
    }

    Usage since(Usage start) {
      Map<String, Double> cpu = new LinkedHashMap<>(cpuSeconds);
      start.cpuSeconds.forEach((role, used) -> cpu.merge(role, -used, Double::sum));
      return new Usage(seconds - start.seconds, puts - start.puts, gets - start.gets, cpu);
    }
  }

  private static final Pattern COUNT =
      Pattern.compile("(?m)^minio_api_requests_total\\{name=\"(\\w+)\".*} (\\S+)$");

  private final URI metrics;
  private final Map<String, ProcessHandle> processes;

  Meter(Minio minio, Map<String, ProcessHandle> processes) {
    this.metrics = URI.create(minio.endpoint() + "/minio/metrics/v3/api/requests");
    this.processes = processes;
  }

  Usage read() throws IOException {
    double seconds = System.nanoTime() / 1e9;
    Map<String, Double> cpu = new LinkedHashMap<>();
    processes.forEach(
        (role, process) ->
            cpu.put(role, process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3));
    double puts = 0;
    double gets = 0;
    try (InputStream in = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      for (Matcher count = COUNT.matcher(new String(in.readAllBytes(), UTF_8)); count.find(); ) {
        String call = count.group(1).toLowerCase(Locale.ROOT);
        if (call.startsWith("get") || call.startsWith("head")) {
          gets += Double.parseDouble(count.group(2));
        } else if (!call.startsWith("delete") && !call.startsWith("abort")) {
          puts += Double.parseDouble(count.group(2));
        }
      }
    }
    if (puts + gets == 0) {
      throw new IOException(metrics + " counts no requests. Use a MinIO of 2025 or later.");
    }
    return new Usage(seconds, puts, gets, cpu);
  }
}
