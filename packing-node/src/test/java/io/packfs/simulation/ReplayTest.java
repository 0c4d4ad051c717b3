package io.packfs.simulation;

import static io.packfs.testkit.Checks.assertFails;
import static io.packfs.testkit.Checks.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.api.SafetyRule;
import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.protocol.LossText;
import io.packfs.simulation.Member.Part;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that lives loses nothing, whichever other dies. */
class ReplayTest extends Scenario {
  @Test
  void everyKindOfChangeOutlivesTheHostWithinFifteenSeconds() throws IOException {
    Process host = host("");
    Process writer = job("");
    writer.write("/w/old", 10);
    writer.write("/w/log", 0);
    writer.sync();
    PackOutput open = writer.get(client -> client.create("/w/open"));
    byte[] streamed = bytes("/w/open", 300);
    writer.run(
        client -> {
          open.write(streamed, 0, 100);
          open.hflush();
          client.write("/w/d/file", 100);
          client.write("/w/large", 20 << 20);
          client.client.put(List.of(new SmallFile("/w/put", 0644, bytes("/w/put", 50))));
          client.rename("/w/d", "/w/e");
          client.client.delete("/w/old", false);
          client.setMode("/w/put", 0600);
          try (PackOutput log = client.client.append("/w/log")) {
            log.write(bytes("/w/log", 70));
          }
        });
    Inode before = writer.get(client -> client.client.status("/w/put"));
    double killedAt = seconds();

    host.kill();

    writer.run(client -> open.write(streamed, 100, 200));
    writer.run(client -> open.close());
    assertThat(seconds() - killedAt).isLessThan(9);
    writer.write("/w/_SUCCESS", 0);
    writer.kill();
    Process reader = job("");
    assertThat(reader.files())
        .containsOnly("/w/open", "/w/e/file", "/w/large", "/w/put", "/w/log", "/w/_SUCCESS");
    reader.assertHas("/w/open", 300);
    reader.assertHas("/w/large", 20 << 20);
    reader.assertHas("/w/put", 50);
    reader.assertHas("/w/log", 70);
    assertThat(reader.<byte[]>get(client -> client.read("/w/e/file")))
        .isEqualTo(bytes("/w/d/file", 100));
    Inode after = reader.get(client -> client.client.status("/w/put"));
    assertThat(after.toBuilder().clearExtents().build())
        .isEqualTo(before.toBuilder().clearExtents().build());
  }

  @Test
  void aWriterThatIsKilledWithTheHostDelaysTheOthersByLessThanFifteenSeconds() throws IOException {
    Process host = host("");
    Process doomed = job("");
    Process survivor = job("");
    doomed.write("/theirs/file", 100);
    survivor.write("/ours/file", 100);
    double killedAt = seconds();

    host.kill();
    doomed.kill();

    survivor.assertHas("/ours/file", 100);
    assertThat(seconds() - killedAt).isLessThan(15);
    assertThat(survivor.losses()).map(LossText::where).containsExactly(List.of("/theirs"));
  }

  @Test
  void anIdleWriterReplaysByItself() throws IOException {
    Process host = host("");
    Process writer = job("");
    writer.write("/w/file", 100);

    host.kill();
    rest(10);
    writer.kill();

    job("").assertHas("/w/file", 100);
  }

  @Test
  void aWriterPushesItsOwnBytesWhenItsWorkerIsKilled() throws IOException {
    Process master = start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    Process writer = job("");
    Process reader = job("");
    writer.write("/w/file", 100);
    double killedAt = seconds();

    worker.kill();

    reader.assertHas("/w/file", 100);
    writer.write("/w/_SUCCESS", 0);
    assertThat(seconds() - killedAt).isLessThan(15);
    master.kill();
    writer.kill();
    reader.assertHas("/w/file", 100);
    assertThat(reader.files()).containsOnly("/w/file", "/w/_SUCCESS");
  }

