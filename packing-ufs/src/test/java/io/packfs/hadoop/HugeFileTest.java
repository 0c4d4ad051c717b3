package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class HugeFileTest extends VolumeTestBase {
  private static final int MIB = 1 << 20;
  private static final long GIB = 1L << 30;

  @Test
  @Timeout(600)
  void offsetsPastTwoAndFourGibibytesHoldTheRightBytes() throws IOException {
    volume.conf.unset("fs.pack.large.file.size");
    volume.conf.unset("fs.pack.blob.size");
    volume.conf.unset("fs.pack.timeout");
    long length = 4 * GIB + MIB;
    // Each mebibyte starts and ends with the offset of that very number.
    ByteBuffer piece = ByteBuffer.allocate(MIB);
    try (FSDataOutputStream out = fs().create(FILE)) {
      for (long offset = 0; offset < length; offset += MIB) {
        out.write(piece.putLong(0, offset).putLong(MIB - 8, offset + MIB - 8).array());
      }
    }
    try (FSDataOutputStream out = fs().append(FILE)) {
      out.writeLong(out.getPos());
    }
    volume.moveToNewMachine();

    assertThat(fs().getFileStatus(FILE).getLen()).isEqualTo(length + 8);
    try (FSDataInputStream in = fs().open(FILE)) {
      assertThat(in.available()).isEqualTo(Integer.MAX_VALUE);
      for (long boundary : new long[] {4 * GIB, 2 * GIB, length}) {
        in.seek(boundary - 8);
        assertThat(in.readLong()).isEqualTo(boundary - 8);
        assertThat(in.readLong()).isEqualTo(boundary);
      }
      assertThat(in.read()).isEqualTo(-1);
    }
  }
}
