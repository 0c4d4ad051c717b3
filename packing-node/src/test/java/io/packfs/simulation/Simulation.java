package io.packfs.simulation;

import com.google.protobuf.ByteString;
import io.packfs.simulation.Member.Part;
import io.packfs.simulation.Scheduler.Strand;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One seed's run: calls under faults, then calm, then an audit. */
final class Simulation {
  /** How a run ended. Equal digests mean that two runs had the same events at the same times. */
  record Result(Throwable failure, long digest, long nanos, Map<String, Integer> counts) {}

  private final World world;
  private final Cluster cluster;
  private final Nemesis nemesis;
  private final Audit audit;
  private final LeakAudit leaks;
  private final List<JobRunner> jobs = new ArrayList<>();

  private Simulation(World world) {
    this.world = world;
    cluster = new Cluster(world);
    DeletionWatch deletions = new DeletionWatch(world, cluster);
    cluster.bucket.onPut = new JournalWatch(world, cluster, deletions)::landed;
    cluster.bucket.onDelete = deletions::deleted;
    nemesis = new Nemesis(world, cluster);
    audit = new Audit(world, cluster, jobs);
    leaks = new LeakAudit(world, cluster, audit, deletions);
  }

  /** With a null {@code log}, nothing is printed. */
  static Result run(long seed, Consumer<String> log) {
    World world = new World(seed, log);
    world.spawn("main", new Simulation(world)::direct);
    world.scheduler.run();
    return new Result(world.failure(), world.digest(), world.scheduler.nowNanos(), world.counts);
  }

  private void direct() {
    boolean mirrored = world.chance.oneIn(3);
    cluster.populate(mirrored);
    boolean oneFault = mirrored && world.chance.oneIn(2);
    if (oneFault) {
      world.sleep(MirrorWatch.SETTLING_NANOS);
      nemesis.strikeOneMachine();
    } else {
      nemesis.start();
    }
    List<Strand> actors = new ArrayList<>();
    for (int count = 1 + world.chance.below(3); count > 0; count--) {
      actors.add(world.spawn("actor", new Actor(world, cluster)::run));
    }
    for (int count = world.chance.below(3); count > 0; count--) {
      jobs.add(new JobRunner(world, cluster));
      actors.add(world.spawn("jobs", jobs.get(jobs.size() - 1)::run));
    }
    List<Strand> operators = new ArrayList<>();
    for (int count = world.chance.below(3); count > 0; count--) {
      Operator operator = new Operator(world, cluster);
      operators.add(
          world.spawn(
              "operator",
              () -> operator.runWhile(() -> actors.stream().anyMatch(actor -> !actor.ended))));
    }
    actors.forEach(world::join);
    operators.forEach(world::join);
    cluster.restarts = false;
    endProcesses();
    try {
      Map<String, ByteString> files = audit.checkEverything(audit.visitEveryMachine());
      loseEveryMachine();
      leaks.check(audit.checkBucketAlone(files, world.chance.oneIn(3) ? Part.JOB : Part.READER));
      if (world.chance.oneIn(3)) {
        loseEveryMachine();
        new ChangedBucket(world, cluster, audit).run();
      }
    } catch (IOException e) {
      throw new AssertionError("No progress: a call fails after the faults have stopped", e);
    }
    world.end();
  }

  private void endProcesses() {
    int ending = world.chance.below(4);
    if (ending == 0) {
      loseEveryMachine();
    }
    nemesis.stop();
    if (ending > 1) {
      audit.checkSurvivorsWork();
    }
    List<Strand> exits = new ArrayList<>();
    cluster.history.faulted = true;
    for (Member member : List.copyOf(cluster.members)) {
      if (ending == 1) {
        member.process.kill();
      } else {
        exits.add(world.spawn("exit", () -> cluster.exit(member)));
      }
    }
    exits.forEach(world::join);
    world.sleep(100 * Chance.SECONDS); // Requests that are under way land.
    world.note("", "audit", "");
  }

  private void loseEveryMachine() {
    world.note("", "every machine is lost", "");
    cluster.machines.forEach(machine -> nemesis.destroy(machine, true));
  }
}
