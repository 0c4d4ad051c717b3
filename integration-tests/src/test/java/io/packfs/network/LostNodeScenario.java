package io.packfs.network;

import static io.packfs.network.ClientMain.OK;
import static io.packfs.network.EngineCluster.VOLUME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** A Spark job and a MapReduce job run side by side, and one of their three nodes is destroyed. */
final class LostNodeScenario {
  private static final int ROUNDS = Integer.getInteger("nodes.lost", 3);
  private static final List<String> MAP_TASKS = List.of("0 40", "40 80", "80 120", "120 160");
  private static final int ROWS = 160;
  private static final String SLOW_ROWS =
      "SELECT string(id) FROM range(0, %d, 1, 32)".formatted(ROWS)
          + " WHERE reflect('java.lang.Thread', 'sleep', 250L) IS NOT NULL";

  /** As a rule, each job goes on for longer than this after its first file. */
  private static final int LATEST_MILLIS = 10_000;

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  private Path directory;

  private final Random random = new Random(Long.getLong("nodes.seed", 1));
  private Network network;
  private EngineCluster cluster;

  @AfterEach
  void removeTheNetwork() throws IOException, InterruptedException {
    network.remove();
  }

  @Test
  @Timeout(value = 5, unit = TimeUnit.HOURS)
  void bothJobsSucceedWithAllTheirOutput() throws Exception {
    network = new Network(directory);
    network.build();
    cluster = new EngineCluster(network, directory, MAP_TASKS);
    for (int round = 1, destroyed = 0; destroyed < ROUNDS; round++) {
      assertThat(round).as("rounds, most of which ended too soon").isLessThan(2 * ROUNDS + 3);
      destroyed += destroyANode("/round" + round) ? 1 : 0;
    }
    restartEveryDaemon("/rolling");
    assertThat(cluster.status()).contains("Each change is on 2 machines");
  }

  /** Returns false if a job had ended by the chosen moment. */
  private boolean destroyANode(String root) throws Exception {
    Host node = cluster.nodes.get(random.nextInt(cluster.nodes.size()));
    int millis = random.nextInt(LATEST_MILLIS);
    startJobs(root);
    Thread.sleep(millis);
    String news = cluster.daemons.get(node).get(0).output();
    boolean hosts = news.lastIndexOf("Serving as") > news.lastIndexOf("Standing by");
    if (cluster.spark.hasAnswered() || cluster.mapReduce.hasAnswered()) {
      checkJobs(root);
      return false;
    }
    long start = System.nanoTime();

    network.destroy(node);

    checkJobs(root);
    System.out.printf(
        "%s: %s%s was destroyed after %d ms, and the jobs succeeded %d s later%n",
        root,
        node.name(),
        hosts ? ", the master's," : "",
        millis,
        Duration.ofNanos(System.nanoTime() - start).toSeconds());
    network.plugIn(node);
    cluster.start(node);
    return true;
  }

  private void restartEveryDaemon(String root) throws Exception {
    for (Host node : cluster.nodes) {
      startJobs(root + "/" + node.name());
      List<Program> daemons = cluster.daemons.get(node);
      for (Program daemon : daemons) {
        assertThat(daemon.stop()).as(daemon.output()).isZero();
      }
      daemons.set(0, cluster.packfs(node, "master").awaitOutput(" the master of "));
      daemons.set(1, cluster.packfs(node, "worker").awaitOutput("Serving as a worker"));
      checkJobs(root + "/" + node.name());
    }
  }

  /** Returns once both have tasks that write. */
  private void startJobs(String root) throws IOException {
    cluster.mapReduce.send(VOLUME + root + "/mapreduce");
    awaitTasks(root + "/mapreduce/_temporary/1", cluster.mapReduce);
    String output = VOLUME + root + "/spark";
    cluster.spark.send(
        String.join("\t", "write", "text", "error", output, SLOW_ROWS, "maxRecordsPerFile=1"));
    awaitTasks(root + "/spark/_temporary/0", cluster.spark);
  }

  private void awaitTasks(String attempt, Program driver) {
    await("the tasks of " + attempt)
        .atMost(Program.PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .failFast(
            () ->
                assertThat(driver.isAlive() && !driver.hasAnswered()).as(driver.output()).isTrue())
        .until(() -> cluster.client.ask("status " + attempt + "/_temporary").equals(OK));
  }

  private void checkJobs(String root) throws IOException {
    assertThat(cluster.spark.answer()).endsWith("\tok");
    assertThat(cluster.mapReduce.answer()).as(cluster.mapReduce.output()).isEqualTo("SUCCEEDED");
    for (String job : List.of(root + "/spark", root + "/mapreduce")) {
      // A reader of the bucket looks at the journal once a flush interval.
      await(job)
          .atMost(Program.PATIENCE)
          .until(() -> cluster.reader.ask("status " + job + "/_SUCCESS").equals(OK));
      assertThat(cluster.reader.ask("rows " + ROWS + " " + job)).isEqualTo(OK);
    }
  }
}
