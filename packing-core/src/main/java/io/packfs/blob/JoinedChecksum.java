package io.packfs.blob;

import java.util.stream.IntStream;

/**
 * The CRC32C of many runs of bytes, from their own. It does not depend on where the runs were cut.
 * Values are polynomials over GF(2), with the constant term in the highest bit.
 */
public final class JoinedChecksum {
  private static final int POLYNOMIAL = 0x82f63b78;
  private static final int ONE = Integer.MIN_VALUE;

  /** At each index, the factor that moves a checksum past 2^index bytes. */
  private static final int[] SHIFTS =
      IntStream.iterate(ONE >>> Byte.SIZE, shift -> multiply(shift, shift))
          .limit(Long.SIZE)
          .toArray();

  private int value;

  public void add(Extent extent) {
    long left = extent.getLength();
    for (int block = 0; block < extent.getChecksumsCount(); block++) {
      add(extent.getChecksums(block), Math.min(left, Checksums.BLOCK_BYTES));
      left -= Checksums.BLOCK_BYTES;
    }
  }

  public void add(int checksum, long length) {
    for (long bits = length; bits != 0 && value != 0; bits &= bits - 1) {
      value = multiply(value, SHIFTS[Long.numberOfTrailingZeros(bits)]);
    }
    value ^= checksum;
  }

  public int value() {
    return value;
  }

  private static int multiply(int first, int second) {
    int product = 0;
    int term = second;
    for (int rest = first; rest != 0; rest <<= 1) {
      product ^= rest < 0 ? term : 0;
      term = (term >>> 1) ^ ((term & 1) == 0 ? 0 : POLYNOMIAL);
    }
    return product;
  }
}
