package io.packfs.space;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code packfs gc}, as an operator meets it. */
class GcCommandIT {
  private static final int FOUND_PROBLEMS = 3;
  private static final int MIB = 1 << 20;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void onS3ADryRunPricesItTheGraceDelaysItAndNoGraceFreesTheSpace() throws Exception {
    Store store = Store.onS3();
    Machine machine = sandbox.newMachine(store).neverFlushing();
    Driver host = hostWithAHoledBlob(machine);
    List<String> blobs = store.keys("blobs/");

    assertThat(machine.gc("--dry-run").lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("Found 1 file: 1.0 MiB live, in 1 blob of 3.0 MiB."),
            line ->
                assertThat(line)
                    .startsWith(
                        "Would rewrite 1 blob: 1.0 MiB in 1 GET, and 1.0 MiB in 1 PUT, for about $0.0000054"),
            line -> assertThat(line).startsWith("Would delete 3.0 MiB of blobs"),
            line -> assertThat(line).isEqualTo("That saves about $0.000045 a month."));
    assertThat(store.keys("blobs/")).isEqualTo(blobs);

    assertThat(machine.gc().output())
        .contains("Rewrote 1 blob", "Deleted nothing", "3.0 MiB wait for the grace");
    assertThat(store.keys("blobs/")).containsAll(blobs);
    assertThat(machine.gc("--dry-run").output())
        .contains("Would delete 3.0 MiB")
        .doesNotContain("rewrite");

    assertThat(machine.gcNow().output()).contains("Deleted 3.0 MiB").doesNotContain("wait");
    assertThat(store.keys("blobs/")).hasSize(1).doesNotContainAnyElementsOf(blobs);
    assertThat(store.keys("")).hasSizeLessThan(15);
    assertThat(host.survey()).isEqualTo(Map.of("/kept", (long) MIB));
  }

  @Test
  void damagedBytesAreReportedAndLeftWhereTheyAre() throws Exception {
    Store.InDirectory store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store).neverFlushing();
    hostWithAHoledBlob(machine).exit();
    Path blob = store.root().resolve(store.keys("blobs/").get(0));
    byte[] bytes = Files.readAllBytes(blob);
    bytes[2 * MIB + 1]++;
    Files.write(blob, bytes);

    Outcome outcome = machine.gcNow();

    assertThat(outcome.status()).as("%s", outcome).isEqualTo(FOUND_PROBLEMS);
    assertThat(outcome.out()).contains("DAMAGED", "packfs fsck --deep " + Machine.VOLUME);
    assertThat(blob).hasBinaryContent(bytes);
  }

  @Test
  void anAbsentVolumeAPathAndAReadOnlyClientAreRefused() throws Exception {
    Store.InDirectory store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store);
    assertThat(machine.gc().error()).contains("holds no volume");
    assertThat(store.root()).isEmptyDirectory();

    machine.fs("-mkdir", "/d").output();
    Map<String, String> before = Trees.digests(store.root());

    assertThat(machine.launch("gc", Machine.VOLUME + "/d").finish().error())
        .contains("acts on a whole volume");
    assertThat(machine.gc("-D", "fs.pack.read.only=true").error())
        .contains("unset fs.pack.read.only");
    assertThat(Trees.digests(store.root())).isEqualTo(before);
  }

  /** The blob has 2 MiB that were deleted, and then 1 MiB of /kept. */
  private static Driver hostWithAHoledBlob(Machine machine) throws IOException {
    Driver host = machine.driver();
    host.write("/deleted", 2 * MIB).output();
    host.write("/kept", MIB).output();
    host.sync().output();
    host.fs("-rm", "/deleted").output();
    return host;
  }
}
