package io.packfs.network;

import static io.packfs.network.ClientMain.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

final class PartitionScenario {
  /** Longer than a caller waits on a silent connection, so its call must be sent again. */
  private static final Duration OUTAGE = Duration.ofSeconds(15);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  private Path directory;

  private Network network;
  private Cluster cluster;
  private Program client;

  @AfterEach
  void removeTheNetwork() throws IOException, InterruptedException {
    network.remove();
  }

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES)
  void aVolumeOnFiveHostsKeepsEveryByteThroughPartitions() throws Exception {
    network = new Network(directory);
    network.build();
    cluster = new Cluster(network);
    client = cluster.client;

    filesTravelToAWorkerAndBackEncrypted();
    aWriterPushesTheFilesOfAWorkerThatIsCutOff();
    aClientThatIsCutOffFromTheMasterWaitsAndGoesOn();
    cluster.stop();
    theBucketAloneHasEveryByte();
  }

  private void filesTravelToAWorkerAndBackEncrypted() throws Exception {
    Program capture = capture("not host " + cluster.store.address());
    assertThat(client.ask("write /first")).isEqualTo(OK);
    assertThat(client.ask("read /first")).isEqualTo(OK);
    await("the files, both ways, in the capture")
        .atMost(Program.PATIENCE)
        .until(() -> capture.output().length() > 2 * ClientMain.FILES * ClientMain.FILE_BYTES);
    assertThat(capture.stop()).isZero();

    assertThat(cluster.holdersOf("/first")).hasSize(1);
    assertThat(capture.output().contains("/first")).as("a path or bytes in the clear").isFalse();
    assertSyncSucceeds();
  }

  private void aWriterPushesTheFilesOfAWorkerThatIsCutOff() throws Exception {
    assertThat(client.ask("write /buffered")).isEqualTo(OK);
    assertThat(cluster.holdersOf("/buffered")).hasSize(1);
    Host holder = cluster.holdersOf("/buffered").get(0);

    network.unplug(holder);
    assertThat(client.ask("write /meanwhile")).isEqualTo(OK);
    assertThat(cluster.holdersOf("/meanwhile")).hasSize(1).doesNotContain(holder);
    assertThat(client.ask("read /meanwhile")).isEqualTo(OK);
    assertThat(client.ask("read /buffered")).isEqualTo(OK);
    assertSyncSucceeds();
    network.plugIn(holder);
  }

  private void aClientThatIsCutOffFromTheMasterWaitsAndGoesOn() throws Exception {
    network.separate(cluster.clientHost, cluster.master);
    client.send("write /delayed");
    await("a call that keeps waiting")
        .during(OUTAGE)
        .atMost(OUTAGE.multipliedBy(2))
        .until(() -> !client.hasAnswered());

    network.rejoin(cluster.clientHost, cluster.master);
    assertThat(client.answer()).isEqualTo(OK);
    assertThat(client.ask("read /delayed")).isEqualTo(OK);
    assertSyncSucceeds();
  }

  private void theBucketAloneHasEveryByte() throws Exception {
    Program capture = capture("host " + cluster.store.address());
    Program reader = cluster.reader();
    for (String written : List.of("/first", "/buffered", "/meanwhile", "/delayed")) {
      assertThat(reader.ask("read " + written)).as(written).isEqualTo(OK);
    }
    // This store speaks plain HTTP, which shows that a capture does reveal unencrypted bytes.
    capture.awaitOutput(ClientMain.marker("/first"));
  }

  private void assertSyncSucceeds() throws IOException, InterruptedException {
    Program sync = cluster.sync();
    assertThat(sync.finish()).as(sync.output()).isZero();
  }

  /** Prints the packets that pass between the client's host and the bridge. */
  private Program capture(String filter) throws IOException {
    List<String> arguments = List.of("-i", "eth0", "-n", "-B", "32768", "-U", "-w", "-", filter);
    return cluster.clientHost.start(List.of("tcpdump"), arguments).awaitOutput("listening on");
  }
}
