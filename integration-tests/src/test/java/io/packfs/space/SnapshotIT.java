package io.packfs.space;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Snapshots through Hadoop's own shell. */
class SnapshotIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aSnapshotKeepsDeletedFilesThroughACollectionUntilItIsDeleted() throws Exception {
    Store store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store);
    Driver shell = machine.driver();
    shell.write("/d/a", 5000).output();
    List<String> checksum = shell.fs("-checksum", "/d/a").lines();
    assertThat(machine.fs("-createSnapshot", "/d", "first").lines())
        .containsExactly("Created snapshot pack://test/d/.snapshot/first");
    shell.fs("-rm", "/d/a").output();
    shell.fs("-renameSnapshot", "/d", "first", "old").output();
    machine.gcNow("--compact-all").output();

    assertThat(shell.fs("-ls", "-R", "-C", "/").lines()).containsExactly("/d");
    assertThat(shell.fs("-ls", "-C", "/d/.snapshot/*").lines())
        .containsExactly("/d/.snapshot/old/a");
    assertThat(shell.fs("-du", "/d/.snapshot").lines())
        .containsExactly("5000 5000 /d/.snapshot/old");
    assertThat(shell.fs("-count", "/d/.snapshot/old").lines())
        .containsExactly("1 1 5000 /d/.snapshot/old");
    shell.fs("-cp", "-p", "/d/.snapshot/old/a", "/d").output();
    assertThat(shell.survey()).isEqualTo(Map.of("/d/a", 5000L));
    assertThat(shell.fs("-checksum", "/d/a").lines()).isEqualTo(checksum);

    shell.fs("-deleteSnapshot", "/d", "old").output();
    shell.fs("-rm", "-r", "/d").output();
    machine.gcNow().output();
    assertThat(store.keys("blobs/")).isEmpty();
  }

  @Test
  void neitherTheShellNorItsTrashRemovesASnapshot() throws Exception {
    Driver shell = sandbox.newMachine(sandbox.newStore()).set("fs.trash.interval", "60").driver();
    shell.write("/top/d/a", 5000).output();
    shell.fs("-createSnapshot", "/top/d", "s").output();

    for (String command :
        List.of(
            "-rm -r /top",
            "-rm -r -skipTrash /top/d",
            "-mv /top /moved",
            "-rm /top/d/.snapshot/s/a",
            "-rm -r -f -skipTrash /top/d/.snapshot/s",
            "-cp /top/d/a /top/d/.snapshot/s/b")) {
      assertThat(shell.fs(command.split(" ")).error()).as(command).contains("-deleteSnapshot");
    }
    assertThat(shell.fs("-createSnapshot", "/top/d", "s").error())
        .contains("already has a snapshot");
    assertThat(shell.fs("-deleteSnapshot", "/top/d", "t").error()).contains("no snapshot named t");

    assertThat(shell.survey()).isEqualTo(Map.of("/top/d/a", 5000L));
    assertThat(shell.checkFrom("/top/d/.snapshot/s/a", 0)).isEqualTo(5000);
  }
}
