package io.packfs.simulation;

import static io.packfs.simulation.Chance.MILLIS;
import static io.packfs.simulation.Chance.SECONDS;

import io.packfs.config.Settings;
import io.packfs.node.SimulatedRoles;
import io.packfs.simulation.Member.Part;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The machines and their processes. A process that ends is started again, until told otherwise. */
final class Cluster {
  static final int SPOOL_BYTES = 1 << 20;

  final SimBucket bucket;
  final SimNetwork network;
  final History history;
  final List<SimMachine> machines = new ArrayList<>();
  final List<Member> members = new ArrayList<>();
  final long intervalNanos;

  /** 0 if erasure has no deadline. */
  final long eraseNanos;

  long graceNanos;
  boolean restarts = true;

  private final World world;
  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, Settings> settings = new HashMap<>();
  private final List<String> applications;

  Cluster(World world) {
    this.world = world;
    Chance chance = world.chance;
    int maxLagSeconds = chance.pick(List.of(12, 20, 60));
    applications =
        chance.pick(List.of(List.of(""), List.of("a"), List.of("a", "b"), List.of("", "a", "b")));
    bucket = new SimBucket(world);
    network = new SimNetwork(world);
    history = new History(world, maxLagSeconds * SECONDS);
    set("store", "file:///simulated");
    set("state.dir", "/state");
    set("flush.interval", chance.pick(List.of("200ms", "2s", "5s")));
    set("max.lag", maxLagSeconds + "s");
    set("timeout", chance.pick(List.of("40s", "100s")));
    set("blob.size", chance.pick(List.of("64k", "1g")));
    set("large.file.size", "64k");
    set("spool.size", Integer.toString(SPOOL_BYTES));
    set("packing.threads", chance.pick(List.of("1", "4")));
    int intervalSeconds = chance.pick(List.of(2, 8, 30, 3600));
    int graceSeconds = chance.pick(List.of(0, 0, 0, 3, 20, 180));
    intervalNanos = intervalSeconds * SECONDS;
    graceNanos = graceSeconds * SECONDS;
    set("gc.interval", intervalSeconds + "s");
    set("gc.grace", graceSeconds + "s");
    set("gc.rate", chance.pick(List.of("256k", "32m", "32m")));
    set("tiering", chance.pick(List.of("true", "false")));
    eraseNanos = chance.oneIn(3) ? graceNanos + (3 + chance.below(2)) * intervalNanos : 0;
    if (eraseNanos > 0) {
      set("gc.erase.within", eraseNanos / SECONDS + "s");
    }
  }

  /** Whether a run can afford to wait for collections in the background. */
  boolean collectsSoon() {
    return intervalNanos + graceNanos <= 50 * SECONDS;
  }

  /** For the collections that processes started from now on ask for. */
  void dropGrace() {
    graceNanos = 0;
    set("gc.grace", "0s");
  }

  /** In place of the settings that the seed has picked. */
  Cluster withDefaults() {
    properties.keySet().retainAll(List.of("fs.pack.store", "fs.pack.state.dir"));
    return this;
  }

  /** For the processes that start from now on. */
  void set(String key, String value) {
    properties.put("fs.pack." + key, value);
    settings.clear();
  }

  /**
   * One job, and up to four more processes of any part, on up to three machines. If it is to be
   * mirrored, there are two or three, and each has a daemon as well.
   */
  void populate(boolean mirrored) {
    Chance chance = world.chance;
    set("copies", chance.pick(List.of(mirrored ? "2" : "1", "2", "3")));
    for (int count = mirrored ? 2 + chance.below(2) : 1 + chance.below(3); count > 0; count--) {
      SimMachine machine = addMachine();
      if (mirrored) {
        keepRunning(machine, chance.pick(List.of(Part.MASTER, Part.WORKER)));
      }
    }
    keepRunning(machines.get(0), Part.JOB);
    List<Part> parts =
        List.of(
            Part.JOB,
            Part.JOB,
            Part.STRICT_JOB,
            Part.TASK,
            Part.CLIENT,
            Part.MASTER,
            Part.WORKER,
            Part.WORKER);
    for (int count = chance.below(mirrored ? 3 : 5); count > 0; count--) {
      keepRunning(chance.pick(machines), chance.pick(parts));
    }
  }

