package io.packfs.hadoop;

import io.packfs.blob.Checksums;
import io.packfs.client.PackInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.MD5MD5CRC32CastagnoliFileChecksum;
import org.apache.hadoop.fs.MD5MD5CRC32GzipFileChecksum;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.MD5Hash;
import org.apache.hadoop.util.CrcComposer;
import org.apache.hadoop.util.DataChecksum;

/**
 * The checksum that HDFS would give for the same bytes: {@code COMPOSITE_CRC}, which the extents'
 * own checksums add up to.
 *
 * <p>Distcp fails a copy whose two checksums are of different kinds. So while HDFS is in its
 * default mode, distcp alone gets {@code MD5MD5CRC}, at the price of reading the file.
 */
final class FileChecksums {
  private static final String MODE_KEY = "dfs.checksum.combine.mode";
  private static final String CHUNK_KEY = "dfs.bytes-per-checksum";
  private static final String BLOCK_KEY = "dfs.blocksize";
  private static final int DEFAULT_CHUNK_BYTES = 512;

  private FileChecksums() {}

  /** Of the first {@code length} bytes, or of all if the file is shorter. */
  static FileChecksum of(PackInput file, long length, Configuration conf) throws IOException {
    if (file.length() == 0) {
      // HDFS gives this for a file with no blocks, in either mode.
      return new MD5MD5CRC32GzipFileChecksum(0, 0, digestOf(new DataOutputBuffer()));
    }
    long end = Math.min(length, file.length());
    int chunkBytes = conf.getInt(CHUNK_KEY, DEFAULT_CHUNK_BYTES);
    if ("COMPOSITE_CRC".equals(conf.getTrimmed(MODE_KEY)) || !HadoopTools.distCpIsCalling()) {
      return new CompositeCrcFileChecksum(crcOf(file, end), DataChecksum.Type.CRC32C, chunkBytes);
    }
    return md5OfBlocks(file, end, chunkBytes, conf.getLongBytes(BLOCK_KEY, Statuses.BLOCK_BYTES));
  }

  private static int crcOf(PackInput file, long end) throws IOException {
    CrcComposer crc = CrcComposer.newCrcComposer(DataChecksum.Type.CRC32C, Checksums.BLOCK_BYTES);
    file.checksums(end, crc::update);
    return end == 0 ? 0 : ByteBuffer.wrap(crc.digest()).getInt();
  }

  private static FileChecksum md5OfBlocks(PackInput file, long end, int chunkBytes, long blockBytes)
      throws IOException {
    if (chunkBytes <= 0 || blockBytes <= 0 || blockBytes % chunkBytes != 0) {
      throw new IllegalArgumentException(
          String.format(
              "%s (%d) must be a positive multiple of %s (%d)",
              BLOCK_KEY, blockBytes, CHUNK_KEY, chunkBytes));
    }
    DataOutputBuffer digests = new DataOutputBuffer();
    for (long start = 0; start < end; start += blockBytes) {
      digests.write(md5OfChunks(file, Math.min(blockBytes, end - start), chunkBytes));
    }
    long chunksPerBlock = end > blockBytes ? blockBytes / chunkBytes : 0;
    return new MD5MD5CRC32CastagnoliFileChecksum(chunkBytes, chunksPerBlock, digestOf(digests));
  }

  private static byte[] md5OfChunks(PackInput file, long bytes, int chunkBytes) throws IOException {
    MessageDigest md5 = MD5Hash.getDigester();
    CRC32C crc = new CRC32C();
    byte[] chunk = new byte[chunkBytes];
    ByteBuffer word = ByteBuffer.allocate(Integer.BYTES);
    for (long left = bytes; left > 0; left -= chunkBytes) {
      crc.reset();
      crc.update(chunk, 0, file.read(chunk, 0, (int) Math.min(left, chunkBytes)));
      md5.update(word.putInt(0, (int) crc.getValue()).array());
    }
    return md5.digest();
  }

  /** As HDFS does, this takes in the buffer's whole array, unused room included. */
  private static MD5Hash digestOf(DataOutputBuffer digests) {
    return MD5Hash.digest(digests.getData());
  }
}
