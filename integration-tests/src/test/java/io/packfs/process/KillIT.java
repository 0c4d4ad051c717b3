package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Contents;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** SIGKILL in the middle of writing. Each survey also checks every byte that can be read. */
class KillIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Store store;
  private Machine machine;
  private Acknowledged acknowledged;

  @BeforeEach
  void killABusyWriter() throws IOException {
    store = sandbox.newStore();
    // Small blobs, so that the kill finds files buffered, uploading, pushed and journaled.
    machine =
        sandbox
            .newMachine(store)
            .set("fs.pack.blob.size", "512k")
            .set("fs.pack.large.file.size", "256k");
    Child writer = machine.start(BusyWriter.class);
    writer.awaitLines(lines -> !new Acknowledged(lines).flushed().isEmpty());
    writer.kill();
    acknowledged = new Acknowledged(writer.lines());
  }

  @Test
  void aRestartOnTheSameStateDirectoryHasEveryClosedFileAtOnce() throws Exception {
    Driver restarted = machine.driver();
    Outcome first = restarted.fs("-test", "-d", "/");
    assertThat(first).as("no wait for the old lease").isEqualTo(new Outcome(0, "", ""));
    Map<String, Long> files = restarted.survey();
    assertInPlace(acknowledged, files);
    assertThat(files).containsEntry(BusyWriter.LOG, acknowledged.flushed().get(0));
    assertThat(files.keySet()).noneMatch(path -> path.startsWith("/lost+found"));
    restarted.exit();

    assertInPlace(acknowledged, sandbox.newMachine(store).driver().survey());
  }

  @Test
  void anEmptyStateDirectoryHasAllUpToTheLastHsyncAndTheOldOneBringsTheRest() throws Exception {
    Driver stranger = sandbox.newMachine(store).driver();
    Map<String, Long> files = stranger.survey();
    assertInPlace(acknowledged.beforeLastSync(), files);
    assertThat(files.get(BusyWriter.LOG))
        .isGreaterThanOrEqualTo(acknowledged.synced().get(BusyWriter.SYNCS - 1));
    assertNoneIsSilentlyShort(files);
    stranger.exit();

    machine.fs("-test", "-d", "/").output();
    Map<String, Long> healed = sandbox.newMachine(store).driver().survey();
    assertInPlace(acknowledged.beforeLastSync(), healed);
    assertNoneIsSilentlyShort(healed);
    List<String> whole =
        healed.keySet().stream()
            .filter(path -> promisesAllItsBytes(path) && healed.get(path) != Driver.UNREADABLE)
            .map(Contents::stem)
            .toList();
    assertThat(whole).doesNotHaveDuplicates();
    assertThat(acknowledged.closed()).allMatch(Set.copyOf(whole)::contains, "is back");
  }

  private static void assertInPlace(Acknowledged calls, Map<String, Long> files) {
    assertThat(calls.closed())
        .isNotEmpty()
        .allSatisfy(
            name ->
                // A rename may have taken effect without having returned.
                assertThat(Stream.of("/written/", "/renamed/").map(dir -> files.get(dir + name)))
                    .as(name)
                    .containsExactlyInAnyOrder(null, BusyWriter.fullLength(name)));
    assertThat(calls.renamed())
        .isNotEmpty()
        .allMatch(name -> files.containsKey("/renamed/" + name));
  }

  private static void assertNoneIsSilentlyShort(Map<String, Long> files) {
    files.forEach(
        (path, length) -> {
          if (promisesAllItsBytes(path)) {
            assertThat(length).as(path).isIn(BusyWriter.fullLength(path), Driver.UNREADABLE);
          }
        });
  }

  private static boolean promisesAllItsBytes(String path) {
    return !path.equals(BusyWriter.LOG) && !path.endsWith(".partial");
  }
}
