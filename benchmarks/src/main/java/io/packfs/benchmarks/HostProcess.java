package io.packfs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A running {@link HostMain}. */
final class HostProcess {
  private static final String LOG_FILE = "host.log";
  private static final int POLL_MILLIS = 100;
  private static final int MAX_POLLS = 600;
  private static final int STOP_SECONDS = 120;

  private final Process process;
  private final Path dir;

  private HostProcess(Process process, Path dir) {
    this.process = process;
    this.dir = dir;
  }

  /** Returns once it is the master. */
  static HostProcess start(List<String> java, String endpoint, Path dir)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(java);
    command.addAll(List.of(endpoint, dir.toString()));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve(LOG_FILE).toFile())
            .start();
    HostProcess host = new HostProcess(process, dir);
    for (int polls = 0; polls < MAX_POLLS && process.isAlive(); polls++) {
      if (Files.exists(dir.resolve(HostMain.SERVING_FILE))) {
        return host;
      }
      process.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS);
    }
    throw host.failure("did not start");
  }

  /** Sends SIGTERM, and throws unless the host then releases the volume. */
  void stop() throws IOException, InterruptedException {
    process.destroy();
    if (!process.waitFor(STOP_SECONDS, TimeUnit.SECONDS)
        || !Files.exists(dir.resolve(HostMain.RELEASED_FILE))) {
      throw failure("did not stop cleanly");
    }
    System.err.print(Files.readString(dir.resolve(LOG_FILE)));
  }

  private IOException failure(String what) throws IOException {
    return new IOException("The host " + what + ":\n" + Files.readString(dir.resolve(LOG_FILE)));
  }
}
