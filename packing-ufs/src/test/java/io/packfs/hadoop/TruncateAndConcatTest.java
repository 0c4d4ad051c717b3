package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TruncateAndConcatTest extends VolumeTestBase {
  @ParameterizedTest
  @EnumSource
  void aTruncatedFileKeepsItsStartAndCanGrowAgain(Placement placement) throws IOException {
    byte[] bytes = placement.write(volume, FILE);
    int kept = bytes.length / 2 + 1;

    assertThat(fs().truncate(FILE, kept)).isTrue();
    assertHolds(FILE, Arrays.copyOf(bytes, kept));
    try (FSDataOutputStream out = fs().append(FILE)) {
      out.write(bytes, kept, bytes.length - kept);
    }
    volume.moveToNewMachine();
    assertHolds(FILE, bytes);
  }

  @ParameterizedTest
  @EnumSource
  void concatMovesTheSourcesToTheEndOfTheTarget(Placement placement) throws IOException {
    Path third = new Path(DIR, "third");
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (Path path : List.of(FILE, OTHER, third)) {
      all.write(placement.write(volume, path));
    }

    fs().concat(FILE, new Path[] {OTHER, third});
    assertHolds(FILE, all.toByteArray());
    volume.moveToNewMachine();
    assertHolds(FILE, all.toByteArray());
    assertThat(names(fs().listStatusIterator(DIR))).containsExactly("file");
  }

  @Test
  void badArgumentsChangeNothing() throws IOException {
    byte[] bytes = volume.write(FILE, 10);

    assertThatThrownBy(() -> fs().truncate(FILE, 11)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> fs().truncate(FILE, -1)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> fs().truncate(DIR, 0)).isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> fs().concat(FILE, new Path[] {FILE}))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> fs().concat(FILE, new Path[] {OTHER}))
        .isInstanceOf(FileNotFoundException.class);
    assertHolds(FILE, bytes);
  }

  private void assertHolds(Path path, byte[] bytes) throws IOException {
    assertThat(volume.read(path)).isEqualTo(bytes);
    assertThat(fs().getFileChecksum(path)).isEqualTo(ChecksumTest.crcOf(bytes, bytes.length));
  }
}
