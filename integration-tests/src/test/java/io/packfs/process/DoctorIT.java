package io.packfs.process;

import static io.packfs.harness.Machine.VOLUME;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The doctor beside real processes. */
class DoctorIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void itFindsTheHostAndThenWhatItsKillLeftAndSyncMendsThat() throws Exception {
    Store store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store).neverFlushing();
    Driver host = machine.driver();
    host.write("/file", 100).output();
    assertThat(doctor(machine).output())
        .containsPattern("master +ok +Process " + host.child().pid())
        .containsPattern("unpushed +ok");
    host.child().kill();
    List<String> keys = store.keys("");

    Outcome ill = doctor(machine);

    assertThat(ill.status()).isEqualTo(3);
    assertThat(ill.out())
        .containsPattern("master +FAILED .*packfs sync")
        .containsPattern("unpushed +warning .*packfs sync");
    assertThat(store.keys("")).isEqualTo(keys);
    machine.sync().output();
    assertThat(doctor(machine).output()).containsPattern("unpushed +ok");
  }

  @Test
  void aBadSettingIsAFailedCheck() throws Exception {
    Outcome ill =
        sandbox.newMachine().launch("doctor", "-Dfs.pack.prot=1", VOLUME, "--json").finish();

    assertThat(ill.status()).isEqualTo(3);
    assertThat(ill.out()).startsWith("{\"ok\":false,").contains("\"settings\"", "fs.pack.port?");
  }

  private static Outcome doctor(Machine machine) throws Exception {
    return machine.launch("doctor", VOLUME).finish();
  }
}
