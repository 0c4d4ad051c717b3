package io.packfs.benchmarks;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What one JVM does to each file. A file's path and bytes follow from its number. */
enum Phase {
  CREATE {
    @Override
    void apply(FileSystem fs, long number, byte[] content, byte[] scratch) throws IOException {
      try (OutputStream out = fs.create(path(number))) {
        out.write(content);
      }
    }
  },
  READ {
    @Override
    void apply(FileSystem fs, long number, byte[] content, byte[] scratch) throws IOException {
      try (InputStream in = fs.open(path(number))) {
        int length = in.readNBytes(scratch, 0, scratch.length);
        if (length != content.length || in.read() != -1 || !Arrays.equals(content, scratch)) {
          throw new IOException(path(number) + " does not hold what was written");
        }
      }
    }
  };

  static final int FILES_PER_DIRECTORY = 1000;

  /** {@code scratch} is as long as {@code content}, and belongs to the calling thread. */
  abstract void apply(FileSystem fs, long number, byte[] content, byte[] scratch)
      throws IOException;

  static void generate(long number, byte[] content) {
    SplittableRandom random = new SplittableRandom(number);
    ByteBuffer buffer = ByteBuffer.wrap(content);
    while (buffer.remaining() >= Long.BYTES) {
      buffer.putLong(random.nextLong());
    }
    while (buffer.hasRemaining()) {
      buffer.put((byte) random.nextInt());
    }
  }

  /** Names are of one width, so they sort in the order of their numbers. */
  private static Path path(long number) {
    long directory = 10_000_000 + number / FILES_PER_DIRECTORY;
    long file = FILES_PER_DIRECTORY + number % FILES_PER_DIRECTORY;
    return new Path("/files/d" + directory + "/f" + file);
  }
}
