package io.packfs.simulation;

import static io.packfs.simulation.Chance.MILLIS;
import static io.packfs.simulation.Chance.SECONDS;

import io.packfs.simulation.Scheduler.Strand;
import io.packfs.simulation.SimBucket.Mishap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Brings the faults. Each run has only some kinds, so that no kind hides another's bugs. */
final class Nemesis {
  private enum Fault {
    EXIT,
    KILL,
    PAUSE,
    SUSPEND,
    CLOCK_JUMP,
    POWER_LOSS,
    LOST_MACHINE,
    CUT_FROM_PEERS,
    CUT_FROM_ONE_PEER,
    CUT_FROM_STORE,
    CUT_FROM_ALL,
    FULL_DISK,
    BAD_NETWORK,
    BAD_STORE,
    NO_UPLOADS,
    DAMAGED_SPOOL,
    DAMAGED_LOG,
    DAMAGED_TABLE,
    DELETED_SLOT,
    COPIED_SLOT,
    COPIED_BUCKET,
    FULL_HEAP,
    THREAD_DEATH
  }

  private final World world;
  private final Chance chance;
  private final Cluster cluster;
  private final History history;
  private final SlotDamage damage;
  private final Copies copies;
  private final List<Fault> kinds = new ArrayList<>();
  private boolean singleFault;
  private boolean stopped;
  private long calmAtNanos;

  Nemesis(World world, Cluster cluster) {
    this.world = world;
    this.chance = world.chance;
    this.cluster = cluster;
    this.history = cluster.history;
    this.damage = new SlotDamage(world, history);
    this.copies = new Copies(world, cluster);
    int oneIn = chance.pick(List.of(2, 4, 9));
    for (Fault fault : Fault.values()) {
      if (chance.oneIn(oneIn)) {
        kinds.add(fault);
      }
    }
  }

  void start() {
    if (!kinds.isEmpty()) {
      scheduleNext(3 + chance.below(10), chance.spread(2 * SECONDS, 30 * SECONDS));
    }
  }

  /** Brings a single fault, of a kind that mirrors must hide. */
  void strikeOneMachine() {
    kinds.clear();
    kinds.addAll(Collections.nCopies(4, Fault.LOST_MACHINE));
    kinds.addAll(
        List.of(
            Fault.KILL, Fault.POWER_LOSS, Fault.PAUSE, Fault.CUT_FROM_ALL, Fault.DAMAGED_SPOOL));
    singleFault = true;
    scheduleNext(1, chance.spread(2 * SECONDS, 30 * SECONDS));
  }

  /** Half of the faults wait for a process to be in the middle of something. */
  private void scheduleNext(int left, long gapNanos) {
    if (left == 0) {
      return;
    }
    world.scheduler.after(
        chance.spread(gapNanos / 50, gapNanos),
        () -> {
          if (chance.oneIn(2)) {
            ambush();
          } else if (!cluster.members.isEmpty()) {
            strike(victim());
          }
          scheduleNext(left - 1, gapNanos);
        });
  }

  /** Mostly a process that holds acknowledged data. */
  private Member victim() {
    Predicate<Member> wanted =
        chance.pick(
            List.of(
                member -> history.hosts(member.process),
                member -> member.part == Member.Part.WORKER,
                member -> false));
    return cluster.members.stream().filter(wanted).findFirst().orElse(chance.pick(cluster.members));
  }

  private void ambush() {
    if (chance.oneIn(3)) {
      String thread = chance.pick(List.of("packfs-search", "packfs-journal"));
      cluster.bucket.beforeJournalWrite =
          process -> {
            if (world.scheduler.current().name.equals(thread)) {
              cluster.bucket.beforeJournalWrite = other -> {};
              strikeNow(process);
            }
          };
    } else {
      world.atPreemption =
          process -> {
            if (chance.oneIn(world.scheduler.current().name.equals("packfs-watch") ? 50 : 4)) {
              world.atPreemption = other -> {};
              strikeNow(process);
            }
          };
    }
  }

  private void strikeNow(SimProcess process) {
    cluster.members.stream()
        .filter(member -> member.process == process)
        .findFirst()
        .ifPresent(this::strike);
    world.scheduler.preempt();
  }

