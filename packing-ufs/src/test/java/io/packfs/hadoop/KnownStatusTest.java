package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.ObjectWritable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Shows that the master was not asked by reading a file that it no longer has under that name. */
class KnownStatusTest extends VolumeTestBase {
  @ParameterizedTest
  @EnumSource
  void aStatusOpensTheFileAsItWasWithoutTheMaster(Placement placement) throws Exception {
    byte[] old = placement.write(volume, FILE);
    List<FileStatus> statuses =
        List.of(
            fs().getFileStatus(FILE), fs().listStatus(DIR)[0], fs().listFiles(DIR, true).next());
    volume.write(FILE, 10);

    for (FileStatus status : statuses) {
      assertThat(read(FILE, status)).isEqualTo(old);
    }
  }

  @Test
  void aCopiedSerializedOrForeignStatusIsNotTrusted() throws Exception {
    volume.write(FILE, 100);
    volume.write(OTHER, 50);
    FileStatus status = fs().getFileStatus(FILE);
    FileStatus located = fs().listFiles(FILE, false).next();
    FileStatus relabelled = fs().getFileStatus(OTHER);
    relabelled.setPath(status.getPath());
    List<FileStatus> statuses =
        List.of(
            new FileStatus(status),
            serialized(status),
            serialized(located),
            written(status),
            written(located),
            relabelled,
            volume.newInstance().getFileStatus(FILE));
    byte[] current = volume.write(FILE, 10);

    for (FileStatus each : statuses) {
      assertThat(each).isEqualTo(status);
      assertThat(read(FILE, each)).isEqualTo(current);
    }
    assertThat(serialized(status)).isExactlyInstanceOf(FileStatus.class);
    assertThat(serialized(located)).isExactlyInstanceOf(LocatedFileStatus.class);
  }

  @Test
  void theStatusOfAnOpenFileDoesNotHideLaterBytes() throws Exception {
    FileStatus early;
    try (FSDataOutputStream out = fs().create(FILE)) {
      early = fs().getFileStatus(FILE);
      out.write(7);
    }
    assertThat(read(FILE, early)).containsExactly(7);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/dir/file", "/renamed"})
  void aStatusFindsBytesThatCompactionHasMoved(String name) throws Exception {
    byte[] bytes = volume.write(FILE, 5_000);
    volume.write(OTHER, 5_000);
    volume.moveToNewMachine();
    File[] oldBlobs = new File(volume.store, "blobs").listFiles();
    FileStatus stale = fs().getFileStatus(FILE);

    fs().delete(OTHER, false);
    fs().rename(FILE, new Path(name));
    volume.collect();

    assertThat(oldBlobs).isNotEmpty().noneMatch(File::exists);
    assertThat(read(FILE, stale)).isEqualTo(bytes);
  }

  @Test
  void aStaleStatusWhoseBytesAreGoneFailsTheRead() throws Exception {
    Placement.PACKED.write(volume, FILE);
    FileStatus stale = fs().getFileStatus(FILE);
    volume.write(FILE, Placement.PACKED.length);
    assertThat(FileUtil.fullyDeleteContents(new File(volume.store, "blobs"))).isTrue();

    assertThatThrownBy(() -> read(FILE, stale)).isInstanceOf(FileNotFoundException.class);
  }

  private byte[] read(Path path, FileStatus status) throws Exception {
    try (FSDataInputStream in = fs().openFile(path).withFileStatus(status).build().get()) {
      return in.readAllBytes();
    }
  }

  private static FileStatus serialized(FileStatus status) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(status);
    }
    return (FileStatus)
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  private FileStatus written(FileStatus status) throws IOException {
    DataOutputBuffer out = new DataOutputBuffer();
    ObjectWritable.writeObject(out, status, FileStatus.class, volume.conf);
    DataInputBuffer in = new DataInputBuffer();
    in.reset(out.getData(), out.getLength());
    return (FileStatus) ObjectWritable.readObject(in, volume.conf);
  }
}
