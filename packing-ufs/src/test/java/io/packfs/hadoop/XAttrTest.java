package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.XAttrSetFlag;
import org.junit.jupiter.api.Test;

class XAttrTest extends VolumeTestBase {
  private static final byte[] VALUE = {1, 2};

  @Test
  void attributesFollowTheirFileAndReachTheBucket() throws IOException {
    volume.write(FILE, 1);
    fs().setXAttr(FILE, "USER.Name", VALUE);
    fs().setXAttr(FILE, "user.empty", null);
    fs().setXAttr(ROOT, "trusted.root", VALUE);
    fs().rename(FILE, OTHER);
    volume.moveToNewMachine();

    assertThat(fs().listXAttrs(OTHER)).containsExactly("user.Name", "user.empty");
    assertThat(fs().getXAttr(OTHER, "user.Name")).isEqualTo(VALUE);
    assertThat(fs().getXAttr(OTHER, "user.empty")).isEmpty();
    assertThat(fs().getXAttr(ROOT, "trusted.root")).isEqualTo(VALUE);
    volume.write(OTHER, 1);
    assertThat(fs().getXAttrs(OTHER)).isEmpty();
  }

  @Test
  void flagsNamesAndPathsAreChecked() throws IOException {
    fs().mkdirs(DIR);
    fs().setXAttr(DIR, "user.a", VALUE);

    assertThatThrownBy(() -> fs().setXAttr(DIR, "user.a", VALUE, EnumSet.of(XAttrSetFlag.CREATE)))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(() -> fs().setXAttr(DIR, "user.b", VALUE, EnumSet.of(XAttrSetFlag.REPLACE)))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(() -> fs().removeXAttr(DIR, "user.b")).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> fs().getXAttrs(DIR, List.of("user.a", "user.b")))
        .hasMessage("/dir has no attribute user.b");
    assertThatThrownBy(() -> fs().getXAttrs(MISSING)).isInstanceOf(FileNotFoundException.class);
    for (String name : List.of("", "a", "user.", "other.a")) {
      assertThatThrownBy(() -> fs().setXAttr(DIR, name, VALUE))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void fileContextHasThemToo() throws IOException {
    volume.write(FILE, 1);
    FileContext context = volume.newContext();
    context.setXAttr(FILE, "user.a", VALUE);
    context.setXAttr(FILE, "user.b", VALUE);
    context.removeXAttr(FILE, "user.b");

    assertThat(context.listXAttrs(FILE)).containsExactly("user.a");
    assertThat(context.getXAttr(FILE, "user.a")).isEqualTo(VALUE);
    assertThat(context.getXAttrs(FILE)).containsOnlyKeys("user.a");
    assertThat(context.getXAttrs(FILE, List.of("user.a"))).containsOnlyKeys("user.a");
  }

  @Test
  void theShellSetsGetsAndRemovesThem() throws Exception {
    volume.write(FILE, 1);
    String file = fs().makeQualified(FILE).toString();
    FsShell shell = new FsShell(volume.conf);
    try (FileSystem cached = FileSystem.get(volume.uri, volume.conf)) {
      assertThat(shell.run(new String[] {"-setfattr", "-n", "user.a", "-v", "0x0102", file}))
          .isZero();
      assertThat(cached.getXAttr(FILE, "user.a")).isEqualTo(VALUE);
      assertThat(shell.run(new String[] {"-getfattr", "-n", "user.a", file})).isZero();
      assertThat(shell.run(new String[] {"-setfattr", "-x", "user.a", file})).isZero();
      assertThat(shell.run(new String[] {"-getfattr", "-n", "user.a", file})).isOne();
    }
  }
}
