package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Trees;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code packfs bench} measures a store, and leaves it as it was. */
class BenchIT {
  private static final String SCRATCH = "packfs-scratch/";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void bothLayoutsAreMeasuredOnS3AndNothingIsLeft() throws Exception {
    Store store = Store.onS3();
    Machine machine = sandbox.newMachine(store).neverFlushing().set("fs.pack.host", "never");

    JsonNode report = new ObjectMapper().readTree(bench(machine, 100, "--json").finish().output());

    assertThat(report.get("small_file_bytes").asLong()).isEqualTo(8192);
    Map<String, Long> requests = new HashMap<>();
    for (JsonNode row : report.get("results")) {
      assertThat(row.get("bytes_per_second").asLong()).isPositive();
      assertThat(row.get("dollars").asDouble()).as("every step reaches the store").isPositive();
      requests.put(
          row.get("step").asText() + " " + row.get("layout").asText(),
          row.get("requests").asLong());
    }
    assertThat(requests)
        .hasSize(10)
        .containsEntry("create objects", 100L)
        .containsEntry("scan objects", 100L);
    assertThat(requests.get("create packfs")).isLessThan(50);
    assertThat(store.keys("")).isEmpty();
    assertThat(machine.stateDirectory()).isEmptyDirectory();
  }

  @Test
  void aVolumeCanBeMadeBesideARunAndASignalLeavesOnlyTheVolume() throws Exception {
    Store.InDirectory store = new Store.InDirectory(sandbox.newDirectory().resolve("a b%"));
    Machine machine = sandbox.newMachine(store);
    Child bench = startEndless(machine, store);
    bench.pause();

    machine.fs("-touchz", "/file").output();
    assertThat(machine.launch("fsck", Machine.VOLUME).finish().output()).contains("1 files");
    Map<String, String> volume = new HashMap<>(Trees.digests(store.root()));
    volume.keySet().removeIf(key -> key.startsWith(SCRATCH));
    bench.resume();

    assertThat(bench.terminate().error()).contains("Stopped before the end");
    assertThat(Trees.digests(store.root())).isEqualTo(volume);
    assertThat(store.root().resolve(SCRATCH)).doesNotExist();
  }

  @Test
  void theNextRunOnTheMachineCleansUpAfterAKilledOneButNotAfterALiveOne() throws Exception {
    Store.InDirectory store = sandbox.newStore();
    Machine machine = sandbox.newMachine(store);
    Child first = startEndless(machine, store);
    first.pause();
    List<String> objects = keysOf(store);

    assertThat(bench(machine, 1).finish().output()).contains("is another run's", "Random read");
    assertThat(keysOf(store)).containsAll(objects);

    first.kill();
    bench(machine, 1).finish().output();
    assertThat(store.root()).isEmptyDirectory();
    assertThat(machine.stateDirectory()).isEmptyDirectory();
  }

  @Test
  void aReadOnlyVolumeIsRefused() throws Exception {
    Machine machine = sandbox.newMachine(sandbox.newStore()).set("fs.pack.read.only", "true");

    assertThat(bench(machine, 1).finish().error()).contains("Unset fs.pack.read.only");
  }

  private static List<String> keysOf(Store store) throws IOException {
    return store.objects(SCRATCH).stream().map(object -> object.key).toList();
  }

  private static Child startEndless(Machine machine, Store store) throws IOException {
    Child bench = bench(machine, Integer.MAX_VALUE, "--threads", "1", "--size", "1");
    await()
        .atMost(Child.PATIENCE)
        .ignoreExceptions()
        .until(() -> store.objects(SCRATCH).size() > 3);
    return bench;
  }

  private static Child bench(Machine machine, int files, String... more) throws IOException {
    Stream<String> small =
        Stream.of("bench", Machine.VOLUME, "--large-size", "9m", "--files", "" + files);
    return machine.launch(Stream.concat(small, Stream.of(more)).toArray(String[]::new));
  }
}
