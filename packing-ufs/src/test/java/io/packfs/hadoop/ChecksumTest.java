package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.tools.DistCp;
import org.apache.hadoop.util.DataChecksum;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChecksumTest extends VolumeTestBase {
  @ParameterizedTest
  @EnumSource
  void theChecksumIsTheCrc32cOfTheFileOrOfItsStart(Placement placement) throws IOException {
    byte[] bytes = placement.write(volume, FILE);

    assertThat(fs().getFileChecksum(FILE)).isEqualTo(crcOf(bytes, bytes.length));
    for (int length : new int[] {0, 1, 4_999, 131_072, 131_073, 1_100_000, Integer.MAX_VALUE}) {
      assertThat(fs().getFileChecksum(FILE, length)).isEqualTo(crcOf(bytes, length));
    }
  }

  @Test
  void aFileOfManyUnevenExtentsIsSummedWithoutItsBlobs() throws IOException {
    byte[] bytes = TestVolume.bytes(FILE, 300 * 777);
    try (FSDataOutputStream out = fs().create(FILE)) {
      for (int start = 0; start < bytes.length; start += 777) {
        out.write(bytes, start, 777);
        out.hflush();
      }
    }
    volume.moveToNewMachine();
    assertThat(FileUtil.fullyDeleteContents(new File(volume.store, "blobs"))).isTrue();

    assertThat(volume.newContext().getFileChecksum(FILE)).isEqualTo(crcOf(bytes, bytes.length));
  }

  @Test
  void anEmptyFileHasTheChecksumThatHdfsGivesOne() throws IOException {
    volume.write(FILE, 0);

    assertThat(fs().getFileChecksum(FILE))
        .hasToString("MD5-of-0MD5-of-0CRC32:70bc8f4b72a86921468bf8e8441dce51");
  }

  @Test
  void onlyAFileHasAChecksum() throws IOException {
    volume.write(FILE, 1);

    assertThatThrownBy(() -> fs().getFileChecksum(DIR)).isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().getFileChecksum(OTHER)).isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().getFileChecksum(FILE, -1))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"MD5MD5CRC", "COMPOSITE_CRC"})
  void distCpCopiesAChangeOfOneByteAndNothingElse(String mode) throws Exception {
    volume.conf.set("dfs.checksum.combine.mode", mode);
    volume.conf.set("dfs.blocksize", "1k");
    volume.runJobsInProcess(volume.conf);
    byte[] bytes = volume.write(FILE, 5_000);
    volume.write(OTHER, 5_000);
    String[] update = {"-update", volume.uri + "/dir", volume.uri + "/copy"};
    Path changed = new Path("/copy/file");
    Path same = new Path("/copy/other");

    try (FileSystem cached = FileSystem.get(volume.uri, volume.conf)) {
      assertThat(ToolRunner.run(new DistCp(volume.conf, null), update)).isZero();
      bytes[4_999]++;
      try (FSDataOutputStream out = cached.create(FILE)) {
        out.write(bytes);
      }
      cached.setTimes(FILE, 1, -1);
      cached.setTimes(same, 2, -1);
      assertThat(ToolRunner.run(new DistCp(volume.conf, null), update)).isZero();
    }

    assertThat(volume.read(changed)).isEqualTo(bytes);
    assertThat(fs().getFileStatus(same).getModificationTime()).isEqualTo(2);
  }

  static FileChecksum crcOf(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, Math.min(length, bytes.length));
    return new CompositeCrcFileChecksum((int) crc.getValue(), DataChecksum.Type.CRC32C, 512);
  }
}
