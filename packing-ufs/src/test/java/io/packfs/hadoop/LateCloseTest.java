package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.util.ShutdownHookManager;
import org.junit.jupiter.api.Test;

class LateCloseTest extends VolumeTestBase {
  @Test
  void aCloseAfterShutdownThrowsAndTheFileKeepsItsBytes() throws Exception {
    File output = new File(directory, "output");
    Process child =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ClosesInALateHook.class.getName(),
                directory.getPath())
            .redirectErrorStream(true)
            .redirectOutput(output)
            .start();
    try {
      assertThat(child.waitFor()).isZero();
    } finally {
      child.destroyForcibly();
    }

    assertThat(Files.readString(output.toPath()))
        .contains("Cannot close /dir/file: PackFS has shut down");
    assertThat(volume.read(FILE)).containsExactly(7);
  }

  static final class ClosesInALateHook {
    public static void main(String[] args) throws IOException {
      FSDataOutputStream out = new TestVolume("test", new File(args[0])).fs().create(FILE);
      out.write(7);
      Runnable hook =
          () -> {
            try {
              out.close();
            } catch (IOException e) {
              System.out.println(e.getMessage());
            }
          };
      ShutdownHookManager.get().addShutdownHook(hook, 1);
    }
  }
}