  @Test
  void aWriterThatIsPushingForALostWorkerStillReplaysToTheNextMaster() throws IOException {
    cluster.set("copies", "1");
    Process master = start(Part.MASTER, "");
    start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    Process writer = job("");
    writer.write("/w/file", 100);
    cluster.bucket.onPut =
        key -> {
          if (key.startsWith("blobs/") && master.member.process.isAlive()) {
            master.kill();
          }
        };

    worker.kill();
    rest(60);

    assertThat(master.member.process.isAlive()).isFalse();
    assertThat(writer.losses()).isEmpty();
    writer.assertHas("/w/file", 100);
  }

  @Test
  void aMasterWhoseDiskWasFullWhenAWritersBlobLandedGoesOn() throws IOException {
    cluster.set("copies", "1");
    SimMachine masters = start(Part.MASTER, "").member.process.machine;
    Process worker = start(Part.WORKER, "");
    Process writer = job("");
    writer.write("/w/file", 100);
    cluster.bucket.onPut = key -> masters.diskIsFull |= key.startsWith("blobs/");
    worker.kill();
    rest(90);
    assertThat(masters.diskIsFull).isTrue();

    cluster.bucket.onPut = key -> {};
    masters.diskIsFull = false;

    writer.write("/w/_SUCCESS", 0);
    writer.assertHas("/w/file", 100);
  }

  @Test
  @SafetyRule("a chunk that its worker has passed is given up")
  void aMasterThatRestartsInPlaceLearnsThatAWorkersSpoolWasLost() throws IOException {
    cluster.set("copies", "1");
    Process master = start(Part.MASTER, "");
    Process worker = start(Part.WORKER, "");
    Process writer = job("");
    writer.write("/w/file", 100);
    SimMachine workers = worker.member.process.machine;
    writer.kill();
    worker.member.process.kill();
    workers.files.keySet().removeIf(file -> file.toString().contains("/spool/"));
    cluster.start(workers, Part.WORKER, "");
    rest(2);

    master.member.process.kill();
    cluster.start(master.member.process.machine, Part.MASTER, "");
    rest(70);

    Process next = job("");
    next.write("/next/_SUCCESS", 0);
    assertThat(next.losses()).map(LossText::where).containsExactly(List.of("/w"));
  }

  @Test
  void aHostThatOnlyReadLeavesNothingUnclean() throws IOException {
    Process host = host("");
    host.write("/earlier/file", 100);
    for (int i = 0; i < 30; i++) {
      host.assertHas("/earlier/file", 100);
      rest(1);
    }
    long entries = count("journal/");
    for (int i = 0; i < 60; i++) {
      host.assertHas("/earlier/file", 100);
      rest(1);
    }
    assertThat(count("journal/")).as("entries that keep the lease").isEqualTo(entries);

    host.kill();

    assertThat(job("").losses()).isEmpty();
  }

  @Test
  void aWriterThatHasLeftIsNobodysLoss() throws IOException {
    Process host = host("");
    Process writer = job("");
    writer.write("/w/file", 100);
    writer.member.exit();

    host.kill();

    assertThat(job("").losses()).isEmpty();
  }

