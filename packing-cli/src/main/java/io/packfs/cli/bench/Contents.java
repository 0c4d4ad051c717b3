package io.packfs.cli.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The bytes of numbered files and parts: incompressible, cheap to make, and each one's own. */
final class Contents {
  /** A large file is written and read in parts of this size. */
  static final int PART_BYTES = 8 << 20;

  private final byte[] pool = new byte[2 * PART_BYTES];

  Contents() {
    new SplittableRandom().nextBytes(pool);
  }

  byte[] of(long number, int length) {
    return Arrays.copyOfRange(pool, start(number), start(number) + length);
  }

  void check(long number, int length, byte[] read, Layout from) throws IOException {
    if (!Arrays.equals(pool, start(number), start(number) + length, read, 0, read.length)) {
      throw new IOException(
          String.format(
              "The bytes read back (layout %s, number %d) are not those written. Keep no data in"
                  + " this store until you know why.",
              from.name(), number));
    }
  }

  private static int start(long number) {
    return (int) (number % PART_BYTES);
  }
}
