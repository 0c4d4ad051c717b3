package io.packfs.hadoop;

import static org.apache.hadoop.fs.CreateFlag.APPEND;
import static org.apache.hadoop.fs.CreateFlag.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.InvalidPathException;
import org.apache.hadoop.fs.Options.CreateOpts;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FileContextTest extends VolumeTestBase {
  @Test
  void createAndMkdirMakeParentsOnlyWhenAskedTo() throws IOException {
    FileContext context = volume.newContext();
    assertThatThrownBy(() -> context.create(FILE, EnumSet.of(CREATE)))
        .isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> context.mkdir(MISSING, FsPermission.getDirDefault(), false))
        .isInstanceOf(FileNotFoundException.class);

    context.create(FILE, EnumSet.of(CREATE), CreateOpts.createParent()).close();
    context.mkdir(MISSING, FsPermission.getDirDefault(), true);
    assertThat(names(context.listStatus(ROOT))).containsExactly("dir", "missing");
  }

  @Test
  void theContextsUmaskIsTheOnlyOneApplied() throws IOException {
    FileContext context = volume.newContext();
    context.setUMask(new FsPermission("002"));
    context.mkdir(DIR, FsPermission.getDirDefault(), false);
    context.create(FILE, EnumSet.of(CREATE)).close();
    assertThat(modeOf(DIR)).isEqualTo("rwxrwxr-x");
    assertThat(modeOf(FILE)).isEqualTo("rw-rw-r--");
  }

  @ParameterizedTest
  @EnumSource
  void aContextAppendsToWhatAFileSystemWrote(Placement placement) throws IOException {
    byte[] written = placement.write(volume, FILE);
    FileContext context = volume.newContext();
    try (FSDataOutputStream out = context.create(FILE, EnumSet.of(APPEND))) {
      out.write(0);
    }
    try (FSDataInputStream in = context.open(FILE)) {
      assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOf(written, written.length + 1));
    }
  }

  @Test
  void volumesWhoseNamesAreNotHostNamesStayApart() throws IOException {
    try (TestVolume first = new TestVolume("first_one", directory)) {
      FileContext context = first.newContext();
      context.mkdir(new Path("pack://first_one/dir"), FsPermission.getDirDefault(), false);
      assertThatThrownBy(
              () -> context.getDefaultFileSystem().checkPath(new Path("pack://second_one/dir")))
          .isInstanceOf(InvalidPathException.class);
    }
  }
}
