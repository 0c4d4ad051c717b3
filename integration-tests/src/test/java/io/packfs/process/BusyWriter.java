package io.packfs.process;

import io.packfs.harness.Contents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A child that writes until it is killed, and prints each call once it has returned. {@link
 * Acknowledged} reads those lines.
 */
final class BusyWriter {
  static final String LOG = "/log";
  static final int SYNCS = 3;

  private static final int THREADS = 4;
  private static final int FILES_BETWEEN_SYNCS = 100;
  private static final int LOG_RECORD_BYTES = 1000;

  private final FileSystem fs;
  private final Semaphore written = new Semaphore(0);

  private BusyWriter(FileSystem fs) {
    this.fs = fs;
  }

  public static void main(String[] args) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
        });
    BusyWriter writer = new BusyWriter(FileSystem.get(new Configuration()));
    writer.fs.mkdirs(new Path("/renamed"));
    for (int thread = 0; thread < THREADS; thread++) {
      String prefix = "t" + thread;
      new Thread(() -> writer.writeFiles(prefix)).start();
    }
    writer.writeLog();
  }

  /** The length that a file was meant to have, which its name ends with. */
  static long fullLength(String path) {
    String name = Contents.stem(path);
    return Long.parseLong(name.substring(name.lastIndexOf('-') + 1));
  }

  /** The last record is only hflushed, and the log is never closed. */
  private void writeLog() throws IOException, InterruptedException {
    Contents contents = new Contents(new Path(LOG));
    FSDataOutputStream log = fs.create(new Path(LOG));
    for (int record = 0; record <= SYNCS; record++) {
      written.drainPermits();
      written.acquire(FILES_BETWEEN_SYNCS);
      contents.write(log, log.getPos(), log.getPos() + LOG_RECORD_BYTES);
      if (record < SYNCS) {
        System.out.println("syncing");
        log.hsync();
        System.out.println("synced " + log.getPos());
      } else {
        log.hflush();
        System.out.println("flushed " + log.getPos());
      }
    }
  }

  private void writeFiles(String prefix) {
    try {
      for (int number = 0; ; number++) {
        int length = number % 37 == 5 ? 1_500_000 + number : number * 613 % 9000;
        String name = prefix + "-" + number + "-" + length;
        writeFile(name, length, number % 3 == 0);
        if (number % 2 == 0) {
          rename(name);
        }
        written.release();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeFile(String name, int length, boolean hflush) throws IOException {
    Path file = new Path("/written", name);
    Contents contents = new Contents(file);
    try (FSDataOutputStream out = fs.create(file)) {
      contents.write(out, 0, length / 2);
      if (hflush) {
        out.hflush();
      }
      contents.write(out, length / 2, length);
    }
    System.out.println("closed " + name);
  }

  private void rename(String name) throws IOException {
    if (!fs.rename(new Path("/written", name), new Path("/renamed", name))) {
      throw new IOException("Cannot rename " + name);
    }
    System.out.println("renamed " + name);
  }
}
