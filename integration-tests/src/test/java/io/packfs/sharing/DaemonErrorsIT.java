package io.packfs.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The daemons and sync answer a slip with one line, and a status other than 0. */
class DaemonErrorsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Store.InDirectory store;
  private Machine machine;

  @BeforeEach
  void makeMachine() throws IOException {
    store = sandbox.newStore();
    machine = sandbox.newMachine(store);
  }

  @Test
  void badArgumentsAreNamed() throws Exception {
    assertThat(refusal("sync")).contains("URI", "packfs help sync");
    assertThat(refusal("master", "/dir")).contains("\"/dir\" is not a volume");
    assertThat(refusal("worker", "-D", "fs.pack.prot=1", Machine.VOLUME))
        .contains("Did you mean fs.pack.port?");
    assertThat(refusal("master", "-Dfs.pack.read.only=true", Machine.VOLUME))
        .contains("unset fs.pack.read.only");
  }

  @Test
  void syncDoesNotVouchForAStoreWithNoVolume() throws Exception {
    assertThat(refusal("sync", Machine.VOLUME)).contains("holds no volume", "fs.pack.store");
    assertThat(store.root().resolve("volume")).doesNotExist();
  }

  @Test
  void aPortThatIsTakenIsNamed() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String port = Integer.toString(taken.getLocalPort());
      assertThat(refusal("master", "-D", "fs.pack.port=" + port, Machine.VOLUME))
          .contains(port, "fs.pack.port");
    }
  }

  @Test
  void aMasterWhoseLastFlushFailsSaysWhereTheDataWaits() throws Exception {
    Child master = machine.neverFlushing().set("fs.pack.timeout", "10s").master();
    sandbox.newMachine(store).driver().write("/buffered", 100).output();
    Files.createFile(store.root().resolve("blobs"));

    assertThat(master.terminate().error()).contains("waits in " + machine.stateDirectory());
  }

  private String refusal(String... args) throws IOException, InterruptedException {
    String error = machine.launch(args).finish().error();
    assertThat(error).hasLineCount(1).startsWith("packfs: ");
    return error;
  }
}
