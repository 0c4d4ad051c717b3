package io.packfs.hadoop.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.LastFailure;
import io.packfs.error.PackException;
import io.packfs.hadoop.HadoopSettings;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.RequestCounts;
import io.packfs.store.Stores;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FitnessTest {
  /** The local disk under a name that PackFS does not know. Its rename overwrites. */
  static class Unknown extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("unknown://host");
    }
  }

  static class Careful extends Unknown {
    @Override
    public boolean rename(Path source, Path target) throws IOException {
      return !exists(target) && super.rename(source, target);
    }
  }

  static class CarefulButUnsynced extends Careful {
    @Override
    public FSDataOutputStream create(
        Path path,
        FsPermission mode,
        boolean overwrite,
        int buffer,
        short replication,
        long blockSize,
        Progressable progress)
        throws IOException {
      return new FSDataOutputStream(
          new FilterOutputStream(
              super.create(path, mode, overwrite, buffer, replication, blockSize, progress)),
          null);
    }
  }

  @TempDir java.nio.file.Path directory;

  @ParameterizedTest
  @CsvSource({
    "oss, renames by copying",
    "swift, renames by copying",
    "ftp, in two steps",
    "http, fs.pack.s3.endpoint",
    "pack, PackFS itself",
    "viewfs, Name the mount"
  })
  void aFileSystemKnownToBeUnfitIsRefusedBeforeItIsContacted(String scheme, String reason) {
    assertThatThrownBy(() -> open(scheme + "://localhost/dir", Careful.class))
        .isInstanceOf(PackException.class)
        .hasMessageContainingAll(scheme + "://localhost/dir", reason, "Set fs.pack.store to");
  }

  @Test
  void aRenameThatOverwritesIsFoundBeforeAnyObjectIsWritten() throws IOException {
    assertRefusedByProbe(Unknown.class, "its rename replaces an existing file");
  }

  @Test
  void aStreamThatCannotSyncIsFoundBeforeAnyObjectIsWritten() throws IOException {
    assertRefusedByProbe(CarefulButUnsynced.class, "it has no hsync");
  }

  @Test
  void anUnknownFileSystemThatPassesTheProbeIsUsed() throws IOException {
    try (ObjectStore store = open("unknown://host" + directory, Careful.class)) {
      assertThat(store.putIfAbsent("journal/1", Content.of(new byte[] {1}))).isTrue();
      assertThat(store.putIfAbsent("journal/1", Content.of(new byte[] {2}))).isFalse();
      assertThat(store.get("journal/1", 0, ObjectStore.TO_END)).containsExactly(1);
    }
  }

  @Test
  void aMistypedSchemeIsNamed() {
    assertThatThrownBy(() -> open("hfds://localhost/dir", Careful.class))
        .hasMessageContainingAll("No FileSystem for scheme \"hfds\"", "Check fs.pack.store");
  }

  @Test
  void aProcessWithoutHadoopSaysWhichStoresItCanUse() {
    assertThatThrownBy(() -> open(Settings.of("v", Map.of("fs.pack.store", "hdfs://localhost/v"))))
        .hasMessageContainingAll("needs Hadoop's client", "s3://bucket/prefix");
  }

  private void assertRefusedByProbe(Class<? extends FileSystem> type, String reason)
      throws IOException {
    try (ObjectStore store = open("unknown://host" + directory, type)) {
      assertThatThrownBy(() -> store.putIfAbsent("volume", Content.of(new byte[1])))
          .hasMessageContainingAll(reason, "Set fs.pack.store to");
      assertThat(directory.resolve("volume")).doesNotExist();
    }
  }

  private static ObjectStore open(String store, Class<? extends FileSystem> type)
      throws IOException {
    Configuration conf = new Configuration();
    conf.setClass("fs.unknown.impl", type, FileSystem.class);
    conf.set("fs.pack.store", store);
    return open(HadoopSettings.read(URI.create("pack://v"), conf));
  }

  private static ObjectStore open(Settings settings) throws IOException {
    return Stores.open(settings, Environment.system(), new RequestCounts(), new LastFailure());
  }
}
