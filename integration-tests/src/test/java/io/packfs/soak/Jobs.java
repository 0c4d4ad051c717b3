package io.packfs.soak;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.harness.Contents;
import java.io.IOException;
import java.io.InputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A child that runs small jobs for ever, and prints the directory of each that it commits. With the
 * argument {@code scratch} it commits none, and so never has to restart.
 */
final class Jobs {
  static final String COMMITTED = "committed ";
  static final String WRONG = "wrong ";
  static final int FILES = 25;

  private Jobs() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    FileSystem fs = FileSystem.get(new Configuration());
    while (true) {
      Path job = new Path("/" + args[0], UUID.randomUUID().toString());
      try {
        writeAndReadBack(fs, job);
        if (args[0].equals("scratch")) {
          fs.delete(job, true);
          System.out.println("deleted " + job);
        } else {
          fs.create(new Path(job, "_SUCCESS")).close();
          System.out.println(COMMITTED + job);
        }
      } catch (IOException e) {
        System.out.println("failed " + e.getMessage());
        if (!args[0].equals("scratch") && PackException.is(e, Kind.DATA_LOST)) {
          Runtime.getRuntime().halt(1);
        }
      } catch (RuntimeException e) {
        System.out.println(WRONG + e);
      }
      Thread.sleep(300);
    }
  }

  private static void writeAndReadBack(FileSystem fs, Path job) throws IOException {
    for (int index = 0; index < FILES; index++) {
      Path file = file(job, index);
      try (FSDataOutputStream out = fs.create(file.suffix(".tmp"))) {
        new Contents(file).write(out, 0, length(file));
      }
      if (!fs.rename(file.suffix(".tmp"), file)) {
        throw new IOException("Cannot rename to " + file);
      }
    }
    check(fs, job);
  }

  /** Throws {@code IllegalStateException} if a file gives other bytes than it was given. */
  static void check(FileSystem fs, Path job) throws IOException {
    for (int index = 0; index < FILES; index++) {
      Path file = file(job, index);
      try (InputStream in = fs.open(file)) {
        if (new Contents(file).check(in, 0) != length(file)) {
          throw new IllegalStateException(file + " has the wrong length");
        }
      }
    }
  }

  private static Path file(Path job, int index) {
    return new Path(job, job.getName() + "-" + index);
  }

  private static int length(Path file) {
    int number = Math.floorMod(file.getName().hashCode(), 4000);
    return number % 400 == 0 ? 200_000 + number : number;
  }
}
