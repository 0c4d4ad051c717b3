package io.packfs.simulation;

import static io.packfs.simulation.Chance.SECONDS;
import static io.packfs.testkit.Checks.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.google.common.collect.Sets;
import io.packfs.api.SafetyRule;
import io.packfs.client.SmallFile;
import io.packfs.client.Volume;
import io.packfs.protocol.MirrorText;
import io.packfs.protocol.Mirroring;
import io.packfs.simulation.Member.Part;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** With daemons on two machines, a lost machine loses nothing. */
class MirrorTest extends Scenario {
  @ParameterizedTest
  @EnumSource(names = {"MASTER", "WORKER"})
  @SafetyRule("a mirror replays in the writers' place")
  void aTaskThatIsLostWithTheMasterLosesNothing(Part mirror) throws IOException {
    Process master = start(Part.MASTER, "");
    start(mirror, "");
    Process driver = job("app");
    Process task = master.beside(Part.TASK, "app");
    driver.run(client -> client.makeDirectory("/out/_temporary/0"));
    task.write("/out/_temporary/0/attempt/file", 100);
    task.run(client -> client.client.put(List.of(new SmallFile("/put", 0644, bytes("/put", 50)))));
    task.run(client -> client.rename("/out/_temporary/0/attempt", "/out/_temporary/0/task"));
    assertThat(count("blobs/")).isZero();

    master.loseMachine();

    driver.run(client -> client.rename("/out/_temporary/0/task/file", "/out/file"));
    driver.write("/out/_SUCCESS", 0);
    assertThat(driver.losses()).isEmpty();
    driver.assertHas("/put", 50);
    assertThat(driver.<byte[]>get(client -> client.read("/out/file")))
        .isEqualTo(bytes("/out/_temporary/0/attempt/file", 100));
  }

  @Test
  @SafetyRule("a mirror pushes a lost worker's chunks")
  void filesThatALostWorkerBufferedForADeadTaskStayReadable() throws IOException {
    start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    Process reader = job("");
    worker.beside(Part.TASK, "").write("/file", 100);
    double lostAt = seconds();

    worker.loseMachine();

    reader.assertHas("/file", 100);
    assertThat(seconds() - lostAt).isLessThan(9);
    assertThat(reader.losses()).isEmpty();
  }

  @Test
  void aJobThatHostsIsMirroredToo() throws IOException {
    Process host = host("");
    start(Part.WORKER, "");
    host.write("/file", 100);
    assertThat(count("blobs/")).isZero();

    host.kill();

    Process reader = job("");
    reader.assertHas("/file", 100);
    assertThat(reader.losses()).isEmpty();
  }

  @Test
  void aChangeToTheHostsOwnFileOutlivesTheHostAndItsMirror() throws IOException {
    Process host = host("");
    Process mirror = start(Part.WORKER, "");
    Process other = job("");
    host.write("/d/file", 100);
    other.run(client -> client.rename("/d/file", "/d/moved"));

    host.kill();
    mirror.kill();

    other.sync();
    assertThat(other.files()).containsOnly("/d/moved");
  }

  @Test
  @SafetyRule("a write under way is sent again too")
  void aWriteThatWaitsForTheBucketOutlivesItsSpool() throws IOException {
    Process master = start(Part.MASTER, "");
    Process mirror = start(Part.MASTER, "");
    Process client = master.beside(Part.CLIENT, "");
    client.run(files -> files.makeDirectory("/d"));
    OutputStream file = client.member.call(volume -> volume.create("/d/file", 0644, false, true));
    mirror.pause(30);
    world.scheduler.after(
        SECONDS, () -> new SlotDamage(world, cluster.history).toSpool(master.member.process));

    client.run(
        files -> {
          file.write(bytes("/d/file", 100));
          file.close();
        });

    client.assertHas("/d/file", 100);
    assertThat(client.losses()).isEmpty();
  }

