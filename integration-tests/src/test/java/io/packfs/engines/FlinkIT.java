package io.packfs.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Jvm;
import io.packfs.harness.Machine;
import io.packfs.harness.Ports;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Flink with packfs.jar as a plugin, and no Hadoop. Each cluster is killed, and its state deleted.
 */
@Tag("engines")
@ResourceLock("engine")
class FlinkIT {
  private static final String FLINK = System.getProperty("packfs.root") + "/engines/flink/target";
  private static final List<String> CLASS_PATH =
      List.of(FLINK + "/jars/*", FLINK + "/programs.jar");
  private static final int ROWS = 1500;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final Store store = Store.onS3();
  private final int zooKeeperPort = Ports.free();

  @Test
  void aSinkHasEachRowOnceAcrossAFailoverAndASavepoint() throws Exception {
    startZooKeeper();
    Child first = cluster("start", "");
    first.awaitLines(lines -> lines.contains("checkpoint 3"));
    first.kill();

    Child second = cluster("stop", "pack://test/savepoints");
    second.awaitLines(lines -> lines.stream().anyMatch(line -> line.startsWith("checkpoint")));
    second.send(new byte[1]);
    List<String> said =
        second.awaitLines(lines -> lines.stream().anyMatch(line -> line.startsWith("savepoint")));
    second.kill();

    String savepoint =
        said.stream().filter(line -> line.startsWith("savepoint")).findAny().orElseThrow();
    Child third = cluster("finish", savepoint.split(" ")[1]);
    third.awaitLines(lines -> lines.contains("finished"));
    third.kill();

    assertThat(sandbox.newMachine(store).fs("-cat", "/out/part-*").lines())
        .map(Integer::valueOf)
        .containsExactlyInAnyOrderElementsOf(IntStream.range(0, ROWS).boxed().toList());
  }

  private void startZooKeeper() throws IOException {
    Machine machine = sandbox.newMachine();
    Path settings =
        Files.write(
            machine.home().resolve("zoo.cfg"),
            List.of(
                "clientPortAddress=127.0.0.1",
                "clientPort=" + zooKeeperPort,
                "dataDir=" + machine.home().resolve("data"),
                "tickTime=500",
                "admin.enableServer=false"));
    machine.start(
        new Jvm(Jvm.OWN_JAVA, CLASS_PATH, List.of(), Map.of()),
        "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain",
        settings.toString());
  }

  /** On a new machine, which flushes nothing by time. */
  private Child cluster(String step, String savepoint) throws IOException {
    Machine machine = sandbox.newMachine();
    Path plugins = machine.home().resolve("plugins");
    Files.createSymbolicLink(
        Files.createDirectories(plugins.resolve("packfs")).resolve("packfs.jar"),
        Path.of(System.getProperty("packfs.jar")));
    List<String> options = new ArrayList<>(List.of("-Xmx512m"));
    store.settings().forEach((key, value) -> options.add("-D" + key + "=" + value));
    for (String setting :
        List.of(
            "fs.pack.flush.interval=1h",
            "fs.pack.max.lag=2h",
            "execution.checkpointing.dir=pack://test/checkpoints",
            "execution.checkpointing.interval=1s",
            "execution.checkpointing.data-inline-threshold=0",
            "high-availability.type=zookeeper",
            // The stopped job was killed before it had left ZooKeeper.
            "high-availability.cluster-id=" + (step.equals("finish") ? "new" : "old"),
            "high-availability.storageDir=pack://test/ha",
            "high-availability.zookeeper.quorum=127.0.0.1:" + zooKeeperPort,
            "high-availability.zookeeper.client.session-timeout=10s",
            "rest.bind-address=127.0.0.1",
            "jobmanager.bind-host=127.0.0.1",
            "taskmanager.bind-host=127.0.0.1")) {
      options.add("-D" + setting);
    }
    return machine.start(
        new Jvm(Jvm.OWN_JAVA, CLASS_PATH, options, Map.of("FLINK_PLUGINS_DIR", "" + plugins)),
        "io.packfs.programs.flink.Counter",
        step,
        "pack://test/out",
        "" + ROWS,
        savepoint);
  }
}
