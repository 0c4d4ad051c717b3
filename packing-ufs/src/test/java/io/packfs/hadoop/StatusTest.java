package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StreamCapabilities;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StatusTest extends VolumeTestBase {
  private static final long BLOCK = 128L << 20;

  @ParameterizedTest
  @EnumSource
  void aStatusIsTheSameAfterPackingAndARestart(Placement placement) throws IOException {
    long before = System.currentTimeMillis();
    placement.write(volume, FILE);
    FileStatus first = fs().getFileStatus(FILE);
    assertThat(first.getModificationTime()).isBetween(before, System.currentTimeMillis());
    fs().sync();
    assertThat(fs().getFileStatus(FILE)).hasToString(first.toString());
    volume.close();
    assertThat(fs().getFileStatus(FILE)).hasToString(first.toString());
    volume.moveToNewMachine();
    assertThat(fs().getFileStatus(FILE)).hasToString(first.toString());
  }

  @ParameterizedTest
  @EnumSource
  void everyStatusHasARealisticBlockSize(Placement placement) throws IOException {
    placement.write(volume, FILE);
    LocatedFileStatus located = fs().listLocatedStatus(DIR).next();
    assertThat(List.of(fs().getFileStatus(FILE), fs().listStatus(DIR)[0], located))
        .allMatch(status -> status.getBlockSize() == BLOCK);
    assertThat(located.getBlockLocations())
        .extracting(BlockLocation::getLength)
        .containsExactly((long) placement.length);
    assertThat(fs().getDefaultBlockSize(FILE)).isEqualTo(BLOCK);
    assertThat(fs().getServerDefaults(FILE).getBlockSize()).isEqualTo(BLOCK);
  }

  @Test
  void blockLocationsCoverTheRangeThatWasAsked() throws IOException {
    FileStatus file = new FileStatus(2 * BLOCK + 5, false, 1, BLOCK, 0, FILE);
    assertThat(fs().getFileBlockLocations(file, 0, Long.MAX_VALUE))
        .extracting(BlockLocation::getLength)
        .containsExactly(BLOCK, BLOCK, 5L);
    assertThat(fs().getFileBlockLocations(file, BLOCK + 1, BLOCK - 1))
        .extracting(BlockLocation::getOffset)
        .containsExactly(BLOCK);
    assertThat(fs().getFileBlockLocations(file, file.getLen(), 1)).isEmpty();
    assertThatThrownBy(() -> fs().getFileBlockLocations(file, -1, 1))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @EnumSource
  void eachAttributeChangesAloneAndLasts(Placement placement) throws IOException {
    placement.write(volume, FILE);
    fs().setOwner(FILE, "ada", null);
    fs().setOwner(FILE, null, "staff");
    fs().setPermission(FILE, new FsPermission("1750"));
    fs().setTimes(FILE, 1000, -1);
    fs().setTimes(FILE, -1, 2000);
    volume.moveToNewMachine();

    FileStatus status = fs().getFileStatus(FILE);
    assertThat(status.getOwner()).isEqualTo("ada");
    assertThat(status.getGroup()).isEqualTo("staff");
    assertThat(status.getPermission()).hasToString("rwxr-x--T");
    assertThat(status.getModificationTime()).isEqualTo(1000);
    assertThat(status.getAccessTime()).isEqualTo(2000);
  }

  @Test
  void aNewFileHasItsMakersNameAndItsParentsGroup() throws Exception {
    fs().mkdirs(DIR);
    fs().setOwner(DIR, null, "staff");
    PrivilegedExceptionAction<PackFileSystem> open = volume::newInstance;
    PackFileSystem asAda = UserGroupInformation.createRemoteUser("ada").doAs(open);
    asAda.access(DIR, FsAction.WRITE);
    asAda.create(FILE).close();
    assertThat(fs().getFileStatus(FILE).getOwner()).isEqualTo("ada");
    assertThat(fs().getFileStatus(FILE).getGroup()).isEqualTo("staff");
  }

  @Test
  void aSummaryCountsTheWholeTree() throws IOException {
    volume.write(FILE, 10);
    volume.write(new Path(DIR, "a/b/c"), 5);
    fs().mkdirs(new Path(DIR, "empty"));
    ContentSummary tree = fs().getContentSummary(DIR);
    assertThat(List.of(tree.getDirectoryCount(), tree.getFileCount(), tree.getLength()))
        .containsExactly(4L, 2L, 15L);
    ContentSummary file = fs().getContentSummary(FILE);
    assertThat(List.of(file.getDirectoryCount(), file.getFileCount(), file.getLength()))
        .containsExactly(0L, 1L, 10L);
  }

  @Test
  void theSpaceUsedIsThatOfTheBlobs() throws IOException {
    Placement.PACKED.write(volume, FILE);
    long blobs =
        Stream.of(new File(volume.store, "blobs").listFiles()).mapToLong(File::length).sum();
    assertThat(fs().getStatus().getUsed()).isEqualTo(blobs);
    assertThat(fs().getStatus().getRemaining()).isPositive();
  }

  @Test
  void capabilitiesClaimOnlyWhatWorks() throws IOException {
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_APPEND)).isTrue();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_SNAPSHOTS)).isTrue();
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.FS_SYMLINKS)).isFalse();
    try (FSDataOutputStream out = fs().create(FILE);
        FSDataInputStream in = fs().open(FILE)) {
      assertThat(out.hasCapability("hflush")).isTrue();
      assertThat(out.hasCapability(StreamCapabilities.HSYNC)).isTrue();
      assertThat(out.hasCapability(StreamCapabilities.ABORTABLE_STREAM)).isFalse();
      assertThat(in.hasCapability(StreamCapabilities.READBYTEBUFFER)).isTrue();
      assertThat(in.hasCapability(StreamCapabilities.PREADBYTEBUFFER)).isTrue();
      assertThat(in.hasCapability(StreamCapabilities.READAHEAD)).isFalse();
    }
  }

  @Test
  void statisticsCountTheBytesThatPass() throws IOException {
    fs();
    long written = statistic("bytesWritten");
    long read = statistic("bytesRead");
    volume.write(FILE, 123);
    volume.read(FILE);
    assertThat(statistic("bytesWritten") - written).isEqualTo(123);
    assertThat(statistic("bytesRead") - read).isEqualTo(123);
  }

  @Test
  void theSubclassForHbaseClaimsLeaseRecoveryAndSharesTheStatistics() throws IOException {
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.LEASE_RECOVERABLE)).isFalse();
    volume.close();
    volume.conf.set("fs.pack.impl", LeaseRecoverablePackFileSystem.class.getName());
    long written = statistic("bytesWritten");

    volume.write(FILE, 123);

    assertThat(statistic("bytesWritten") - written).isEqualTo(123);
    assertThat(fs().hasPathCapability(ROOT, CommonPathCapabilities.LEASE_RECOVERABLE)).isTrue();
    volume.conf.set("fs.pack.read.only", "true");
    assertThat(
            volume.newInstance().hasPathCapability(ROOT, CommonPathCapabilities.LEASE_RECOVERABLE))
        .isFalse();
  }

  private static long statistic(String name) {
    return FileSystem.getGlobalStorageStatistics().get("pack").getLong(name);
  }
}