  @Test
  @SafetyRule("a mirrored host waits for the master's own changes")
  void aRerunThatHostsIsRidOfADeadRunsFilesThoughItIsDeposed() throws IOException {
    Process rerun = host("app");
    start(Part.WORKER, "");
    Process dead = job("app");
    dead.run(client -> client.makeDirectory("/out/_temporary/0"));
    dead.write("/out/_temporary/0/part", 100);
    dead.sync();
    dead.kill();
    rest(30);
    Process other = job("other");
    rerun.write("/out/names it", 1);
    rerun.sync();
    // Between the clearing and the entry that would have it.
    world.scheduler.after(SECONDS / 200, () -> rerun.pause(60));
    world.spawn(
        "takeover",
        () -> {
          rest(1);
          assertDoesNotThrow(() -> other.write("/elsewhere", 1));
        });

    rerun.run(client -> client.makeDirectory("/out/_temporary/0"));

    assertThat(rerun.files()).doesNotContain("/out/_temporary/0/part");
  }

  @Test
  void threeCopiesOutliveTwoMachines() throws IOException {
    cluster.set("copies", "3");
    Process master = start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    start(Part.WORKER, "");
    worker.beside(Part.TASK, "").write("/file", 100);

    master.loseMachine();
    worker.loseMachine();

    Process reader = job("");
    reader.assertHas("/file", 100);
    assertThat(reader.losses()).isEmpty();
  }

  @Test
  void aMirrorUploadsNothingWhileItsPrimaryLives() throws IOException {
    cluster.set("flush.interval", "40s");
    Process master = start(Part.MASTER, "");
    start(Part.MASTER, "");
    Process task = master.beside(Part.CLIENT, "");
    task.write("/first", 100);
    rest(30);
    task.write("/second", 100);
    assertThat(count("blobs/")).isZero();

    rest(120);

    assertThat(count("blobs/")).isOne();
  }

  @Test
  @SafetyRule("a change that no mirror has waits for the bucket")
  void aWriteThatItsPausedMirrorMissesWaitsForTheBucket() throws IOException {
    Process master = start(Part.MASTER, "");
    Process standby = start(Part.MASTER, "");
    Process task = master.beside(Part.TASK, "");
    task.run(client -> client.makeDirectory("/d/first"));
    standby.pause(4);
    double pausedAt = seconds();

    task.run(client -> client.makeDirectory("/d/second"));
    assertThat(seconds() - pausedAt).isLessThan(3);
    master.loseMachine();
    standby.loseMachine();

    assertThat(job("").<Integer>get(client -> client.children("/d").size())).isEqualTo(2);
  }

  @Test
  void aMirrorDoesNotVouchForAJournalThatHasLostItsEnd() throws IOException {
    Process master = start(Part.MASTER, "");
    start(Part.WORKER, "");
    Process task = master.beside(Part.TASK, "");
    task.write("/d/first", 100);
    task.sync();
    NavigableMap<String, byte[]> journal = cluster.bucket.objects.under("journal/");
    String lastKept = journal.lastKey();
    task.write("/d/second", 100);
    task.sync();
    rest(4);
    master.loseMachine();
    journal.tailMap(lastKept, false).clear();

    Process reader = job("");

    assertThat(reader.losses()).hasSize(1);
    assertThat(reader.files()).containsOnly("/d/first", "/lost+found/d/second");
  }

  @Test
  void aFullMirrorTakesCopiesAgainOnceTheOldOnesAreSafe() throws IOException {
    Process master = start(Part.MASTER, "");
    cluster.set("spool.size", "1m");
    start(Part.MASTER, "").member.process.spoolBytes = Long.MAX_VALUE;
    cluster.set("spool.size", "8g");
    Process task = master.beside(Part.TASK, "");
    for (int file = 0; count("blobs/") == 0; file++) {
      task.write("/d/" + file, 4 << 20);
    }
    assertThat(mirroringOf(task).getCopies()).isEqualTo(2);
    rest(3);
    task.write("/d/named", 100);
    long blobs = count("blobs/");

    task.write("/d/last", 100);

    assertThat(count("blobs/")).isEqualTo(blobs);
  }

