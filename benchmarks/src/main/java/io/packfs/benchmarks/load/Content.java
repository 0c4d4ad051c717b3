package io.packfs.benchmarks.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * The bytes of files. Each block is a window of one random pool, stamped with its file and place,
 * so that making or checking it costs no more than a copy. An instance belongs to one thread.
 */
final class Content {
  private static final int BLOCK_BYTES = 256 << 10;
  private static final int WINDOWS = 32 << 20;
  private static final byte[] POOL = new byte[WINDOWS + BLOCK_BYTES];

  static {
    new SplittableRandom(1).nextBytes(POOL);
  }

  private final long fileBytes;
  private final byte[] block;

  Content(long fileBytes) {
    this.fileBytes = fileBytes;
    this.block = new byte[(int) Math.min(fileBytes, BLOCK_BYTES)];
  }

  void write(long file, OutputStream out) throws IOException {
    for (long at = 0; at < fileBytes; at += block.length) {
      int length = (int) Math.min(block.length, fileBytes - at);
      long stamp = stamp(file, at);
      System.arraycopy(POOL, window(stamp), block, 0, length);
      flipStamp(stamp, length);
      out.write(block, 0, length);
    }
  }

  /** Whether the stream holds that file, and no more. */
  boolean matches(long file, InputStream in) throws IOException {
    for (long at = 0; at < fileBytes; at += block.length) {
      int length = (int) Math.min(block.length, fileBytes - at);
      if (in.readNBytes(block, 0, length) != length) {
        return false;
      }
      long stamp = stamp(file, at);
      flipStamp(stamp, length);
      if (!Arrays.equals(block, 0, length, POOL, window(stamp), window(stamp) + length)) {
        return false;
      }
    }
    return in.read() == -1;
  }

  private void flipStamp(long stamp, int length) {
    for (int i = 0; i < Math.min(Long.BYTES, length); i++) {
      block[i] ^= (byte) (stamp >>> (8 * i));
    }
  }

  private static long stamp(long file, long at) {
    return new SplittableRandom(((at / BLOCK_BYTES) << 32) + file).nextLong();
  }

  private static int window(long stamp) {
    return Math.floorMod(stamp, WINDOWS);
  }
}
