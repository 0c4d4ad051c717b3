package io.packfs.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Jvm;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The contract and a volume's life, on a server that tools/engines installs. */
@Tag("engines")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
abstract class OtherStoreContract extends StoreContract {
  static final String ROOT = System.getProperty("packfs.root");
  static final String TOOLS = ROOT + "/target/tools/stores";

  private final Sandbox sandbox = new Sandbox();
  private Map<String, String> settings;

  /** Returns the settings of a bucket, with the start of a store's URI. */
  abstract Map<String, String> start(Machine server) throws Exception;

  @BeforeAll
  void startTheServer() throws Exception {
    assertThat(Path.of(TOOLS)).as("Run tools/engines").isDirectory();
    sandbox.beforeEach(null);
    settings = start(sandbox.newMachine());
  }

  @AfterAll
  void stopTheServer() throws IOException {
    sandbox.afterEach(null);
  }

  private Store newStore() {
    Map<String, String> own = new HashMap<>(settings);
    own.merge("fs.pack.store", "/" + UUID.randomUUID(), String::concat);
    return new Store.OnS3(own);
  }

  @Override
  ObjectStore openEmpty() throws IOException {
    return newStore().open();
  }

  @Test
  void aVolumeIsWrittenCollectedAndReadFromOtherMachines() throws Exception {
    Store volume = newStore();
    Path file =
        Files.writeString(sandbox.newDirectory().resolve("file"), "0123456789".repeat(2 << 20));
    assertThat(packfs(volume, "doctor", Machine.VOLUME).output()).contains("No check failed");
    packfs(volume, "fs", "-put", file.toString(), "/kept").output();
    packfs(volume, "fs", "-put", file.toString(), "/dropped").output();
    packfs(volume, "fs", "-rm", "/dropped").output();

    packfs(volume, "gc", "-D", "fs.pack.gc.grace=0s", Machine.VOLUME).output();

    assertThat(volume.bytes()).isBetween(Files.size(file), Files.size(file) + 100_000);
    packfs(volume, "fs", "-get", "/kept", file + ".copy").output();
    assertThat(Path.of(file + ".copy")).hasSameBinaryContentAs(file);
  }

  private Outcome packfs(Store volume, String... words) throws Exception {
    List<String> classPath =
        List.of(
            System.getProperty("packfs.jar"),
            ROOT + "/packing-clouds/target/packfs-clouds.jar",
            ROOT + "/packing-cli/target/lib/*",
            ROOT + "/packing-cli/target/packfs-cli.jar");
    Jvm jvm = new Jvm(Jvm.OWN_JAVA, classPath, List.of(), Map.of());
    return sandbox.newMachine().use(volume).start(jvm, "io.packfs.cli.Main", words).finish();
  }
}
