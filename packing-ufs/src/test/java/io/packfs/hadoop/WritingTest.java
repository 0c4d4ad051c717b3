package io.packfs.hadoop;

import static io.packfs.hadoop.TestVolume.bytes;
import static org.apache.hadoop.fs.CreateFlag.APPEND;
import static org.apache.hadoop.fs.CreateFlag.CREATE;
import static org.apache.hadoop.fs.CreateFlag.OVERWRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WritingTest extends VolumeTestBase {
  private static final short ONE = 1;

  @ParameterizedTest
  @EnumSource
  void aFileComesBackAsItWasWritten(Placement placement) throws IOException {
    byte[] written = placement.write(volume, FILE);
    assertThat(volume.read(FILE)).isEqualTo(written);
    assertThat(fs().getFileStatus(FILE).getLen()).isEqualTo(written.length);
  }

  @Test
  void anEmptyFileSurvivesWithoutTheStateDirectory() throws IOException {
    assertThat(fs().createNewFile(FILE)).isTrue();
    volume.moveToNewMachine();
    assertThat(volume.read(FILE)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void createReplacesAFileOnlyWhenAskedTo(Placement placement) throws IOException {
    byte[] first = placement.write(volume, FILE);
    assertThatThrownBy(() -> fs().create(FILE, false))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(volume.read(FILE)).isEqualTo(first);

    byte[] second = volume.write(FILE, 10);
    assertThat(volume.read(FILE)).isEqualTo(second);
  }

  @Test
  void createRefusesADirectoryAndAPathUnderAFile() throws IOException {
    volume.write(FILE, 1);
    assertThatThrownBy(() -> fs().create(DIR)).isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> fs().create(ROOT)).isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> fs().create(new Path(FILE, "a/b")))
        .isInstanceOf(ParentNotDirectoryException.class);
  }

  @Test
  void anOpenFileIsVisibleAndHasOneWriter() throws IOException {
    try (FSDataOutputStream out = fs().create(FILE)) {
      assertThat(fs().getFileStatus(FILE).getLen()).isEqualTo(out.getPos());
      assertThatThrownBy(() -> fs().create(FILE, false))
          .isInstanceOf(FileAlreadyExistsException.class);
      assertThatThrownBy(() -> fs().append(FILE))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("/dir/file");
    }
  }

  @Test
  void aNonRecursiveCreateNeedsItsParent() throws IOException {
    assertThatThrownBy(() -> fs().createNonRecursive(FILE, true, 4096, ONE, 4096, null))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().createFile(FILE).build())
        .isInstanceOf(FileNotFoundException.class);
    assertThat(fs().exists(DIR)).isFalse();

    fs().createFile(FILE).recursive().build().close();
    fs().createNonRecursive(OTHER, false, 4096, ONE, 4096, null).close();
    assertThat(names(fs().listStatusIterator(DIR))).containsExactly("file", "other");
  }

  @Test
  void flagsChooseBetweenCreatingAppendingAndReplacing() throws IOException {
    assertThatThrownBy(() -> writeByte(EnumSet.of(APPEND), 0))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> writeByte(EnumSet.of(OVERWRITE), 0))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> writeByte(EnumSet.of(APPEND, OVERWRITE), 0))
        .isInstanceOf(IllegalArgumentException.class);

    writeByte(EnumSet.of(CREATE, APPEND), 1);
    writeByte(EnumSet.of(CREATE, APPEND), 2);
    assertThatThrownBy(() -> writeByte(EnumSet.of(CREATE), 0))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(volume.read(FILE)).containsExactly(1, 2);

    writeByte(EnumSet.of(OVERWRITE), 3);
    assertThat(volume.read(FILE)).containsExactly(3);
  }

  @Test
  void theUmaskAppliesToNewFilesAndDirectories() throws IOException {
    volume.conf.set("fs.permissions.umask-mode", "027");
    fs().mkdirs(DIR);
    fs().create(FILE).close();
    fs().create(OTHER, new FsPermission("777"), true, 4096, ONE, 4096, null).close();
    assertThat(modeOf(DIR)).isEqualTo("rwxr-x---");
    assertThat(modeOf(FILE)).isEqualTo("rw-r-----");
    assertThat(modeOf(OTHER)).isEqualTo("rwxr-x---");
  }

  @ParameterizedTest
  @EnumSource
  void appendGoesOnFromTheEnd(Placement placement) throws IOException {
    byte[] head = placement.write(volume, FILE);
    byte[] tail = bytes("tail", placement.length);
    try (FSDataOutputStream out = fs().append(FILE)) {
      assertThat(out.getPos()).isEqualTo(head.length);
      out.write(tail);
    }
    byte[] whole = ByteBuffer.allocate(2 * placement.length).put(head).put(tail).array();
    assertThat(volume.read(FILE)).isEqualTo(whole);
    volume.moveToNewMachine();
    assertThat(volume.read(FILE)).isEqualTo(whole);
  }

  @Test
  void appendNeedsAFile() throws IOException {
    fs().mkdirs(DIR);
    assertThatThrownBy(() -> fs().append(FILE)).isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().append(DIR)).isInstanceOf(FileAlreadyExistsException.class);
  }

  @ParameterizedTest
  @EnumSource
  void flushedBytesAreVisibleBeforeTheClose(Placement placement) throws IOException {
    byte[] written = bytes(FILE, placement.length);
    try (FSDataOutputStream out = fs().create(FILE)) {
      out.write(written);
      if (placement == Placement.PACKED) {
        out.hsync();
      } else {
        out.hflush();
      }
      assertThat(volume.read(FILE)).isEqualTo(written);
    }
  }

  @Test
  void aClosedStreamClosesAgainButTakesNoBytes() throws IOException {
    FSDataOutputStream out = fs().create(FILE);
    out.close();
    out.close();
    assertThatThrownBy(() -> out.write(1)).isInstanceOf(IOException.class);
    assertThatThrownBy(out::hflush).isInstanceOf(IOException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aWriterWhoseFileWasReplacedFailsAndChangesNothing(Placement placement) throws IOException {
    FSDataOutputStream loser = startWriting(placement);
    byte[] winner = volume.write(FILE, placement.length);
    assertThatThrownBy(loser::close).isInstanceOf(FileNotFoundException.class);
    assertThat(volume.read(FILE)).isEqualTo(winner);
    volume.moveToNewMachine();
    assertThat(volume.read(FILE)).isEqualTo(winner);
    assertThat(names(fs().listStatusIterator(ROOT))).containsExactly("dir");
  }

  @ParameterizedTest
  @EnumSource
  void aCloseDoesNotBringADeletedParentBack(Placement placement) throws IOException {
    FSDataOutputStream out = startWriting(placement);
    fs().delete(DIR, true);
    assertThatThrownBy(out::close).isInstanceOf(FileNotFoundException.class);
    volume.moveToNewMachine();
    assertThat(fs().listStatus(ROOT)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aWriterFollowsItsFileThroughARename(Placement placement) throws IOException {
    FSDataOutputStream out = startWriting(placement);
    assertThat(fs().rename(DIR, new Path("/moved"))).isTrue();
    out.close();
    volume.moveToNewMachine();
    assertThat(volume.read(new Path("/moved/file"))).isEqualTo(bytes("open", placement.length));
  }

  @ParameterizedTest
  @EnumSource
  void anInterruptedWriterKeepsItsFlagAndHarmsNobody(Placement placement) throws IOException {
    byte[] earlier = placement.write(volume, OTHER);
    byte[] written = bytes(FILE, placement.length);
    FSDataOutputStream out = fs().create(FILE);
    boolean acknowledged = true;
    Thread.currentThread().interrupt();
    try (out) {
      out.write(written);
    } catch (IOException e) {
      acknowledged = false;
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    Path after = new Path("/after");
    byte[] later = volume.write(after, placement.length);
    volume.moveToNewMachine();
    assertThat(volume.read(OTHER)).isEqualTo(earlier);
    assertThat(volume.read(after)).isEqualTo(later);
    if (acknowledged) {
      assertThat(volume.read(FILE)).isEqualTo(written);
    }
  }

  @ParameterizedTest
  @EnumSource
  void interruptsAtAnyMomentLoseNoAcknowledgedFile(Placement placement) throws Exception {
    PackFileSystem fs = fs();
    List<Path> acknowledged = new ArrayList<>();
    Thread victim =
        new Thread(
            () -> {
              for (int i = 0; i < 30; i++) {
                Path path = new Path("/victim/" + i);
                try (FSDataOutputStream out = fs.create(path)) {
                  out.write(bytes(path, placement.length));
                } catch (IOException interrupted) {
                  continue;
                } finally {
                  Thread.interrupted();
                }
                acknowledged.add(path);
              }
            });
    victim.start();
    List<Path> bystanders = new ArrayList<>();
    while (victim.isAlive() && bystanders.size() < 100) {
      victim.interrupt();
      Path path = new Path("/bystander/" + bystanders.size());
      volume.write(path, placement.length);
      bystanders.add(path);
    }
    victim.join();

    placement.settle(volume);
    acknowledged.addAll(bystanders);
    for (Path path : acknowledged) {
      assertThat(volume.read(path)).isEqualTo(bytes(path, placement.length));
    }
  }

  @Test
  void ofEightThreadsThatCreateOneNameOneWins() throws Exception {
    PackFileSystem fs = fs();
    Callable<Boolean> create =
        () -> {
          try {
            fs.create(FILE, false).close();
            return true;
          } catch (FileAlreadyExistsException e) {
            return false;
          }
        };
    assertThat(race(Stream.generate(() -> create).limit(8).toList())).containsOnlyOnce(true);
  }

  private FSDataOutputStream startWriting(Placement placement) throws IOException {
    FSDataOutputStream out = fs().create(FILE);
    out.write(bytes("open", placement.length));
    if (placement == Placement.PACKED) {
      out.hsync();
    }
    return out;
  }

  private void writeByte(EnumSet<CreateFlag> flags, int value) throws IOException {
    try (FSDataOutputStream out = fs().create(FILE, null, flags, 4096, ONE, 4096, null)) {
      out.write(value);
    }
  }
}
