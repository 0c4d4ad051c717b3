package io.packfs.sharing;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker daemon holds the only copy of a closed file. */
class WorkerDaemonIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private final Store store = Store.onS3();
  private Machine workerMachine;
  private Child worker;
  private Driver writer;
  private Driver reader;

  @BeforeEach
  void bufferAFile() throws IOException {
    // A silent worker is given up after half the lag.
    sandbox
        .newMachine(store)
        .set("fs.pack.flush.interval", "40s")
        .set("fs.pack.max.lag", "41s")
        .master();
    writer = sandbox.newMachine(store).driver();
    reader = sandbox.newMachine(store).driver();
    workerMachine = sandbox.newMachine(store).neverFlushing();
    worker = workerMachine.worker();
    assertThat(reader.survey()).isEmpty();
    writer.write("/buffered", 100).output();
  }

  @Test
  void theFileIsReadFromItsOwnerAndPushedOnSigterm() throws Exception {
    assertThat(reader.checkFrom("/buffered", 0)).isEqualTo(100);
    assertThat(store.keys("blobs/")).isEmpty();

    worker.terminate().output();
    assertThat(store.keys("blobs/")).hasSize(1);
    workerMachine.deleteState();

    writer.writeAndSync("/after", 200).output();
    assertThat(sandbox.newMachine(store).driver().survey())
        .isEqualTo(Map.of("/buffered", 100L, "/after", 200L));
  }

  @Test
  void afterAKillTheFileIsLostUntilTheWorkerRestarts() throws Exception {
    worker.kill();
    writer.write("/elsewhere", 200).output();

    Machine operator = sandbox.newMachine(store);
    assertThat(operator.sync().error())
        .contains("1 file is lost", "/buffered", "restarts", "--accept-loss")
        .doesNotContain("/elsewhere");
    assertThat(reader.fs("-cat", "/buffered").error())
        .contains("/buffered", "is lost", "restart it");
    assertThat(reader.checkFrom("/elsewhere", 0)).isEqualTo(200);

    workerMachine.worker();
    assertThat(operator.sync().output()).isEmpty();
    assertThat(reader.survey()).isEqualTo(Map.of("/buffered", 100L, "/elsewhere", 200L));
    writer.writeAndSync("/after", 300).output();
  }

  @Test
  void anAcceptedLossLetsBarriersPassButTheFileStaysUnreadable() throws Exception {
    worker.kill();
    assertThat(writer.writeAndSync("/refused", 200).error()).contains("/buffered", "--accept-loss");

    Machine operator = sandbox.newMachine(store);
    assertThat(operator.sync("--accept-loss").output()).contains("/buffered", "Accepted");

    assertThat(operator.sync().output()).isEmpty();
    writer.writeAndSync("/after", 300).output();
    assertThat(reader.survey())
        .containsEntry("/buffered", Driver.UNREADABLE)
        .containsEntry("/after", 300L);
  }
}
