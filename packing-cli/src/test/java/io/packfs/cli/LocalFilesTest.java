package io.packfs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFilesTest {
  @Test
  void aTreeKeepsItsModesAndARefusedNameStopsNoOtherFile(@TempDir Path directory)
      throws IOException {
    Path tree = Files.createDirectory(directory.resolve("tree"));
    Path script = Files.writeString(tree.resolve("script"), "text");
    Files.writeString(tree.resolve("File::Copy.3"), "a colon is not allowed");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-----"));
    Configuration conf = new Configuration();
    conf.set(LocalFiles.KEY, LocalFiles.class.getName());
    // An earlier test may have left Hadoop's own class in the cache.
    conf.setBoolean("fs.file.impl.disable.cache", true);
    conf.set("fs.pack.store", directory.resolve("store").toUri().toString());
    conf.set("fs.pack.state.dir", directory.resolve("state").toString());
    Path back = directory.resolve("back");
    try {
      assertThat(new Shell(conf).run(new String[] {"-put", "-p", tree.toString(), "pack://test/t"}))
          .isOne();
      assertThat(new Shell(conf).run(new String[] {"-get", "-p", "pack://test/t", back.toString()}))
          .isZero();
    } finally {
      FileSystem.closeAll();
    }
    Path copy = back.resolve("script");
    assertThat(copy).hasContent("text");
    assertThat(Files.getPosixFilePermissions(copy))
        .isEqualTo(Files.getPosixFilePermissions(script));
  }
}
