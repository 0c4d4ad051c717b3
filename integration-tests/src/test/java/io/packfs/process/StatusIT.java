package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code packfs status} and {@code packfs inspect}, as an operator meets them. */
class StatusIT {
  private static final int FOUND_PROBLEMS = 3;
  private static final String VOLUME = Machine.VOLUME;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aFileIsFollowedFromTheSpoolToItsBlobAndNothingIsWritten() throws Exception {
    Store store = Store.onS3();
    Machine machine = sandbox.newMachine(store).neverFlushing();
    Driver host = machine.driver();
    host.write("/kept", 3000).output();
    host.write("/gone", 1000).output();
    host.fs("-rm", "/gone").output();

    long earlierWrites = host.storeWrites();
    JsonNode busy = json(machine, "status", VOLUME, "--json");
    assertThat("pack://" + busy.get("volume").asText()).isEqualTo(VOLUME);
    assertThat(json(machine, "inspect", VOLUME + "/kept", "--json").get("volume"))
        .isEqualTo(busy.get("volume"));
    assertThat(busy.get("host_state").asText()).isEqualTo("serving");
    assertThat(busy.get("unpushed_bytes").asLong()).isEqualTo(4000);
    assertThat(busy.get("backlog_seconds").asDouble()).isPositive();
    // The host may renew its lease at any time.
    assertThat(busy.at("/requests/put").asLong() + busy.at("/requests/delete").asLong())
        .isBetween(earlierWrites, host.storeWrites());
    assertThat(busy.get("workers")).hasSize(1);
    assertThat(run(machine, "inspect", VOLUME + "/kept").output())
        .contains("in the spool of worker");

    host.exit();
    List<String> keys = store.keys("");
    String blob = store.keys("blobs/").get(0);
    assertThat(run(machine, "status", VOLUME).lines())
        .contains("Files 1 (2.9 KiB)", "Live 2.9 KiB", "Lost files 0")
        .anyMatch(line -> line.startsWith("Host none"))
        .anyMatch(line -> line.startsWith("Dead 1."));
    JsonNode extent = json(machine, "inspect", VOLUME + "/kept", "--json").at("/extents/0");
    assertThat(extent.get("blob").asText()).isEqualTo(blob);
    assertThat(extent.get("blob_offset").asLong()).isEqualTo(1000);
    assertThat(json(machine, "inspect", VOLUME, blob, "--json").findValuesAsText("path"))
        .containsExactly("/gone", "/kept");
    assertThat(store.keys("")).isEqualTo(keys);
  }

  @Test
  void aLargeVolumeIsCountedOnlyOnRequest() throws Exception {
    Machine machine = sandbox.newMachine(sandbox.newStore());
    Driver host = machine.driver();
    Random random = new Random(1);
    byte[] name = new byte[750];
    for (int command = 0; command < 7; command++) {
      List<String> touch = new ArrayList<>(List.of("-touchz"));
      for (int file = 0; file < 1000; file++) {
        random.nextBytes(name);
        touch.add("/" + command + "/" + Base64.getUrlEncoder().encodeToString(name));
      }
      host.mkdirs("/" + command).output();
      host.fs(touch.toArray(String[]::new)).output();
    }
    host.exit();

    JsonNode quick = json(machine, "status", VOLUME, "--json");
    JsonNode counted = json(machine, "status", VOLUME, "--json", "--count");

    assertThat(quick.get("counted").asBoolean()).isFalse();
    assertThat(quick.has("files")).isFalse();
    assertThat(quick.get("blob_bytes")).isEqualTo(counted.get("blob_bytes"));
    assertThat(counted.get("files").asLong()).isEqualTo(7000);
  }

  @Test
  void aDeadHostIsAProblemWithARemedy() throws Exception {
    Machine machine = sandbox.newMachine(sandbox.newStore()).neverFlushing();
    Driver host = machine.driver();
    host.write("/file", 10).output();
    host.child().kill();

    Outcome status = run(machine, "status", VOLUME);

    assertThat(status.status()).isEqualTo(FOUND_PROBLEMS);
    assertThat(status.out()).contains("does not answer", "packfs sync " + VOLUME);
    Outcome unpushed = run(machine, "inspect", VOLUME + "/file");
    assertThat(unpushed.error())
        .contains("does not answer", "No such file: " + VOLUME + "/file", "Check the path");
    assertThat(run(machine, "inspect", VOLUME).error()).contains("is a directory");
  }

  @Test
  void anEmptyStoreStaysEmpty() throws Exception {
    Store store = sandbox.newStore();

    assertThat(run(sandbox.newMachine(store), "status", VOLUME).error()).contains("volume");

    assertThat(store.keys("")).isEmpty();
  }

  private static Outcome run(Machine machine, String... args) throws Exception {
    return machine.launch(args).finish();
  }

  private static JsonNode json(Machine machine, String... args) throws Exception {
    return new ObjectMapper().readTree(run(machine, args).output());
  }
}
