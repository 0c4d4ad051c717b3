package io.packfs.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.ArrayList;
import java.util.List;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(900)
class SimulationTest {
  @BeforeAll
  static void silenceTheWarningsOfFaults() {
    LogManager.getLoggerRepository().setThreshold(Level.OFF);
  }

  @AfterAll
  static void restoreTheLog() {
    LogManager.getLoggerRepository().setThreshold(Level.ALL);
  }

  @Test
  void aHundredAndFiftySeedsKeepEveryPromise() {
    Seeds seeds = Seeds.run(1, 150, 5);

    assertThat(seeds.failures).as("Replay with: tools/simulate SEED").isEmpty();
    assertThat(seeds.counts)
        .containsKeys(
            "unclean takeover",
            "restart in place",
            "entry ahead of its blob",
            "checkpoint",
            "lost file",
            "found file",
            "deleted: blobs",
            "deleted: journal",
            "collection that shared bytes",
            "checked snapshot",
            "put",
            "refused put",
            "checked read of an open stream",
            "emptied in the background",
            "erased in time")
        .as("Crashes")
        .containsKeys(
            "takeover that awaits replays",
            "answered challenge",
            "loss: TAKEOVER",
            "loss: WORKER",
            "job passed: STAGING",
            "job refused")
        .as("Mirrors")
        .containsKeys("takeover with a mirror", "mirrored machine struck")
        .as("Local state of another history")
        .containsKeys("copied state directory", "emptied a copy of the bucket")
        .as("A bucket that changed")
        .containsKeys(
            "bucket: EMPTIED",
            "bucket: REPLACED",
            "bucket: ROLLED_BACK",
            "bucket: NEWEST_ENTRIES_REMOVED",
            "refusal of a changed bucket")
        .as("Local damage")
        .containsKeys(
            "damaged: worker/spool", "damaged: master/log", "damaged: table", "damaged: whole slot")
        .as("A full heap, and a thread that dies")
        .containsKeys("failed allocation", "thread that threw an Error");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
  void aSeedReplaysExactly(long seed) {
    List<String> first = new ArrayList<>();
    List<String> second = new ArrayList<>();

    long digest = Simulation.run(seed, first::add).digest();

    assertThat(Simulation.run(seed, second::add).digest()).isEqualTo(digest);
    assertThat(second).isEqualTo(first).hasSizeGreaterThan(20);
  }

  @Test
  void whatATimerThrowsFailsTheRunWhicheverThreadFiresIt() {
    World world = new World(1, null);
    Error thrown = new StackOverflowError();
    world.scheduler.after(
        1,
        () -> {
          throw thrown;
        });
    world.spawn("bystander", () -> catchThrowable(() -> world.sleep(2)));

    world.scheduler.run();

    assertThat(world.failure()).isSameAs(thrown);
  }
}
