package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SecondProcessIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void anIdleHolderIsNamedAndKeepsTheVolume() throws Exception {
    Store store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store);
    Driver holder = machine.driver();
    holder.writeAndSync("/before", 100).output();

    // The second rival starts when the holder has long had nothing to journal.
    for (Machine rival : List.of(sandbox.newMachine(store), machine)) {
      assertThat(rival.fs("-mkdir", "/rival").error())
          .contains("in use by process " + holder.child().pid(), "wait for that one to exit");
    }

    holder.writeAndSync("/after", 200).output();
    holder.exit();
    assertThat(machine.fs("-ls", "-C", "/").lines()).containsExactly("/after", "/before");
  }

  @Test
  void aPausedHolderIsTakenOverAndFenced() throws Exception {
    Store store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store).set("fs.pack.flush.interval", "50s");
    Driver paused = machine.driver();
    paused.writeAndSync("/synced", 100).output();
    paused.write("/buffered", 200).output();
    paused.child().pause();

    Driver successor = sandbox.newMachine(store).driver();
    successor.writeAndSync("/successor", 300).output();
    paused.child().resume();
    assertThat(paused.write("/stale", 400).error()).contains("process " + successor.child().pid());
    assertThat(paused.fs("-rm", "/synced").status()).isNotZero();
    assertThat(paused.child().finish().err()).contains(machine.stateDirectory().toString());

    assertThat(successor.survey()).isEqualTo(Map.of("/synced", 100L, "/successor", 300L));
    successor.exit();
    assertThat(machine.driver().survey())
        .isEqualTo(Map.of("/synced", 100L, "/successor", 300L, "/lost+found/buffered", 200L));
  }
}
