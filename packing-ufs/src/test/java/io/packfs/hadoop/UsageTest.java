package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystem.Statistics;
import org.apache.hadoop.fs.statistics.IOStatistics;
import org.junit.jupiter.api.Test;

class UsageTest extends VolumeTestBase {
  @Test
  @SuppressWarnings("deprecation") // Spark reads the counts in this way.
  void everyKindOfReadCountsForTheCallingThread() throws Exception {
    Statistics.StatisticsData thread =
        FileSystem.getStatistics("pack", PackFileSystem.class).getThreadStatistics();
    long readBefore = thread.getBytesRead();
    long writtenBefore = thread.getBytesWritten();
    volume.write(FILE, 50_000);

    try (FSDataInputStream in = fs().open(FILE)) {
      in.read();
      in.readFully(new byte[20]);
      in.read(ByteBuffer.allocateDirect(300));
      in.readFully(9, new byte[4_000]);
      FileRange range = FileRange.createFileRange(0, 50_000);
      in.readVectored(List.of(range), ByteBuffer::allocate);
      range.getData().get();

      assertThat(in.getIOStatistics().counters()).containsEntry("stream_read_bytes", 54_321L);
    }
    assertThat(thread.getBytesRead() - readBefore).isEqualTo(54_321);
    assertThat(thread.getBytesWritten() - writtenBefore).isEqualTo(50_000);
  }

  @Test
  void theFileSystemCountsItsCallsBytesAndRequests() throws IOException {
    IOStatistics live = fs().getIOStatistics();
    volume.write(FILE, 100);
    volume.write(OTHER, 20);
    volume.read(FILE);
    fs().sync();

    assertThat(live.counters().get("op_create")).isEqualTo(2);
    assertThat(live.counters().get("op_open")).isOne();
    assertThat(live.counters().get("stream_write_bytes")).isEqualTo(120);
    assertThat(live.counters().get("stream_read_bytes")).isEqualTo(100);
    assertThat(live.counters().get("store_put_requests")).isPositive();
  }

  @Test
  void aFileContextCountsInItsOwnStatistics() throws IOException {
    volume.write(FILE, 100);
    FileContext context = volume.newContext();
    Statistics statistics = context.getDefaultFileSystem().getStatistics();
    long before = statistics.getBytesRead();

    try (FSDataInputStream in = context.open(FILE)) {
      in.readAllBytes();
    }
    assertThat(statistics.getBytesRead() - before).isEqualTo(100);
  }

  @Test
  void aReadOnlyVolumeClaimsNoWayToWrite() throws IOException {
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_TRUNCATE)).isTrue();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_SYMLINKS)).isFalse();
    fs().mkdirs(DIR);
    volume.moveToNewMachine();
    volume.conf.set("fs.pack.read.only", "true");

    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_TRUNCATE)).isFalse();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_SNAPSHOTS)).isFalse();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_CHECKSUMS)).isTrue();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_READ_ONLY_CONNECTOR))
        .isTrue();
  }
}