  SimMachine addMachine() {
    machines.add(new SimMachine("m" + machines.size()));
    return machines.get(machines.size() - 1);
  }

  void keepRunning(SimMachine machine, Part part) {
    Runnable again =
        () -> {
          if (world.scheduler.nowNanos() > 1200 * SECONDS) {
            // A recovery can outlast the shortest timeout, and each job that gives up restarts it.
            set("timeout", "5m");
          }
          if (restarts && world.director.isAlive()) {
            keepRunning(machine, part);
          }
        };
    start(machine, part)
        .process
        .onDeath(
            () -> world.scheduler.after(world.chance.spread(20 * MILLIS, 45 * SECONDS), again));
  }

  Member start(SimMachine machine, Part part) {
    return start(machine, part, world.chance.pick(applications));
  }

  Member start(SimMachine machine, Part part, String application) {
    String name = machine + "." + part.name().toLowerCase(Locale.ROOT) + world.processes.size();
    SimProcess process = new SimProcess(world, machine, name);
    Member member = new Member(world, process, part, application);
    history.losses.started(member);
    process.spoolBytes =
        properties.containsKey("fs.pack.spool.size") ? SPOOL_BYTES : Long.MAX_VALUE;
    members.add(member);
    process.onDeath(() -> members.remove(member));
    world.note(member, "starts", "");
    member.start(
        new SimulatedRoles(
            settings.computeIfAbsent(
                part + application,
                key ->
                    settingsOf(
                        part,
                        application.isEmpty()
                            ? Map.of()
                            : Map.of("fs.pack.application", application))),
            bucket.connect(process),
            process,
            network.attach(process)),
        failure -> history.failed(member, "serve", failure));
    return member;
  }

  /** Starts a job of another bucket. It shares the machines' state directories and network. */
  Member startOn(SimBucket other, SimMachine machine) {
    SimProcess process =
        new SimProcess(world, machine, machine + ".other" + world.processes.size());
    Member member = new Member(world, process, Part.JOB, "");
    String store = "file:///other" + world.processes.size();
    member.start(
        new SimulatedRoles(
            settingsOf(Part.JOB, Map.of("fs.pack.store", store, "fs.pack.gc.grace", "0s")),
            other.connect(process),
            process,
            network.attach(process)),
        failure -> world.note(member, "cannot start:", failure.getMessage()));
    return member;
  }

  private Settings settingsOf(Part part, Map<String, String> overrides) {
    Map<String, String> own = new HashMap<>(properties);
    own.putAll(overrides);
    own.put("fs.pack.web.port", "-1");
    own.put("fs.pack.compression", world.chance.pick(List.of("none", "zstd")));
    switch (part) {
      case STRICT_JOB -> own.put("fs.pack.durability", "strict");
      case CLIENT -> own.put("fs.pack.host", "never");
      case READER -> own.put("fs.pack.read.only", "true");
      default -> {}
    }
    try {
      return Settings.of("simulated", own);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<Member> callable() {
    return members.stream().filter(Member::takesCalls).toList();
  }

  /** An exit that succeeds is a barrier for what the process wrote. */
  void exit(Member member) {
    long startNanos = world.scheduler.nowNanos();
    try {
      member.exit();
      world.count(member, "orderly exit", "");
      history.promiseOwn(member, startNanos);
    } catch (IOException e) {
      history.failed(member, "exit", e);
    }
  }

  void killAllOn(SimMachine machine) {
    for (SimProcess process : List.copyOf(world.processes)) {
      if (process.machine == machine) {
        process.kill();
      }
    }
  }
}
