package io.packfs.blob;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** An extent's CRC32Cs: one a block, so that a random read fetches little more than it wants. */
public final class Checksums {
  public static final int BLOCK_BYTES = 128 * 1024;

  private Checksums() {}

  /** An extent for {@code bytes}, with no place yet. */
  public static Extent describe(long fileOffset, ByteString bytes) {
    Extent.Builder extent = Extent.newBuilder().setFileOffset(fileOffset).setLength(bytes.size());
    for (int start = 0; start < bytes.size(); start += BLOCK_BYTES) {
      ByteString block = bytes.substring(start, Math.min(bytes.size(), start + BLOCK_BYTES));
      CRC32C crc = new CRC32C();
      for (ByteBuffer part : block.asReadOnlyByteBufferList()) {
        crc.update(part);
      }
      extent.addChecksums((int) crc.getValue());
    }
    return extent.build();
  }

  public static boolean matches(
      Extent extent, int blockIndex, byte[] bytes, int offset, int length) {
    return blockIndex < extent.getChecksumsCount()
        && extent.getChecksums(blockIndex) == of(bytes, offset, length);
  }

  /** Whether {@code bytes} are the whole of the extent. */
  public static boolean matches(Extent extent, byte[] bytes) {
    for (int start = 0; start < bytes.length; start += BLOCK_BYTES) {
      int length = Math.min(BLOCK_BYTES, bytes.length - start);
      if (!matches(extent, start / BLOCK_BYTES, bytes, start, length)) {
        return false;
      }
    }
    return bytes.length == extent.getLength();
  }

  /** One block's checksum. */
  public static int of(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
