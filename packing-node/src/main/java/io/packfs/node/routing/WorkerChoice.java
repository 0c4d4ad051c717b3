package io.packfs.node.routing;

import io.packfs.env.Environment;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.WorkerInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Which of the master's workers a process writes to, and where the others are. */
final class WorkerChoice {
  private static final Duration FRESH = Duration.ofSeconds(2);
  private static final Duration AVOID = Duration.ofSeconds(30);

  private final Task<List<WorkerInfo>> master;
  private final Environment env;
  private final Comparator<WorkerInfo> bestFirst;
  private final Map<Long, Long> avoidedUntilNanos = new ConcurrentHashMap<>();
  private volatile List<WorkerInfo> workers = List.of();
  private volatile long staleAtNanos;

  WorkerChoice(Task<List<WorkerInfo>> master, WorkerInfo here, long client, Environment env) {
    this.master = master;
    this.env = env;
    this.staleAtNanos = env.monotonicNanos();
    this.bestFirst =
        Comparator.<WorkerInfo, Boolean>comparing(
                worker -> avoidedUntilNanos.containsKey(worker.getId()))
            .thenComparing(worker -> !(worker.getDaemon() && shareMachine(worker, here)))
            .thenComparing(worker -> !shareMachine(worker, here))
            .thenComparing(worker -> !worker.getDaemon())
            // Spreads clients over equal workers, and keeps each with its own.
            .thenComparingLong(worker -> worker.getId() ^ client);
  }

  private static boolean shareMachine(WorkerInfo one, WorkerInfo other) {
    return (one.getLocation().isEmpty() || other.getLocation().isEmpty())
        ? one.getMachine().equals(other.getMachine())
        : one.getLocation().equals(other.getLocation());
  }

  WorkerInfo forWriting() throws IOException {
    return workers().stream()
        .filter(WorkerInfo::getTakesWrites)
        .min(bestFirst)
        .orElseThrow(this::noneTakesWrites);
  }

  /** Empty if the master has given up on that worker, or never knew it. */
  Optional<WorkerInfo> withId(long id) throws IOException {
    Optional<WorkerInfo> found = find(workers(), id);
    if (found.isEmpty() || found.get().getAddress().isEmpty()) {
      found = find(refresh(), id);
    }
    if (found.isPresent() && found.get().getAddress().isEmpty()) {
      throw Kind.UNREACHABLE.failure(
          "Worker %s has not yet found the master.", Long.toHexString(id));
    }
    return found;
  }

  void failed(WorkerInfo worker) {
    staleAtNanos = env.monotonicNanos();
    avoidedUntilNanos.put(worker.getId(), env.monotonicNanos() + AVOID.toNanos());
  }

  private List<WorkerInfo> workers() throws IOException {
    return env.monotonicNanos() - staleAtNanos < 0 ? workers : refresh();
  }

  private List<WorkerInfo> refresh() throws IOException {
    List<WorkerInfo> listed = master.run();
    long now = env.monotonicNanos();
    avoidedUntilNanos.values().removeIf(until -> now - until >= 0);
    workers = listed;
    staleAtNanos = now + FRESH.toNanos();
    return listed;
  }

  private static Optional<WorkerInfo> find(List<WorkerInfo> workers, long id) {
    return workers.stream().filter(worker -> worker.getId() == id).findAny();
  }

  private PackException noneTakesWrites() {
    staleAtNanos = env.monotonicNanos();
    return Kind.UNREACHABLE.failure("No worker takes writes.");
  }
}
