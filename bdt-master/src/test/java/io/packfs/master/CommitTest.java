package io.packfs.master;

import static io.packfs.testkit.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.api.SafetyRule;
import io.packfs.client.PackOutput;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.testkit.CommitStyle;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The calls by which engines commit. */
class CommitTest extends MasterTestBase {
  private static final String PART = "/out/part-0";

  @ParameterizedTest
  @EnumSource
  void aCommitPutsTheOutputOfEveryProcessInTheBucket(CommitStyle style) throws IOException {
    var driver = volume.start("a");
    volume.startClient("task").write(PART, 100);

    style.run(driver);
    driver.crash();

    var next = volume.start("b");
    next.assertHas(PART, 100);
    if (style.published != null) {
      assertThat(next.client.status(style.published).getState()).isEqualTo(Inode.State.CLOSED);
    }
  }

  @Test
  void aPointerThatFollowsAManifestIsABarrierWhateverItsName() throws IOException {
    var driver = volume.start("a");
    volume.startClient("task").write(PART, 100);

    driver.write("/out/lists/of-files", 9);
    driver.write("/out/heads/draft", 9);
    driver.rename("/out/heads/draft", "/out/heads/7");
    driver.crash();

    assertThat(volume.start("b").files())
        .containsOnlyKeys(PART, "/out/lists/of-files", "/out/heads/7");
  }

  @Test
  void aLossFailsTheCheckpointsThatHadBegunAndNoLaterOne() throws IOException {
    var host = volume.start("a");
    var manager = volume.startClient("manager");
    manager.client.beginLog("/job/chk-1");
    manager.client.beginLog("/job/chk-2");
    host.write("/job/chk-1/state", 100);
    host.write("/job/chk-2/state", 100);
    host.crash();
    volume.start("b");

    for (String begun : List.of("/job/chk-1/_metadata", "/job/chk-2/_metadata")) {
      assertFails(Kind.DATA_LOST, () -> volume.run(() -> manager.write(begun, 9)));
    }
    manager.client.beginLog("/job/chk-3");
    manager.write("/job/chk-3/_metadata", 9);
  }

  @Test
  void stateThatIsSyncedAndStaysOpenOutlivesItsWriterOnceCommitted() throws IOException {
    var host = volume.start("a");
    PackOutput state = host.create("/job/taskowned/merged");
    state.write(new byte[100]);
    state.syncAtCommit();
    assertThat(host.store.puts("blobs/")).isEmpty();

    host.write("/job/chk-1/_metadata", 9);
    host.crash();

    assertThat(volume.start("b").read("/job/taskowned/merged")).hasSize(100);
  }

  @Test
  void aProgramThatRenamesEachOfItsFilesStaysPacked() throws IOException {
    var program = volume.start("a");

    for (int i = 0; i < 6; i++) {
      String path = "/out/day=" + i % 2 + "/" + i;
      program.write(path + ".tmp", 100);
      program.rename(path + ".tmp", path);
    }

    assertThat(program.store.puts("blobs/")).isEmpty();
  }

  @Test
  void theCallsOfTasksAndOfTheShellAreNoBarriers() throws IOException {
    var driver = volume.start("a");
    driver.makeDirectory("/out/_temporary/0");
    int before = driver.store.puts("blobs/").size();

    driver.makeDirectory("/out/_temporary/0");
    driver.write("/out/_temporary/0/_temporary/attempt/part", 10);
    driver.rename("/out/_temporary/0/_temporary/attempt", "/out/_temporary/0/task");
    driver.client.delete("/out/_temporary/0/_temporary", true);
    driver.write("/out/_temporary/0/_temporary/second/part", 10);
    driver.rename("/out/_temporary/0/_temporary/second/part", "/out/part");
    driver.write("/f._COPYING_", 10);
    driver.rename("/f._COPYING_", "/f");
    driver.write("/offsets/1.tmp", 10);
    driver.write("/my_SUCCESS", 0);

    assertThat(driver.store.puts("blobs/")).hasSize(before);
  }

  @ParameterizedTest
  @EnumSource
  void anUncleanTakeoverFailsTheCommitUntilItIsAccepted(CommitStyle style) throws IOException {
    var host = volume.start("a");
    var driver = volume.startClient("driver");
    host.write(style.output + "/part-0", 100);
    host.crash();
    volume.start("b");

    style.assertRefused(volume, driver);
    style.assertRefused(volume, driver);

    driver.client.losses(true);
    volume.run(() -> style.run(driver));
  }

  @Test
  void onlyAJobsFirstMoveIsABarrier() throws IOException {
    var driver = volume.start("a");
    driver.write("/out/_temporary/0/task/a", 10);
    driver.write("/out/_temporary/0/task/b", 10);
    driver.rename("/out/_temporary/0/task/a", "/out/a");
    int before = driver.store.puts("").size();

    driver.rename("/out/_temporary/0/task/b", "/out/b");

    assertThat(driver.store.puts("")).hasSize(before);
  }

  @Test
  @SafetyRule("a job begins with its staging")
  void aRestartedDriverCannotCommitWhatATakeoverCutShort() throws IOException {
    assertATakeoverFailsTheNextDriver(false);
  }

  @Test
  @SafetyRule("making staging is a barrier")
  void aStagingDirectoryThatATaskMadeOutlivesItsMaster() throws IOException {
    assertATakeoverFailsTheNextDriver(true);
  }

  private void assertATakeoverFailsTheNextDriver(boolean madeByATask) throws IOException {
    var first = volume.start("a");
    if (!madeByATask) {
      first.makeDirectory("/out/_temporary/0");
    }
    first.write("/out/_temporary/0/part-0", 100);
    first.crash();
    var second = volume.start("b");

    CommitStyle.STAGING.assertRefused(volume, second);
    CommitStyle.STAGING.assertRefused(volume, second);
    CommitStyle.MARKER.assertRefused(volume, second);
    second.write("/other/_SUCCESS", 0);

    second.client.delete("/out", true);
    CommitStyle.MARKER.run(second);
  }

  @Test
  void aLostFileIsNeverListedAsEmpty() throws IOException {
    var first = volume.start("a");
    first.create(PART);
    first.client.sync();
    first.crash();

    Inode listed = volume.start("b").files().get(PART);

    assertThat(listed.getState()).isEqualTo(Inode.State.LOST);
    assertThat(listed.getLength()).isPositive();
  }

  @Test
  void aPublishingRenameThatLosesTheRaceIsAnIoException() throws IOException {
    var driver = volume.start("a");
    CommitStyle.DELTA.run(driver);

    assertFails(Kind.ALREADY_EXISTS, () -> CommitStyle.DELTA.run(driver));
  }

  @Test
  void aPublishingRenameIsNotAppliedWhileTheStoreIsDown() throws IOException {
    var driver = volume.set("timeout", "10s").start("a");
    driver.store.failPuts("blobs/");

    assertFails(Kind.UNAVAILABLE, () -> volume.run(() -> CommitStyle.ICEBERG.run(driver)));

    driver.store.heal();
    assertThat(driver.files()).doesNotContainKey(CommitStyle.ICEBERG.published);
  }
}
