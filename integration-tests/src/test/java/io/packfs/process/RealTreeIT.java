package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Trees;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RealTreeIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void thousandsOfFilesBecomeAFewObjectsInTheBuiltInVolume() throws Exception {
    Machine machine = sandbox.newMachine();
    Store store = new Store.InDirectory(machine.home().resolve(".packfs/local"));
    assertPackedAndRestored(machine, store, "pack://local/demo");
  }

  @Test
  void thousandsOfFilesBecomeAFewObjectsOnS3() throws Exception {
    Store store = Store.onS3();
    assertPackedAndRestored(sandbox.newMachine(store), store, Machine.VOLUME + "/demo");
  }

  private void assertPackedAndRestored(Machine machine, Store store, String target)
      throws Exception {
    Path tree = Trees.extractJdkClasses(sandbox.newDirectory());
    Map<String, String> original = Trees.digests(tree);
    assertThat(original).hasSizeGreaterThan(3000);

    assertThat(machine.fs("-put", tree.toString(), target)).isEqualTo(new Outcome(0, "", ""));
    assertThat(store.keys("")).contains("volume").hasSizeLessThanOrEqualTo(30);

    machine.deleteState();
    Path copy = sandbox.newDirectory().resolve("copy");
    assertThat(machine.fs("-get", target, copy.toString())).isEqualTo(new Outcome(0, "", ""));
    assertThat(Trees.digests(copy)).isEqualTo(original);
  }
}