  @Test
  void aHostThatLeavesInOrderNeedsNoSuccessor() throws IOException {
    Process host = host("");
    job("").write("/w/file", 100);
    host.member.exit();
    int before = puts.size();

    rest(60);

    assertThat(puts).hasSize(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @SafetyRule("a replay does not jump a gap")
  void aDeleteNeverComesBackWithoutTheCopyBeforeIt(boolean ofAnotherApplication)
      throws IOException {
    Process host = host("");
    Process copier = job("copier");
    Process deleter = job(ofAnotherApplication ? "deleter" : "copier");
    deleter.write("/x/file", 100);
    deleter.sync();
    copier.write("/y/file", 100);
    if (ofAnotherApplication) {
      deleter.assertHas("/y/file", 100);
    }
    deleter.run(client -> client.client.delete("/x/file", false));

    host.kill();
    copier.kill();

    assertThat(deleter.files()).containsOnly("/y/file");
    deleter.assertHas("/y/file", 100);
  }

  @Test
  void deletesWaitForNoApplicationThatTheirProcessHasNotSeen() throws IOException {
    Process host = host("stream");
    Process vacuum = job("vacuum");
    for (int i = 0; i < 20; i++) {
      vacuum.write("/old/" + i, 10);
    }
    vacuum.sync();
    long blobs = count("blobs/");

    for (int i = 0; i < 20; i++) {
      String path = "/old/" + i;
      host.write("/new/" + i, 10);
      vacuum.run(client -> client.client.delete(path, false));
    }

    assertThat(count("blobs/")).isEqualTo(blobs);
  }

  @Test
  @SafetyRule("a change waits for the host's that it follows")
  void aChangeToTheHostsOwnNewFileOutlivesTheHost() throws IOException {
    Process host = host("");
    Process other = job("");
    host.write("/d/file", 100);
    other.run(client -> client.rename("/d/file", "/d/moved"));

    host.kill();

    other.sync();
    assertThat(other.files()).containsOnly("/d/moved");
  }

  @Test
  @SafetyRule("a replay checks ids and versions")
  void aChangeIsNotReplayedOnAnotherFileOfTheSameName() throws IOException {
    Process host = host("");
    Process doomed = job("");
    Process mover = job("");
    doomed.write("/d/file", 100);
    doomed.sync();
    doomed.write("/d/file", 200);
    mover.run(client -> client.rename("/d/file", "/d/moved"));

    host.kill();
    doomed.kill();

    mover.assertLoses(client -> client.client.sync());
    assertThat(mover.files()).containsOnly("/d/file");
  }

  @Test
  @SafetyRule("a replay makes missing ancestors")
  void aReplayMakesTheDirectoriesThatDiedWithTheHost() throws IOException {
    Process host = host("");
    Process task = job("");
    task.run(client -> client.enlist("/a"));
    host.run(client -> client.enlist("/a"));
    host.run(client -> client.makeDirectory("/a/b/c"));
    task.run(client -> client.client.create("/a/b/c/file", 0644, false, false).close());

    host.kill();

    task.sync();
    assertThat(task.files()).containsOnly("/a/b/c/file");
  }

  @Test
  @SafetyRule("what a writer keeps is bounded")
  void aWriterKeepsNoMoreThanItsSpoolSize() throws IOException {
    cluster.set("flush.interval", "1h");
    cluster.set("max.lag", "2h");
    host("");
    cluster.set("spool.size", "1m");
    Process writer = job("");

    for (int i = 0; i < 100; i++) {
      writer.write("/w/" + i, 50_000);
    }

    assertThat(count("blobs/")).isBetween(1L, 5L);
  }

  @Test
  @SafetyRule("a challenge comes before a claim")
  void aLiveHostAnswersTheChallengeOfAProcessThatCannotReachIt() throws IOException {
    Process host = host("");
    Process other = job("");
    host.write("/h/first", 100);
    other.member.process.machine.cutFromPeers = true;
    world.spawn("cut off", () -> assertFails(Kind.UNAVAILABLE, other::files));

    for (int i = 0; i < 200; i++) {
      host.assertHas("/h/first", 100);
      rest(2);
    }

    assertThat(host.losses()).isEmpty();
    assertThat(cluster.bucket.objects.under("journal/").size()).isBetween(10, 80);
    assertThat(host.<Long>get(client -> client.client.activity().getStartedMillis()))
        .isLessThan(world.director.wallMillis() - 400_000);
  }

  @Test
  void aHostThatIsPausedForTwentySecondsKeepsTheVolume() throws IOException {
    Process host = host("");
    Process other = job("");
    other.write("/o/file", 100);
    host.write("/h/file", 100);

    host.pause(20);

    other.assertHas("/h/file", 100);
    host.sync();
    assertThat(host.losses()).isEmpty();
  }
}
