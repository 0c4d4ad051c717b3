package io.packfs.benchmarks.rig;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A MinIO server on loopback, with one empty bucket. */
public final class Minio implements AutoCloseable {
  public static final String BUCKET = "bench";
  public static final String ACCESS_KEY = "benchmark";
  public static final String SECRET_KEY = "benchmark-secret";

  private static final int POLL_MILLIS = 100;
  private static final int MAX_POLLS = 600;

  private final Process process;
  private final Path bucketDir;
  private final String endpoint;

  private Minio(Process process, Path bucketDir, String endpoint) {
    this.process = process;
    this.bucketDir = bucketDir;
    this.endpoint = endpoint;
  }

  public static Minio start(Path dir) throws IOException, InterruptedException {
    Path data = dir.resolve("data");
    Path bucketDir = Files.createDirectories(data.resolve(BUCKET));
    Path log = dir.resolve("minio.log");
    String address = "127.0.0.1:" + freePort();
    ProcessBuilder command =
        new ProcessBuilder(
            System.getProperty("minio", "minio"),
            "server",
            data.toString(),
            "--address=" + address,
            "--certs-dir=" + dir.resolve("certs"));
    command
        .environment()
        .putAll(
            Map.of(
                "MINIO_ROOT_USER", ACCESS_KEY,
                "MINIO_ROOT_PASSWORD", SECRET_KEY,
                "MINIO_UPDATE", "off",
                "MINIO_BROWSER", "off",
                "MINIO_CALLHOME_ENABLE", "off"));
    Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    Minio minio = new Minio(process, bucketDir, "http://" + address);
    for (int polls = 0; polls < MAX_POLLS && process.isAlive(); polls++) {
      if (minio.isReady()) {
        return minio;
      }
      process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
    }
    minio.close();
    throw new IOException("MinIO did not start:\n" + Files.readString(log));
  }

  public String endpoint() {
    return endpoint;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  /** The names under a prefix, read from the disk so that it costs no request. */
  List<String> list(String prefix) throws IOException {
    try (Stream<Path> paths = Files.list(bucketDir.resolve(prefix))) {
      return paths.map(path -> path.getFileName().toString()).collect(Collectors.toList());
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private boolean isReady() throws IOException {
    HttpURLConnection health =
        (HttpURLConnection)
            URI.create(endpoint + "/minio/health/cluster").toURL().openConnection(Proxy.NO_PROXY);
    health.setReadTimeout(10 * POLL_MILLIS);
    try {
      return health.getResponseCode() == HttpURLConnection.HTTP_OK;
    } catch (IOException notListeningYet) {
      return false;
    } finally {
      health.disconnect();
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