  private void strike(Member victim) {
    if (stopped || !world.director.isAlive()) {
      return;
    }
    Fault fault = chance.pick(kinds);
    SimMachine machine = victim.process.machine;
    long nanos = chance.oneIn(3) ? chance.spread(10 * MILLIS, 20 * SECONDS) : longNanos();
    world.count(victim, "fault: " + fault, nanos / MILLIS + " ms");
    history.faulted = true;
    history.losses.mirrors.struck(singleFault ? machine : null);
    calmAtNanos = Math.max(calmAtNanos, world.scheduler.nowNanos() + nanos);
    switch (fault) {
      case PAUSE, SUSPEND, FULL_DISK, FULL_HEAP, THREAD_DEATH ->
          history.losses.trouble(machine, nanos);
      case CUT_FROM_PEERS,
          CUT_FROM_ONE_PEER,
          CUT_FROM_STORE,
          CUT_FROM_ALL,
          BAD_NETWORK,
          BAD_STORE,
          NO_UPLOADS ->
          history.losses.trouble(null, nanos);
      default -> {}
    }
    switch (fault) {
      case EXIT -> world.spawn("exit", () -> cluster.exit(victim));
      case KILL -> victim.process.kill();
      case PAUSE, SUSPEND -> victim.process.pause(nanos, fault == Fault.SUSPEND);
      // A lease needs one clock that tells the truth, and a suspension stops the other.
      case CLOCK_JUMP ->
          machine.wallSkewMillis +=
              nanos / MILLIS * (kinds.contains(Fault.SUSPEND) || chance.oneIn(2) ? 100 : -100);
      case POWER_LOSS, LOST_MACHINE -> destroy(machine, fault == Fault.LOST_MACHINE);
      case CUT_FROM_PEERS -> hold(nanos, on -> machine.cutFromPeers = on);
      case CUT_FROM_ONE_PEER -> {
        SimMachine peer = chance.pick(cluster.machines);
        hold(nanos, on -> machine.cutFrom = on ? peer : null);
      }
      case CUT_FROM_STORE -> hold(nanos, on -> machine.cutFromStore = on);
      case CUT_FROM_ALL ->
          hold(
              nanos,
              on -> {
                machine.cutFromPeers = on;
                machine.cutFromStore = on;
              });
      case FULL_DISK -> hold(nanos, on -> machine.diskIsFull = on);
      case BAD_NETWORK -> hold(nanos, on -> cluster.network.mishapOneIn = on ? oneIn() + 2 : 0);
      case BAD_STORE -> spoilStore(nanos, chance.pick(List.of(Mishap.values())));
      case NO_UPLOADS -> spoilStore(nanos, Mishap.BLOBS_REFUSED);
      case DAMAGED_SPOOL -> damage.toSpool(victim.process);
      case DAMAGED_LOG -> damage.toLog(victim.process);
      case DAMAGED_TABLE -> damage.toTable(victim.process);
      case DELETED_SLOT -> damage.deleteSlot(victim.process);
      case COPIED_SLOT -> copies.ofStateDirectory(machine);
      case COPIED_BUCKET -> copies.ofBucket(machine);
      case FULL_HEAP -> hold(nanos, on -> victim.process.heapFailsOneIn = on ? 20 * oneIn() : 0);
      case THREAD_DEATH -> doomAThread(victim.process);
    }
    history.clocksLied |= fault == Fault.SUSPEND;
    history.clocksJumped |= fault == Fault.CLOCK_JUMP;
  }

  private void doomAThread(SimProcess process) {
    List<Strand> own =
        process.strands.stream().filter(strand -> strand.name.startsWith("packfs-")).toList();
    if (!own.isEmpty()) {
      process.doomed = chance.pick(own);
    }
  }

  /** Long enough to outlast a lease and a contender's patience, or just not. */
  private long longNanos() {
    return chance.spread(15 * SECONDS, 80 * SECONDS);
  }

  private int oneIn() {
    return chance.pick(List.of(1, 2, 4, 10));
  }

  private void spoilStore(long nanos, Mishap mishap) {
    world.count("store", "store: " + mishap, "");
    history.bitsFlipped |= mishap == Mishap.FLIPPED;
    hold(nanos, on -> cluster.bucket.weather.compute(mishap, (key, old) -> on ? oneIn() : null));
  }

  void destroy(SimMachine machine, boolean wholly) {
    history.faulted = true;
    history.diskDestroyed = true;
    cluster.killAllOn(machine);
    if (wholly) {
      machine.replace();
    } else {
      machine.losePower(chance);
    }
  }

  private void hold(long nanos, Consumer<Boolean> condition) {
    condition.accept(true);
    world.scheduler.after(nanos, () -> condition.accept(false));
  }

  /** Brings no more faults, and returns once those under way are over. */
  void stop() {
    stopped = true;
    world.sleep(calmAtNanos + 1 - world.scheduler.nowNanos());
    copies.awaitEnd();
    world.processes.forEach(process -> process.doomed = null);
  }
}
