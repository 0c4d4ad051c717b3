package io.packfs.master;

import io.packfs.api.SafetyRule;
import io.packfs.master.journal.BlobAdopter;
import io.packfs.protocol.Standing;
import io.packfs.state.AwaitedChunk;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The chunks that their worker may never push. Their writers or its mirrors still have the bytes,
 * and are asked to push them. A chunk is lost only once they have had that chance.
 */
final class Resends {
  private static final Logger LOG = LoggerFactory.getLogger(Resends.class);

  /** For a writer that pushes nothing, since the journal waits meanwhile. */
  private static final long PATIENCE_TICKS = Duration.ofSeconds(20).dividedBy(SilenceWatch.TICK);

  private static final int MOST_IN_AN_ANSWER = 10_000;

  /** What one writer is asked for. */
  private static final class Debt {
    /** True for those whose worker has been given up. */
    final Map<AwaitedChunk, Boolean> chunks = new LinkedHashMap<>();

    long idleTicks;
  }

  private final BlobAdopter adopter;
  private final Clients clients;
  private final Mirrors mirrors;
  private final Map<Long, Debt> debts = new LinkedHashMap<>();
  private final Set<Long> failedWorkers = new HashSet<>();

  Resends(BlobAdopter adopter, Clients clients, Mirrors mirrors) {
    this.mirrors = mirrors;
    this.adopter = adopter;
    this.clients = clients;
  }

  /** Their worker may yet push them itself. */
  synchronized void ask(List<AwaitedChunk> chunks) {
    chunks.forEach(chunk -> debtOf(chunk).chunks.putIfAbsent(chunk, false));
  }

  /** Their worker will not push them. */
  void giveUp(List<AwaitedChunk> chunks, String why) throws IOException {
    List<AwaitedChunk> hopeless = new ArrayList<>();
    for (AwaitedChunk chunk : chunks) {
      if (mayBeResent(chunk)) {
        synchronized (this) {
          debtOf(chunk).chunks.put(chunk, true);
        }
      } else {
        hopeless.add(chunk);
      }
    }
    lose(hopeless, why);
  }

  @SafetyRule("a writer may send a chunk again")
  private boolean mayBeResent(AwaitedChunk chunk) {
    return clients.isPresent(chunk.getClient()) || mirrors.mayHold(chunk.getWorker());
  }

  /** What a process should push: its own chunks, and those of the workers that it mirrors. */
  List<Standing.Wanted> wantedOf(long client, List<Long> heldWorkers) {
    List<AwaitedChunk> owed = owedBy(client);
    owed.addAll(missingAt(heldWorkers));
    return adopter.stillAwaited(owed).stream()
        .limit(MOST_IN_AN_ANSWER)
        .map(
            chunk ->
                Standing.Wanted.newBuilder()
                    .setWriteId(chunk.getWriteId())
                    .setFileOffset(chunk.getFileOffset())
                    .build())
        .collect(Collectors.toList());
  }

  @SafetyRule("a mirror pushes a lost worker's chunks")
  private synchronized List<AwaitedChunk> missingAt(List<Long> workers) {
    if (workers.stream().noneMatch(failedWorkers::contains)) {
      return List.of(); // Every daemon asks, each second.
    }
    return debts.values().stream()
        .flatMap(debt -> debt.chunks.keySet().stream())
        .filter(chunk -> workers.contains(chunk.getWorker()))
        .collect(Collectors.toList());
  }

  void tick() throws IOException {
    for (long client : debtors()) {
      List<AwaitedChunk> owed = owedBy(client);
      Set<AwaitedChunk> left = Set.copyOf(adopter.stillAwaited(owed));
      owed.removeIf(left::contains);
      lose(overdue(client, owed), "The writer of a lost worker's files does not push them");
    }
  }

  private synchronized List<AwaitedChunk> overdue(long client, List<AwaitedChunk> landed) {
    Debt debt = debts.computeIfAbsent(client, unused -> new Debt());
    landed.forEach(debt.chunks::remove);
    debt.idleTicks = landed.isEmpty() && debt.chunks.containsValue(true) ? debt.idleTicks + 1 : 0;
    if (debt.chunks.isEmpty()) {
      debts.remove(client);
    }
    if (debts.isEmpty()) {
      failedWorkers.clear();
    }
    return debt.idleTicks < PATIENCE_TICKS
        ? List.of()
        : debt.chunks.keySet().stream().filter(debt.chunks::get).collect(Collectors.toList());
  }

  private void lose(List<AwaitedChunk> chunks, String why) throws IOException {
    int lost = chunks.isEmpty() ? 0 : adopter.declareLost(chunks);
    if (lost > 0) {
      LOG.warn("{}. {} buffered pieces of files are lost, unless they are pushed yet.", why, lost);
    }
  }

  private Debt debtOf(AwaitedChunk chunk) {
    failedWorkers.add(chunk.getWorker());
    return debts.computeIfAbsent(chunk.getClient(), unused -> new Debt());
  }

  private synchronized List<Long> debtors() {
    return List.copyOf(debts.keySet());
  }

  private synchronized List<AwaitedChunk> owedBy(long client) {
    Debt debt = debts.get(client);
    return debt == null ? new ArrayList<>() : new ArrayList<>(debt.chunks.keySet());
  }
}
