package io.packfs.node;

import static io.packfs.testkit.Checks.eventually;
import static io.packfs.testkit.Checks.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.format.JournalEntry;
import io.packfs.protocol.Inode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A process that packs its own writes, as an Alluxio worker does. */
class OwnWorkerTest extends VolumeTestBase {
  private TestVolume.Process host;
  private TestVolume.Process packer;

  @BeforeEach
  void startBoth() throws IOException {
    host = volume.set("max.lag", "60s").set("flush.interval", "20s").start("a");
    packer = volume.startPacking("b");
  }

  @Test
  void itBuffersAndPushesItsOwnFilesAndNobodyElses() throws IOException {
    packer.store.failPuts("blobs/");
    packer.write("/own", 100);
    // A read's retries would race the test's clock ahead of the first heartbeat.
    eventually(() -> host.client.activity().getWorkers(1).getWorker().getPort() != 0);
    host.assertHas("/own", 100);
    packer.assertHas("/own", 100);
    packer.store.heal();
    volume.run(host.client::sync);
    assertThat(host.store.puts("blobs/")).isEmpty();

    volume.startClient("c").write("/other", 100);
    volume.run(host.client::sync);

    assertThat(host.store.puts("blobs/")).hasSize(1);
  }

  @Test
  void itLetsTheMasterRestAfterEachBurstOfWrites() throws IOException {
    for (String path : List.of("/first", "/second", "/third")) {
      volume.run(() -> packer.write(path, 100));
      volume.run(host.client::sync);
      long written = volume.newestEntry().getNumber();

      volume.passTimeUntil(() -> host.client.activity().getWorkersCount() == 1);
      host.passTimeUntil(Duration.ofMinutes(1), () -> restsAfter(written));
    }

    assertThat(host.client.losses(false).getLostFiles()).isZero();
    host.assertHas("/third", 100);
  }

  @Test
  void itKeepsReportingForAsLongAsItCannotPush() throws IOException {
    packer.store.holdPuts("blobs/");
    packer.write("/file", 100);
    long start = host.env.monotonicNanos();

    volume.passTimeUntil(
        () -> host.env.monotonicNanos() - start > Duration.ofSeconds(90).toNanos());

    assertThat(host.client.status("/file").getState()).isEqualTo(Inode.State.CLOSED);
  }

  @Test
  void itPushesWhenItLeaves() throws IOException {
    packer.write("/first", 100);
    volume.run(host.client::sync);
    packer.write("/second", 100);

    volume.run(packer::release);

    host.assertHas("/second", 100);
    assertThat(packer.store.puts("blobs/")).hasSize(2);
  }

  @Test
  void itLeavesWithNoMasterIfThatStoppedFirst() throws IOException {
    packer.write("/file", 100);
    volume.run(host::release);

    packer.release();

    assertThat(volume.newestEntry().getKind()).isEqualTo(JournalEntry.Kind.RELEASE);
    volume.start("c").assertHas("/file", 100);
  }

  @Test
  void itOutwaitsAKilledMasterWhichThenLosesNothing() throws IOException {
    packer.write("/before", 100);
    host.crash();
    Future<?> write = inBackground(() -> packer.write("/after", 100));
    long start = packer.env.monotonicNanos();
    packer.passTimeUntil(
        Duration.ofSeconds(1),
        () -> packer.env.monotonicNanos() - start > Duration.ofMinutes(2).toNanos());

    host = volume.start("a");
    volume.finish(write);

    volume.run(packer.client::sync);
    host.assertHas("/before", 100);
    host.assertHas("/after", 100);
  }

  @Test
  void itsFilesReturnWhenItRestarts() throws IOException {
    packer.store.failPuts("blobs/");
    packer.write("/file", 100);
    packer.crash();
    volume.passTimeUntil(() -> host.client.status("/file").getState() == Inode.State.LOST);

    volume.startPacking("b");

    host.assertHas("/file", 100);
  }

  private boolean restsAfter(long number) throws IOException {
    JournalEntry newest = volume.newestEntry();
    return newest.getNumber() > number && newest.getKind() == JournalEntry.Kind.IDLE;
  }
}
