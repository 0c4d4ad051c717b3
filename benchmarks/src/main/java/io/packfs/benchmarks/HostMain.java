package io.packfs.benchmarks;

import io.packfs.config.Settings;
import io.packfs.host.Daemon;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The JVM that hosts the volume for a separate client, until SIGTERM. */
final class HostMain {
  static final String SERVING_FILE = "serving";
  static final String RELEASED_FILE = "released";

  private HostMain() {}

  /** Takes ENDPOINT DIRECTORY. It reports through files, since JVM flags can write to stdout. */
  public static void main(String[] args) throws IOException {
    Path dir = Path.of(args[1]);
    Map<String, String> properties =
        Side.PACKFS
            .configuration(args[0], dir.resolve("local"))
            .getValByRegex("^fs[.](pack|s3a)[.]");

    Thread main = Thread.currentThread();
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(main, ended)));
    try {
      try (Daemon daemon = Daemon.master(Settings.of(Side.VOLUME, properties))) {
        serve(daemon, dir);
      }
      mark(dir.resolve(RELEASED_FILE));
    } finally {
      ended.complete(true);
    }
  }

  private static void serve(Daemon daemon, Path dir) throws IOException {
    try {
      daemon.run(
          news -> {
            if (news.startsWith("Serving")) {
              mark(dir.resolve(SERVING_FILE));
            }
          });
    } catch (IOException e) {
      if (!Thread.interrupted()) {
        throw e;
      }
    }
  }

  private static void stop(Thread main, CompletableFuture<Boolean> ended) {
    main.interrupt();
    ended.join();
  }

  private static void mark(Path file) {
    try {
      Files.writeString(file, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
