package io.packfs.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.fs.FsShell;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The store breaks after a -put has opened the volume, and before its bytes are pushed. */
class LastFlushIT {
  /** More than a pipe holds, so that sending it waits until the copy has begun. */
  private static final String TEXT = "a line of text\n".repeat(100_000);

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Store.InDirectory store;
  private Machine machine;

  @BeforeEach
  void makeMachine() throws IOException {
    store = sandbox.newStore();
    machine = sandbox.newMachine(store).set("fs.pack.timeout", "10s");
  }

  @Test
  void thePackfsCommandFailsAndTheNextRunPushesTheData() throws Exception {
    assertFailsAndRecovers(machine.launch("fs", "-put", "-", "/file"));
  }

  @Test
  void hadoopsOwnShellFailsAndTheNextRunPushesTheData() throws Exception {
    assertFailsAndRecovers(machine.start(FsShell.class, "-put", "-", "/file"));
  }

  private void assertFailsAndRecovers(Child put) throws Exception {
    put.send(TEXT.getBytes(UTF_8));
    // Unlike a mode, a file where the directory belongs stops root too.
    Path obstacle = Files.createFile(store.root().resolve("blobs"));
    assertThat(put.finish().error())
        .contains("waits in " + machine.stateDirectory(), "is not a directory");

    Files.delete(obstacle);
    machine.fs("-test", "-e", "/file").output();
    machine.deleteState();
    assertThat(machine.fs("-cat", "/file").output()).isEqualTo(TEXT);
  }
}