  @Test
  void aNewMasterLeavesTheWorkersTheirMirrors() throws IOException {
    Process master = start(Part.MASTER, "");
    master.beside(Part.MASTER, "");
    for (int machine = 0; machine < 8; machine++) {
      start(Part.WORKER, "");
    }
    cluster.set("host", "never");
    Process client = job("");
    client.write("/file", 100);
    client.sync();
    Set<Map.Entry<Long, String>> before = mirrorsOf(client);

    master.member.process.kill();
    rest(25);

    assertThat(Sets.difference(mirrorsOf(client), before)).hasSizeLessThanOrEqualTo(3);
  }

  private static Set<Map.Entry<Long, String>> mirrorsOf(Process process) throws IOException {
    return process.member.call(Volume::activity).getWorkersList().stream()
        .map(worker -> Map.entry(worker.getWorker().getId(), worker.getMirrors(0)))
        .collect(Collectors.toSet());
  }

  @Test
  void aDeadMirrorIsReplaced() throws IOException {
    Process master = start(Part.MASTER, "");
    Process mirror = start(Part.MASTER, "");
    start(Part.MASTER, "");
    Process task = master.beside(Part.TASK, "");
    task.write("/d/before", 100);

    mirror.loseMachine();
    task.write("/d/during", 100);
    rest(2);
    task.write("/d/after", 100);
    long blobs = count("blobs/");
    task.write("/d/last", 100);
    assertThat(count("blobs/")).isEqualTo(blobs);
    master.loseMachine();

    assertThat(job("").files()).containsOnly("/d/before", "/d/during", "/d/after", "/d/last");
  }

  @Test
  void withTooFewMachinesTheVolumeGoesOnAndSaysSo() throws IOException {
    Process master = start(Part.MASTER, "");
    master.beside(Part.WORKER, "");
    Process writer = job("");
    assertThat(MirrorText.of(mirroringOf(writer))).startsWith("Not mirrored");
    assertThat(MirrorText.needsAttention(mirroringOf(writer))).isTrue();

    Process other = start(Part.WORKER, "");
    assertThat(MirrorText.of(mirroringOf(writer))).startsWith("Each change is on 2 machines");
    assertThat(MirrorText.needsAttention(mirroringOf(writer))).isFalse();

    other.loseMachine();
    rest(8);
    assertThat(mirroringOf(writer).getCopies()).isOne();
    writer.write("/d/first", 100);
    long blobs = count("blobs/");
    writer.write("/d/second", 100);
    assertThat(count("blobs/")).isEqualTo(blobs);
  }

  @Test
  void aLocationOverridesWhatIsDetected() throws IOException {
    cluster.set("location", "/rack/hypervisor");
    Process master = start(Part.MASTER, "");
    start(Part.WORKER, "");
    Process writer = job("");
    assertThat(mirroringOf(writer).getCopies()).isOne();

    cluster.set("location", "/rack/other");
    master.beside(Part.WORKER, "");

    assertThat(mirroringOf(writer).getCopies()).isEqualTo(2);
  }

  @Test
  void aRollingRestartFailsNoWriteAndLeavesNoGap() throws IOException {
    List<Process> daemons = new ArrayList<>();
    for (int machine = 0; machine < 3; machine++) {
      Process master = start(Part.MASTER, "");
      daemons.addAll(List.of(master, master.beside(Part.WORKER, "")));
    }
    cluster.set("host", "never");
    Process writer = job("");
    List<String> written = new ArrayList<>();
    for (Process daemon : daemons) {
      Scheduler.Strand exit = world.spawn("exit", () -> cluster.exit(daemon.member));
      while (!exit.ended || written.size() % 10 != 0) {
        written.add("/d/" + written.size());
        writer.write(written.get(written.size() - 1), 100);
      }
      daemon.beside(daemon.member.part, "");
      assertThat(mirroringOf(writer).getCopies()).isEqualTo(2);
    }

    assertThat(world.counts).containsEntry("orderly exit", daemons.size());
    assertThat(writer.files()).containsExactlyInAnyOrderElementsOf(written);
    assertThat(writer.losses()).isEmpty();
  }

  private static Mirroring mirroringOf(Process process) throws IOException {
    return process.member.call(client -> client.activity().getMirroring());
  }
}
