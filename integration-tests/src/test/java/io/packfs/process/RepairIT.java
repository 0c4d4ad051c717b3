package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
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
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code packfs fsck} and {@code packfs salvage}, as an operator meets them. */
class RepairIT {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String NEW = "pack://new";
  private static final int FOUND_PROBLEMS = 3;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Store.InDirectory store;
  private Machine machine;

  @BeforeEach
  void makeAMachine() throws IOException {
    store = sandbox.newStore();
    machine = sandbox.newMachine(store);
  }

  @Test
  void aReadOnlyCheckNamesADamagedFileAsText() throws Exception {
    assertThat(run("fsck", Machine.VOLUME).error()).contains("holds no volume");
    assertThat(store.keys("")).isEmpty();
    put("a\033[2Jb");
    machine.set("fs.pack.read.only", "true");
    flip(store.keys("blobs/").get(0), 0);
    Map<String, String> before = Trees.digests(store.root());

    assertThat(run("fsck", Machine.VOLUME).output()).contains("0 lost, 0 damaged");
    Outcome deep = run("fsck", "--deep", Machine.VOLUME);
    assertThat(deep.status()).isEqualTo(FOUND_PROBLEMS);
    assertThat(deep.out()).contains("DAMAGED /in/a\\u001b[2Jb: at byte 0").doesNotContain("\033");
    assertThat(run("fsck", "--delete-lost", Machine.VOLUME).error()).contains("fs.pack.read.only");
    assertThat(Trees.digests(store.root())).isEqualTo(before);
  }

  @Test
  void aVolumeThatNoLongerOpensIsSalvagedToS3() throws Exception {
    put("file");
    List<String> journal = store.keys("journal/");
    for (String entry : journal.subList(1, journal.size())) {
      flip(entry, 20);
    }
    Map<String, String> before = Trees.digests(store.root());
    assertThat(machine.fs("-ls", "/").error()).contains("packfs salvage");
    assertThat(run("salvage", Machine.VOLUME, NEW).error()).contains("fs.pack.volume.new.store");
    Store.onS3()
        .settings()
        .forEach(
            (key, value) -> machine.set(key.replace("fs.pack.", "fs.pack.volume.new."), value));

    Outcome salvage = run("salvage", Machine.VOLUME, NEW);
    assertThat(salvage.status()).as("%s", salvage).isEqualTo(FOUND_PROBLEMS);
    assertThat(salvage.out()).contains("UNKNOWN The journal lacks entr", "1 whole");
    assertThat(run("fsck", "--deep", NEW).output()).contains("1 files (5 bytes)");
    assertThat(machine.fs("-cat", NEW + "/in/*").output()).isEqualTo("bytes");
    assertThat(run("salvage", Machine.VOLUME, NEW).error()).contains("not empty");
    assertThat(Trees.digests(store.root())).isEqualTo(before);
  }

  @Test
  void reportsAreOneJsonObjectWithTheFindingsInIt() throws Exception {
    put("a\033\"b");
    JsonNode sync = JSON.readTree(machine.sync("--json").output());
    assertThat(sync.get("lost_files").asLong(-1)).isZero();
    JsonNode gc = JSON.readTree(machine.gc("--json", "--dry-run").output());
    assertThat(gc.get("live_bytes").asLong()).isEqualTo(5);
    flip(store.keys("blobs/").get(0), 0);

    Outcome deep = run("fsck", "--deep", "--json", Machine.VOLUME);
    assertThat(deep.status()).isEqualTo(FOUND_PROBLEMS);
    assertThat(deep.out()).hasLineCount(1).doesNotContain("\033");
    JsonNode fsck = JSON.readTree(deep.out());
    assertThat(fsck.get("healthy").asBoolean(true)).isFalse();
    assertThat(fsck.get("damaged_files").asLong()).isOne();
    assertThat(fsck.at("/findings/0/kind").asText()).isEqualTo("damaged");
    assertThat(fsck.at("/findings/0/subject").asText()).isEqualTo("/in/a\033\"b");

    machine.set("fs.pack.volume.new.store", sandbox.newDirectory().toUri().toString());
    JsonNode salvage = JSON.readTree(run("salvage", "--json", Machine.VOLUME, NEW).out());
    assertThat(salvage.get("exact").asBoolean(true)).isFalse();
    assertThat(salvage.get("not_recovered_files").asLong()).isOne();
  }

  private Outcome run(String... args) throws Exception {
    return machine.launch(args).finish();
  }

  private void put(String name) throws Exception {
    Path local = sandbox.newDirectory();
    Files.writeString(local.resolve(name), "bytes");
    machine.fs("-put", local.toString(), "/in").output();
  }

  private void flip(String key, int offset) throws IOException {
    byte[] bytes = Files.readAllBytes(store.root().resolve(key));
    bytes[offset]++;
    Files.write(store.root().resolve(key), bytes);
  }
}
