package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.viewfs.ConfigUtil;
import org.junit.jupiter.api.Test;

class MoveFromLocalFileTest extends VolumeTestBase {
  private static final byte[] BYTES = {1, 2, 3};

  @Test
  void aMoveIsInTheBucketWhenItsSourcesAreGoneAndACopyIsNoBarrier() throws IOException {
    Path[] sources = {newLocalFile("file"), newLocalFile("other")};
    fs().copyFromLocalFile(sources[0], new Path(DIR, "copy"));
    assertThat(blobs()).doesNotExist();

    fs().moveFromLocalFile(sources, DIR);

    assertThat(blobs().list()).hasSize(1);
    assertThat(directory.list()).doesNotContain("file", "other");
    assertThat(volume.read(OTHER)).isEqualTo(BYTES);
  }

  @Test
  void aMoveByHadoopsHelpersIsInTheBucketWhenItsSourceIsGone() throws IOException {
    FileSystem local = FileSystem.getLocal(volume.conf);

    FileUtil.copy(local, newLocalFile("a"), fs(), new Path(DIR, "a"), true, volume.conf);
    assertThat(blobs().list()).hasSize(1);

    FileUtil.copy(new File(newLocalFile("b").toUri()), fs(), new Path(DIR, "b"), true, volume.conf);
    assertThat(blobs().list()).hasSize(2);

    FileContext context = FileContext.getLocalFSFileContext(volume.conf);
    context.util().copy(newLocalFile("c"), fs().makeQualified(new Path(DIR, "c")), true, false);
    assertThat(blobs().list()).hasSize(3);

    ConfigUtil.addLink(volume.conf, "table", "/data", fs().makeQualified(DIR).toUri());
    try (FileSystem view = FileSystem.newInstance(URI.create("viewfs://table/"), volume.conf)) {
      view.moveFromLocalFile(newLocalFile("d"), new Path("/data/d"));
      assertThat(blobs().list()).hasSize(4);
    }
    assertThat(directory.list()).doesNotContain("a", "b", "c", "d");
  }

  @Test
  void aMoveKeepsItsSourceIfTheCopyCannotReachTheBucket() throws IOException {
    volume.conf.set("fs.pack.timeout", "5s");
    Path source = newLocalFile("file");
    fs().mkdirs(DIR);
    Files.createFile(blobs().toPath());

    assertThatThrownBy(() -> fs().moveFromLocalFile(source, FILE)).isInstanceOf(IOException.class);

    assertThat(directory.list()).contains("file");
    Files.delete(blobs().toPath());
  }

  private Path newLocalFile(String name) throws IOException {
    return new Path(Files.write(new File(directory, name).toPath(), BYTES).toUri());
  }

  private File blobs() {
    return new File(volume.store, "blobs");
  }
}
