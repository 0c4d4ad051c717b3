package io.packfs.space;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Wiretap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TieringIT {
  private static final String ENDPOINT = "fs.pack.s3.endpoint";
  private static final String HINT = "user.packfs.expect";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void blobsArePutInTheClassOfTheirHintAndMoveWhenItChanges() throws Exception {
    Store store = Store.onS3();
    try (Wiretap wiretap = new Wiretap(store.settings().get(ENDPOINT))) {
      Machine machine = sandbox.newMachine(store).neverFlushing();
      Driver shell =
          machine.set(ENDPOINT, wiretap.endpoint()).set("fs.pack.tiering", "true").driver();
      shell.fs("-mkdir", "/archive", "/hot").output();
      assertThat(shell.fs("-setfattr", "-n", HINT, "-v", "cold", "/archive").error())
          .contains("life=365d,reads=0.01");
      shell.fs("-setfattr", "-n", HINT, "-v", "life=365d,reads=0.001", "/archive").output();
      shell.write("/archive/a", 2 << 20).output();
      shell.write("/hot/b", 2 << 20).output();
      shell.sync().output();

      assertThat(store.keys("blobs/")).hasSize(2);
      assertThat(wiretap.header("x-amz-storage-class")).containsExactly("GLACIER_IR");

      shell.fs("-setfattr", "-n", HINT, "-v", "life=365d,reads=0.025", "/hot").output();
      machine.gcNow().output();

      assertThat(store.keys("blobs/")).hasSize(2);
      assertThat(wiretap.header("x-amz-storage-class"))
          .containsExactlyInAnyOrder("GLACIER_IR", "STANDARD_IA");
      assertThat(shell.survey()).isEqualTo(Map.of("/archive/a", 2L << 20, "/hot/b", 2L << 20));
    }
  }
}
