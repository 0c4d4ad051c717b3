package io.packfs.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.api.SafetyRule;
import io.packfs.protocol.Collect;
import io.packfs.protocol.LossText;
import io.packfs.testkit.CommitStyle;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A crash hurts only the job that crashed, and needs no operator. */
class WhoseLossTest extends Scenario {
  private static final String STAGING = "/out/_temporary";

  @ParameterizedTest
  @CsvSource({
    // The committer's application, the killed host's, where that wrote, and the outcome.
    "ours, ours,   /out/part,              MARKER, fails",
    "ours, theirs, /out/part,              MARKER, passes",
    "ours, '',     /out/part,              MARKER, fails",
    "'',   theirs, /out/part,              MARKER, fails",
    "ours, ours,   /other/part,            MARKER, passes",
    "'',   '',     /other/part,            MARKER, passes",
    "ours, theirs, /out/_temporary/0/part, STAGING, fails",
    "ours, theirs, /out/part,              STAGING, passes",
    "ours, ours,   /out/part,              DELTA,  fails",
    "'',   '',     /out/part,              DELTA,  fails",
    "ours, ours,   /other/part,            DELTA,  fails once",
    "'',   theirs, /other/part,            DELTA,  fails once",
    "ours, '',     /out/part,              DELTA,  fails once",
    "ours, '',     /other/part,            DELTA,  passes",
    "ours, theirs, /out/part,              DELTA,  passes"
  })
  void aLossFailsTheCommitsThatItMayConcern(
      String ours, String theirs, String path, CommitStyle style, String outcome)
      throws IOException {
    Process host = host(theirs);
    Process driver = job(ours);
    driver.run(client -> client.makeDirectory(style == CommitStyle.STAGING ? STAGING : "/out"));
    host.write(path, 100);
    host.kill();

    if (!outcome.equals("passes")) {
      driver.assertLoses(style::run).hasMessageContaining(host.member.process.name);
    }
    if (outcome.equals("fails")) {
      driver.assertLoses(style::run);
    } else {
      driver.run(style::run);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aRerunInANewProcessPassesWithNoStepBetween(CommitStyle style) throws IOException {
    Process first = host("");
    first.run(client -> client.create(style.output + "/open"));
    first.sync();
    first.write(style.output + "/closed", 100);
    first.kill();

    Process second = job("");
    second.write(style.output + "/again", 100);
    second.run(style::run);

    assertThat(second.losses()).hasSize(1);
  }

  @Test
  @SafetyRule("a commit leaves no lost file in its output")
  void aRerunsOutputCanBeReadWhole() throws IOException {
    Process first = host("");
    first.run(client -> client.create("/out/open"));
    first.sync();
    first.kill();

    Process second = job("");
    assertThat(second.files()).containsOnly("/out/open");
    second.write("/out/_SUCCESS", 0);

    assertThat(second.files()).containsOnly("/out/_SUCCESS");
  }

  @Test
  void aServerGoesOnAfterItsOwnJobHasFailed() throws IOException {
    Process executor = host("server");
    Process server = job("server");
    server.run(client -> client.makeDirectory(STAGING + "/0"));
    executor.write(STAGING + "/0/part", 100);
    executor.kill();
    server.assertLoses(CommitStyle.STAGING::run);
    server.assertLoses(CommitStyle.MARKER::run);

    server.run(client -> client.makeDirectory(STAGING + "/0"));
    server.write(STAGING + "/0/part", 100);
    server.run(client -> client.rename(STAGING + "/0/part", "/out/part"));
    server.run(CommitStyle.STAGING::run);
    server.run(client -> client.client.delete("/out/.spark-staging-1", true));
    server.run(CommitStyle.MARKER::run);

    server.assertHas("/out/_SUCCESS", 0);
  }

  @Test
  void anIdleNotebookOverwritesItsTableAfterAnotherJobsCrash() throws IOException {
    Process other = host("");
    Process notebook = job("");
    notebook.write("/out/old", 100);
    notebook.run(CommitStyle.MARKER::run);
    other.write("/other/part", 100);
    other.kill();

    notebook.run(client -> client.client.delete("/out", true));
    notebook.write(STAGING + "/0/new", 100);
    notebook.run(client -> client.rename(STAGING + "/0/new", "/out/new"));
    notebook.run(CommitStyle.STAGING::run);
    notebook.run(CommitStyle.MARKER::run);

    assertThat(notebook.files()).containsOnly("/out/new", "/out/_SUCCESS");
  }

  @Test
  @SafetyRule("a job is checked before it removes old output")
  void aJobWhoseTaskLostFilesStopsBeforeItRemovesTheOldOutput() throws IOException {
    Process task = host("hive");
    Process driver = job("hive");
    driver.write("/out/old", 100);
    driver.run(client -> client.makeDirectory("/out/.hive-staging_1"));
    task.write("/out/.hive-staging_1/new", 100);
    task.kill();

    driver.assertLoses(client -> client.client.delete("/out/old", false));
    driver.assertLoses(client -> client.rename("/out/old", "/trashed"));
    driver.assertLoses(client -> client.create("/out/old"));

    driver.assertHas("/out/old", 100);
  }

  @Test
  @SafetyRule("a move out of an outbox is a barrier")
  void hivesOutputIsInTheBucketOnceItIsMoved() throws IOException {
    Process hive = host("hive");
    hive.run(client -> client.makeDirectory("/out/.hive-staging_1"));
    for (String name : List.of("a", "b")) {
      hive.write("/out/.hive-staging_1/-ext-10000/" + name, 100);
    }
    for (String name : List.of("a", "b")) {
      hive.run(client -> client.rename("/out/.hive-staging_1/-ext-10000/" + name, "/out/" + name));
    }

    hive.kill();

    assertThat(job("").files()).containsOnly("/out/a", "/out/b");
  }

  @Test
  @SafetyRule("a loss stops its process's deletes")
  void aProcessThatLostChangesKeepsTheOldOutputAndLaterGoesOn() throws IOException {
    Process paused = deposedWithALoss();

    paused.assertLoses(client -> client.client.delete("/out", true));
    paused.assertLoses(client -> client.write("/out/old", 200));
    paused.assertHas("/out/old", 100);

    rest(61);
    paused.run(client -> client.client.delete("/out", true));
    paused.run(client -> client.makeDirectory(STAGING + "/0"));
    paused.run(CommitStyle.STAGING::run);
    paused.run(CommitStyle.MARKER::run);
  }

  @Test
  @SafetyRule("a loss outlives its blame for those who wrote before it")
  void aProcessThatLostChangesNeverEndsInSuccess() throws IOException {
    Process paused = deposedWithALoss();
    paused.assertLoses(client -> client.client.sync());

    rest(61);

    paused.assertLoses(client -> client.client.sync());
    paused.assertLoses(client -> client.client.close());
  }

  private Process deposedWithALoss() throws IOException {
    Process paused = host("");
    Process other = job("");
    paused.write("/out/old", 100);
    paused.sync();
    paused.write("/new/part", 100);
    paused.pause(90);
    other.files();
    rest(90);
    return paused;
  }

  @Test
  @SafetyRule("a loss follows renames")
  void aLossFollowsItsDirectory() throws IOException {
    Process task = host("");
    Process driver = job("");
    driver.write("/draft/first", 100);
    task.write("/draft/second", 100);
    task.kill();

    driver.run(client -> client.rename("/draft", "/out"));

    driver.assertLoses(CommitStyle.MARKER::run);
  }

  @ParameterizedTest
  @CsvSource({
    "true, first, second",
    "false, first, second",
    "true, '', ''",
    "false, '', ''",
    "true, nightly, nightly",
    "false, nightly, nightly"
  })
  @SafetyRule("a new run clears a dead one's staging")
  void anAppendsRerunDoesNotPickUpTheDeadRunsFiles(boolean hosted, String dead, String rerun)
      throws IOException {
    if (!hosted) {
      host("");
    }
    Process first = job(dead);
    first.run(client -> client.makeDirectory(STAGING + "/0"));
    first.write(STAGING + "/0/task/part", 100);
    first.sync();
    first.kill();
    double killedAt = seconds();

    Process second = job(rerun);
    second.run(client -> client.makeDirectory(STAGING + "/0"));

    assertThat(seconds() - killedAt).isLessThan(15);
    assertThat(second.files()).isEmpty();
    second.run(CommitStyle.STAGING::run);
    second.run(CommitStyle.MARKER::run);
  }

  @Test
  @SafetyRule("a live job keeps its staging")
  void aSecondJobLeavesTheStagingOfOneThatLivesOrHasHandedItOn() throws IOException {
    host("");
    Process first = job("");
    first.run(client -> client.makeDirectory(STAGING + "/0"));
    first.write(STAGING + "/0/task/part", 100);
    rest(60);

    Process second = job("");
    second.run(client -> client.makeDirectory(STAGING + "/0"));
    first.member.exit();
    rest(60);
    second.run(client -> client.makeDirectory(STAGING + "/0"));

    second.assertHas(STAGING + "/0/task/part", 100);
  }

  @ParameterizedTest
  @ValueSource(ints = {2000, 2100, 2200, 2300, 2400})
  void aRerunSucceedsAlthoughTheOneBeforeDiedWaitingToClearTheFirst(int millis) throws IOException {
    host("");
    Process first = job("");
    Process second = job("");
    Process third = job("");
    first.run(client -> client.makeDirectory(STAGING + "/0"));
    first.write(STAGING + "/0/old", 100);
    first.kill();
    world.scheduler.after(millis * Chance.MILLIS, second::kill);
    assertThatThrownBy(() -> second.run(client -> client.makeDirectory(STAGING + "/0")))
        .isInstanceOf(IOException.class);

    third.run(client -> client.makeDirectory(STAGING + "/0"));
    third.write(STAGING + "/0/new", 100);
    third.run(client -> client.rename(STAGING + "/0/new", STAGING.replace("_temporary", "new")));
    third.run(client -> client.client.delete(STAGING, true));

    assertThat(third.files()).containsOnly(STAGING.replace("_temporary", "new"));
  }

  @Test
  @SafetyRule("a new job is rid of earlier writers")
  void aRerunOutlivesAHostThatDiesJustAfterTheRunBeforeIt() throws IOException {
    Process host = host("");
    Process first = job("");
    Process second = job("");
    first.write("/out/earlier", 100);
    first.kill();
    second.run(client -> client.makeDirectory(STAGING + "/0"));
    second.write(STAGING + "/0/new", 100);

    host.kill();

    second.run(client -> client.rename(STAGING + "/0/new", "/out/new"));
    second.run(client -> client.client.delete(STAGING, true));
    assertThat(second.files()).containsOnly("/out/earlier", "/out/new");
  }

  @Test
  void aDeadDriversLastCallIsNoSignOfLifeHoweverLateItComes() throws IOException {
    host("");
    Process first = job("");
    Process second = job("");
    first.run(client -> client.makeDirectory(STAGING + "/0"));
    first.write(STAGING + "/0/task/part", 100);
    first.sync();
    // As if its last call had waited three seconds in the network.
    first.pause(3);
    world.scheduler.after(3300 * Chance.MILLIS, first::kill);

    second.run(client -> client.makeDirectory(STAGING + "/0"));

    assertThat(second.files()).isEmpty();
  }

  @Test
  @SafetyRule("a cleared run is fenced")
  void aDriverThatWasOnlyPausedNeitherCommitsNorHarmsTheNewRun() throws IOException {
    host("");
    Process first = job("first");
    Process itsTask = job("first");
    first.run(client -> client.makeDirectory(STAGING + "/0"));
    itsTask.write(STAGING + "/0/old", 100);
    first.pause(30);
    Process second = job("second");
    second.run(client -> client.makeDirectory(STAGING + "/0"));
    second.write(STAGING + "/0/new", 100);
    rest(30);

    itsTask.assertLoses(client -> client.write(STAGING + "/0/late", 100));
    first.assertLoses(client -> client.rename(STAGING + "/0/new", "/out/new"));
    first.assertLoses(CommitStyle.STAGING::run);
    first.assertLoses(CommitStyle.MARKER::run);

    assertThat(second.files()).containsOnly(STAGING + "/0/new");
    assertThat(second.losses()).isEmpty();
  }

  @Test
  void aLiveJobThatSharedAClearedStagingFails() throws IOException {
    host("");
    Process dead = job("dead");
    Process live = job("live");
    dead.run(client -> client.makeDirectory(STAGING + "/0"));
    live.run(client -> client.makeDirectory(STAGING + "/0"));
    live.write(STAGING + "/0/part", 100);
    dead.kill();

    job("rerun").run(client -> client.makeDirectory(STAGING + "/0"));

    live.assertLoses(CommitStyle.STAGING::run);
  }

  @Test
  void anotherJobsCommitExcusesNoLoss() throws IOException {
    Process task = host("ours");
    Process driver = job("ours");
    task.write("/out/part", 100);
    task.kill();
    Process other = job("theirs");

    other.run(client -> client.makeDirectory(STAGING + "/0"));
    other.run(CommitStyle.STAGING::run);

    driver.assertLoses(CommitStyle.MARKER::run);
  }

  @Test
  void aServersRerunPassesThoughAnotherOfItsProcessesMakesTheMarker() throws IOException {
    Process lost = host("server");
    Process stager = job("server");
    Process marker = job("server");
    stager.run(client -> client.makeDirectory(STAGING + "/0"));
    marker.write("/elsewhere", 100);
    marker.sync();
    lost.write(STAGING + "/0/part", 100);
    lost.kill();
    stager.assertLoses(CommitStyle.STAGING::run);
    marker.assertLoses(CommitStyle.MARKER::run);

    stager.run(client -> client.makeDirectory(STAGING + "/0"));
    stager.run(CommitStyle.STAGING::run);
    marker.run(CommitStyle.MARKER::run);

    marker.assertHas("/out/_SUCCESS", 0);
  }

  @Test
  void aServerMarksNewDirectoriesBeneathAStrangersLoss() throws IOException {
    Process stranger = host("");
    Process server = job("server");
    server.write("/data/old/part", 100);
    stranger.write("/data/note", 100);
    stranger.kill();

    server.write("/data/new/part", 100);
    server.write("/data/new/_SUCCESS", 0);

    server.assertLoses(client -> client.write("/data/old/_SUCCESS", 0));
  }

  @Test
  void aLauncherVouchesForTasksOfAnotherName() throws IOException {
    Process task = host("copy");
    Process launcher = job("launcher");
    task.write("/out/part", 100);
    task.kill();

    launcher.assertLoses(client -> client.client.commit("/out"));
  }

  @Test
  void aScopeShrinksToWhereItsWriterStillWrites() throws IOException {
    Process host = host("");
    for (int i = 0; i < 10; i++) {
      host.write("/table" + i + "/part", 10);
    }
    for (int i = 0; i < 150; i++) {
      host.write("/last/part" + i, 10);
      rest(1);
    }
    host.kill();

    assertThat(job("").losses()).map(LossText::where).containsExactly(List.of("/last"));
  }

  @Test
  void heldSpaceComesBackByItselfThoughCrashesGoOn() throws IOException {
    cluster.set("loss.hold", "10m");
    cluster.set("gc.grace", "0s");
    cluster.set("gc.interval", "1m");
    Process host = host("");
    host.write("/d/old", 100);
    host.sync();
    String blob = cluster.bucket.objects.under("blobs/").firstKey();
    host.run(client -> client.client.delete("/d/old", false));
    host.sync();

    for (int minutes = 0; minutes < 16; minutes += 4) {
      host.run(client -> client.makeDirectory("/crash/" + puts.size()));
      host.kill();
      host = host("");
      host.get(client -> client.collect(Collect.newBuilder()));
      assertThat(cluster.bucket.objects.under(blob)).hasSize(minutes < 10 ? 1 : 0);
      rest(4 * 60);
    }

    rest(10 * 60);
    assertThat(host.losses()).isEmpty();
  }
}
