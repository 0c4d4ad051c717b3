package io.packfs.space;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Trees;
import java.nio.file.Path;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DeduplicationIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aSecondCopyOfARealTreeAddsUnderATenthAndEitherOutlivesTheOther() throws Exception {
    Store.InDirectory store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store);
    Path tree = Trees.extractJdkClasses(sandbox.newDirectory());
    Driver shell = machine.driver();
    shell.fs("-put", tree.toString(), "/first").output();
    machine.gcNow().output();
    long one = store.bytes();
    shell.fs("-put", tree.toString(), "/second").output();

    String report = machine.gcNow("--dedup").output();

    shell.exit();
    System.out.printf("%sStored %,d bytes for one copy, %,d for two%n", report, one, store.bytes());
    assertThat(store.bytes()).isLessThan(one * 11 / 10);
    Store.InDirectory twin = sandbox.newStore();
    PathUtils.copyDirectory(store.root(), twin.root());
    assertWholeWithout(store, "/first", "/second", tree);
    assertWholeWithout(twin, "/second", "/first", tree);
  }

  private void assertWholeWithout(Store store, String deleted, String kept, Path tree)
      throws Exception {
    Machine machine = sandbox.newMachine(store);
    Driver shell = machine.driver();
    shell.fs("-rm", "-r", deleted).output();
    machine.gcNow("--compact-all").output();
    Path copy = sandbox.newDirectory().resolve("copy");
    shell.fs("-get", kept, copy.toString()).output();
    assertThat(Trees.digests(copy)).isEqualTo(Trees.digests(tree));
  }
}
