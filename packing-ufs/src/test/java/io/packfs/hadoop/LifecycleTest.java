package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.error.PackException;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LifecycleTest extends VolumeTestBase {
  @ParameterizedTest
  @EnumSource
  void closingOneInstanceLeavesAnotherWorking(Placement placement) throws IOException {
    byte[] written = placement.write(volume, FILE);
    PackFileSystem closed = volume.newInstance();
    try (FSDataOutputStream out = fs().create(OTHER);
        FSDataInputStream in = fs().open(FILE)) {
      closed.mkdirs(new Path("/made"));
      closed.close();
      closed.close();
      out.write(in.readAllBytes());
    }
    assertThat(volume.read(OTHER)).isEqualTo(written);
    assertThatThrownBy(() -> closed.getFileStatus(FILE)).isInstanceOf(PackException.class);
  }

  @ParameterizedTest
  @EnumSource
  void pathsMarkedForExitAreDeletedBeforeTheRelease(Placement placement) throws IOException {
    volume.write(OTHER, placement.length);
    placement.write(volume, FILE);
    assertThat(fs().deleteOnExit(OTHER)).isTrue();
    volume.moveToNewMachine();
    assertThat(names(fs().listStatusIterator(DIR))).containsExactly("file");
  }

  @Test
  void volumesInOneJvmShareAStateDirectoryAndNothingElse() throws IOException {
    try (TestVolume second = new TestVolume("second", directory)) {
      byte[] inFirst = volume.write(FILE, 10);
      byte[] inSecond = second.write(FILE, 20);
      second.write(OTHER, 1);
      assertThat(fs().exists(OTHER)).isFalse();
      assertThatThrownBy(() -> fs().rename(FILE, new Path("pack://second/moved")))
          .hasMessageContaining("Wrong FS");

      second.close();
      assertThat(volume.read(FILE)).isEqualTo(inFirst);
      volume.close();
      assertThat(second.read(FILE)).isEqualTo(inSecond);
      assertThat(volume.read(FILE)).isEqualTo(inFirst);
    }
  }

  @Test
  void thereIsNoTokenAndNoServiceToLookUp() throws IOException {
    assertThat(fs().getCanonicalServiceName()).isNull();
    assertThat(fs().addDelegationTokens("yarn", new Credentials())).isEmpty();
    assertThat(volume.newContext().getDefaultFileSystem().getDelegationTokens("yarn")).isEmpty();
  }

  @Test
  void aUriWithoutAVolumeSaysHowToWriteOne() {
    assertThatThrownBy(() -> FileSystem.get(URI.create("pack:///dir"), volume.conf))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("pack://VOLUME/");
  }

  @Test
  void aVolumeWithoutAStoreNamesTheKeyToSet() {
    assertThatThrownBy(() -> FileSystem.get(URI.create("pack://unknown/"), volume.conf))
        .isInstanceOf(PackException.class)
        .hasMessageContaining("fs.pack.volume.unknown.store");
  }

  @Test
  void aStoreThatHoldsOtherDataIsRefused() throws IOException {
    Files.createDirectories(volume.store.toPath());
    Files.writeString(new File(volume.store, "thesis.txt").toPath(), "mine");
    assertThatThrownBy(this::fs).isInstanceOf(PackException.class);
    assertThat(volume.store.list()).containsExactly("thesis.txt");
  }
}
