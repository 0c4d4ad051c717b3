package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.tools.DistCp;
import org.apache.hadoop.util.ToolRunner;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SnapshotTest extends VolumeTestBase {
  private static final Path SNAPSHOT = new Path("/dir/.snapshot/s");
  private static final Path FROZEN = new Path(SNAPSHOT, "file");

  @ParameterizedTest
  @EnumSource
  void aSnapshotKeepsAFilesBytesStatusAndChecksum(Placement placement) throws IOException {
    byte[] old = placement.write(volume, FILE);
    FileStatus before = fs().getFileStatus(FILE);

    assertThat(fs().createSnapshot(DIR, "s")).hasToString("pack://test/dir/.snapshot/s");
    volume.write(FILE, 10);
    volume.collect();
    volume.moveToNewMachine();

    assertThat(volume.read(FROZEN)).isEqualTo(old);
    assertThat(fs().getFileChecksum(FROZEN)).isEqualTo(ChecksumTest.crcOf(old, old.length));
    assertThat(fs().getFileStatus(FROZEN).getModificationTime())
        .isEqualTo(before.getModificationTime());
  }

  @Test
  void aSnapshotWithNoNameIsNamedAsOnHdfs() throws IOException {
    fs().mkdirs(DIR);
    fs().setWorkingDirectory(DIR);

    String name = "/\\.snapshot/s\\d{8}-\\d{6}\\.\\d{3}";
    assertThat(fs().createSnapshot(new Path(".")).toString()).matches("pack://test/dir" + name);
    assertThat(fs().createSnapshot(ROOT, "").toString()).matches("pack://test" + name);
  }

  @Test
  void listingsGlobsAndSummariesSeeSnapshotsOnlyByName() throws IOException {
    volume.write(FILE, 100);
    fs().createSnapshot(DIR, "s");
    volume.write(OTHER, 10);
    fs().createSnapshot(DIR, "t");

    assertThat(names(fs().listFiles(ROOT, true))).containsExactly("file", "other");
    assertThat(names(fs().listStatusIterator(SNAPSHOT.getParent()))).containsExactly("s", "t");
    assertThat(glob("/dir/{*,.*}")).containsExactly("/dir/file", "/dir/other");
    assertThat(glob("/*/.snapshot/*/o*")).containsExactly("/dir/.snapshot/t/other");
    assertThat(List.of(summary(DIR), summary(SNAPSHOT), summary(SNAPSHOT.getParent())))
        .containsExactly("1 2 110", "1 1 100", "3 3 210");
  }

  @Test
  void aContextMakesRenamesAndDeletesSnapshots() throws IOException {
    byte[] bytes = volume.write(FILE, 100);
    FileContext context = volume.newContext();

    String name = context.createSnapshot(DIR).getName();
    context.renameSnapshot(DIR, name, "s");

    assertThat(volume.read(FROZEN)).isEqualTo(bytes);
    assertThat(names(context.listStatus(SNAPSHOT.getParent()))).containsExactly("s");
    assertThatThrownBy(() -> context.delete(DIR, true)).isInstanceOf(AccessControlException.class);
    context.deleteSnapshot(DIR, "s");
    assertThat(context.util().exists(SNAPSHOT)).isFalse();
    assertThat(context.delete(DIR, true)).isTrue();
  }

  @Test
  void everyChangeToASnapshotOrItsDirectoryThrows() throws IOException {
    byte[] bytes = volume.write(FILE, 100);
    fs().createSnapshot(DIR, "s");
    fs().mkdirs(MISSING);
    FileContext context = volume.newContext();

    assertThat(
            List.<ThrowingCallable>of(
                () -> fs().create(FROZEN),
                () -> fs().append(FROZEN),
                () -> fs().truncate(FROZEN, 1),
                () -> fs().concat(FILE, new Path[] {FROZEN}),
                () -> fs().mkdirs(new Path(SNAPSHOT, "new")),
                () -> fs().setPermission(FROZEN, FsPermission.getDefault()),
                () -> fs().setOwner(FROZEN, "ada", null),
                () -> fs().setTimes(FROZEN, 1, 1),
                () -> fs().setXAttr(FROZEN, "user.a", new byte[1]),
                () -> fs().rename(FROZEN, OTHER),
                () -> fs().rename(FILE, SNAPSHOT),
                () -> fs().delete(FROZEN, false),
                () -> fs().delete(SNAPSHOT, true),
                () -> fs().createSnapshot(SNAPSHOT, "nested"),
                () -> fs().rename(DIR, new Path("/moved")),
                () -> fs().delete(DIR, true)))
        .allSatisfy(
            change ->
                assertThatThrownBy(change)
                    .isInstanceOf(AccessControlException.class)
                    .hasMessageContaining("-deleteSnapshot"));
    fs().delete(FILE, false);
    assertThatThrownBy(() -> context.rename(MISSING, DIR, Options.Rename.OVERWRITE))
        .isInstanceOf(IOException.class);
    assertThat(volume.read(FROZEN)).isEqualTo(bytes);
  }

  @Test
  void aWrongDirectoryOrNameIsAnErrorOfItsOwnType() throws IOException {
    volume.write(FILE, 1);
    fs().createSnapshot(DIR, "s");
    fs().createSnapshot(DIR, "t");

    assertThatThrownBy(() -> fs().createSnapshot(MISSING))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().createSnapshot(FILE))
        .isInstanceOf(PathIsNotDirectoryException.class);
    assertThatThrownBy(() -> fs().createSnapshot(DIR, "s"))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> fs().renameSnapshot(DIR, "t", "s"))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> fs().renameSnapshot(DIR, "u", "v"))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().deleteSnapshot(DIR, "u"))
        .isInstanceOf(FileNotFoundException.class);
    for (String name : List.of("a/b", "a:b", "..", ".snapshot")) {
      assertThatThrownBy(() -> fs().createSnapshot(DIR, name))
          .hasMessageStartingWith("Invalid")
          .hasMessageContaining(name);
    }
  }

  @Test
  void distCpRestoresFromASnapshot() throws Exception {
    volume.runJobsInProcess(volume.conf);
    byte[] old = volume.write(FILE, 5_000);
    Path snapshot = fs().createSnapshot(DIR, "s");
    volume.write(FILE, 10);
    volume.write(OTHER, 10);
    String[] restore = {"-update", "-delete", snapshot.toString(), volume.uri + "/dir"};

    try (FileSystem cached = FileSystem.get(volume.uri, volume.conf)) {
      assertThat(ToolRunner.run(new DistCp(volume.conf, null), restore)).isZero();
      assertThat(names(cached.listStatusIterator(DIR))).containsExactly("file");
    }

    assertThat(volume.read(FILE)).isEqualTo(old);
    assertThat(volume.read(FROZEN)).isEqualTo(old);
  }

  private Stream<String> glob(String pattern) throws IOException {
    return Stream.of(fs().globStatus(new Path(pattern)))
        .map(each -> each.getPath().toUri().getPath());
  }

  private String summary(Path path) throws IOException {
    ContentSummary sum = fs().getContentSummary(path);
    return sum.getDirectoryCount() + " " + sum.getFileCount() + " " + sum.getLength();
  }
}
