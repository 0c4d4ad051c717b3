package io.packfs.master;

import com.google.common.collect.Comparators;
import com.google.common.collect.EvictingQueue;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobNames;
import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.BlobAdopter;
import io.packfs.master.journal.Ledger;
import io.packfs.protocol.Heartbeat;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerList;
import io.packfs.protocol.WorkerLoad;
import io.packfs.protocol.WorkerStatus;
import io.packfs.state.AwaitedChunk;
import io.packfs.store.Traffic;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The volume's workers, as their heartbeats tell of them. */
final class Workers {
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(2);

  /** From here on a silent worker's chunks are asked of their writers and its mirrors. */
  private static final Duration DOUBT = Duration.ofSeconds(5);

  /** Stands for the worker of a replayed chunk, which only its writer is sure to have. */
  private static final long NOBODY = 0;

  private final Ledger ledger;
  private final BlobAdopter adopter;
  private final Resends resends;

  private final Map<Long, WorkerInfo> known = new ConcurrentHashMap<>();
  private final Map<Long, Heartbeat> lastBeats = new ConcurrentHashMap<>();

  /** The latest that fell silent with bytes. Guarded by the monitor. */
  private final Queue<WorkerInfo> lost = EvictingQueue.create(8);

  private final SilenceWatch silence;
  private final SilenceWatch doubt = new SilenceWatch(DOUBT);
  private final Duration patience;
  private final Duration hold;
  private final Monitor monitor;

  private volatile long ownWorker;
  private volatile Supplier<WorkerLoad> ownLoad = WorkerLoad::getDefaultInstance;

  /** The chunks that the last master still awaited. */
  private volatile List<AwaitedChunk> inherited = List.of();

  private Duration served = Duration.ZERO;

  /** What other workers' counts have grown by, so that the sum does not fall when one leaves. */
  private Traffic traffic = Traffic.getDefaultInstance();

  /** Starts at random, so that a worker sees a change when it meets a new master. */
  private long hurries;

  Workers(VolumeContext volume, Ledger ledger, BlobAdopter adopter, Resends resends) {
    this.ledger = ledger;
    this.adopter = adopter;
    this.resends = resends;

    this.patience = volume.settings.get(Keys.MAX_LAG).dividedBy(2);
    this.silence = new SilenceWatch(patience);
    this.hold = Comparators.min(patience.dividedBy(4), LONGEST_HOLD);
    this.monitor = new Monitor(volume.env);
    this.hurries = volume.env.randomLong();
  }

  /** Begins with this process's own worker, which lives exactly as long as the master. */
  void start(Master.OwnWorker own, long lastHostsWorker) throws IOException {
    ownLoad = own.load;
    ownWorker = own.info.getId();
    known.put(ownWorker, own.info);
    resends.giveUp(awaitedAt(ownWorker, Long.MAX_VALUE), "The spool is no longer whole");
    resends.giveUp(awaitedAt(NOBODY, Long.MAX_VALUE), "A writer has gone since its replay");
    resends.ask(awaitedAt(lastHostsWorker, Long.MAX_VALUE));
    inherited = adopter.awaited();
    inherited.forEach(chunk -> holdsChunks(chunk.getWorker()));
    ledger.barriers.onHurry(
        () -> {
          own.hurry.run();
          hurry();
        });
  }

  /** Makes the other processes' workers push at once. */
  void hurry() {
    monitor.update(() -> hurries++);
  }

  /** Watches a worker that the journal now depends on, even if it never sends a heartbeat. */
  void holdsChunks(long worker) {
    if (worker != ownWorker && worker != NOBODY && !known.containsKey(worker)) {
      silence.heard(worker);
      doubt.heard(worker);
      known.putIfAbsent(worker, WorkerInfo.newBuilder().setId(worker).build());
    }
  }

  Collection<Long> ids() {
    return known.keySet();
  }

  /** Those without an address have not been heard from yet. */
  WorkerList list() {
    return WorkerList.newBuilder().addAllWorkers(known.values()).build();
  }

  /** This process's own worker first, then the others as of their last heartbeats. */
  List<WorkerStatus> statuses() {
    List<WorkerStatus> statuses = new ArrayList<>();
    new TreeMap<>(known)
        .forEach(
            (id, info) -> {
              WorkerLoad load =
                  id == ownWorker
                      ? ownLoad.get()
                      : lastBeats.getOrDefault(id, Heartbeat.getDefaultInstance()).getLoad();
              statuses.add(
                  id == ownWorker ? 0 : statuses.size(),
                  WorkerStatus.newBuilder()
                      .setWorker(info)
                      .setLoad(load)
                      .setSilent(doubt.isWatched(id) && doubt.isSilent(id))
                      .build());
            });
    return statuses;
  }

  List<WorkerInfo> lost() {
    return monitor.get(() -> List.copyOf(lost));
  }

  /** This process's traffic, and that of other workers since each first reported here. */
  Traffic trafficWith(Traffic own) {
    return monitor.get(() -> add(traffic, own, 1));
  }

  private static Traffic add(Traffic base, Traffic term, int sign) {
    Traffic.Builder total = base.toBuilder();
    for (Map.Entry<String, Long> kind : term.getRequestsMap().entrySet()) {
      total.putRequests(
          kind.getKey(), base.getRequestsOrDefault(kind.getKey(), 0) + sign * kind.getValue());
    }
    return total.setFailedUploads(base.getFailedUploads() + sign * term.getFailedUploads()).build();
  }

  /** Returns the count of calls to push at once. */
  long heartbeat(Heartbeat beat) throws IOException {
    hear(beat);
    try (Monitor.Held held = monitor.enter()) {
      if (beat.hasWaitWhileHurries()) {
        monitor.await(hold, () -> hurries != beat.getWaitWhileHurries());
      }
      return hurries;
    }
  }

  private void hear(Heartbeat beat) throws IOException {
    long id = beat.getWorker().getId();
    // A worker must not stay with a master that has stopped, or that cannot renew its lease.
    ledger.lease.ping();
    silence.heard(id);
    doubt.heard(id);
    // Only one heartbeat says that the spool is empty, so that counts even if it comes late.
    if (!noteIfNewest(beat) && !beat.getEmptied()) {
      return;
    }
    if (beat.getStuck()) {
      giveUpOnChunks(id, Long.MAX_VALUE, "cannot reach the store");
    } else if (beat.getEmptied()) {
      giveUpOnWorker(id, "no longer has all of its spool");
    }
    if (beat.getLeaving()) {
      forget(id);
      silence.forget(id);
    }
  }

  private boolean noteIfNewest(Heartbeat beat) {
    long id = beat.getWorker().getId();
    try (Monitor.Held held = monitor.enter()) {
      Heartbeat last = lastBeats.get(id);
      if (last != null && last.getRun() == beat.getRun()) {
        if (last.getSequence() > beat.getSequence()) {
          return false;
        }
        traffic =
            add(add(traffic, beat.getLoad().getTraffic(), 1), last.getLoad().getTraffic(), -1);
      }
      lastBeats.put(id, beat);
      lost.removeIf(worker -> worker.getId() == id);
      known.put(id, beat.getWorker());
      return true;
    }
  }

  private void forget(long id) {
    doubt.forget(id);
    lastBeats.remove(id);
    known.remove(id);
  }

  void tick() throws IOException {
    for (long id : doubt.tick()) {
      List<AwaitedChunk> chunks = awaitedAt(id, Long.MAX_VALUE);
      resends.ask(chunks);
      if (chunks.isEmpty()) {
        forget(id); // So that readers stop trying it.
      }
    }
    for (long id : silence.tick()) {
      WorkerInfo worker = known.get(id);
      if (worker != null && !awaitedAt(id, Long.MAX_VALUE).isEmpty()) {
        monitor.update(() -> lost.add(worker));
      }
      // First, so that a chunk which arrives during the next step starts a new watch.
      forget(id);
      giveUpOnWorker(id, "is silent");
      silence.forgetIfSilent(id);
    }
    giveUpOnDamagedSpools();
    giveUpOnInheritedChunks();
  }

  /** A restarted worker says only once that its spool is empty, perhaps to the last master. */
  @SafetyRule("a chunk that its worker has passed is given up")
  private void giveUpOnInheritedChunks() throws IOException {
    served = served.plus(SilenceWatch.TICK);
    if (!inherited.isEmpty() && served.compareTo(patience) > 0) {
      inherited = adopter.stillAwaited(inherited);
      List<AwaitedChunk> passed = new ArrayList<>(inherited);
      passed.removeIf(chunk -> !holdsOnlyNewChunks(chunk.getWorker()));
      resends.giveUp(passed, "A worker no longer has all that it took before this master");
    }
  }

  private boolean holdsOnlyNewChunks(long worker) {
    Heartbeat last = lastBeats.getOrDefault(worker, Heartbeat.getDefaultInstance());
    return last.getWorker().getTakesWrites()
        && last.getLoad().getUnpushedMillis() < served.toMillis() / 2;
  }

  /** It may have died between a PUT and its report. */
  private void giveUpOnWorker(long id, String why) throws IOException {
    if (!awaitedAt(id, Long.MAX_VALUE).isEmpty()) {
      adopter.adoptStrays(BlobNames.prefixOf(id));
      giveUpOnChunks(id, Long.MAX_VALUE, why);
    }
  }

  private void giveUpOnChunks(long id, long beforePosition, String why) throws IOException {
    resends.giveUp(awaitedAt(id, beforePosition), "Worker " + Long.toHexString(id) + " " + why);
  }

  private List<AwaitedChunk> awaitedAt(long id, long beforePosition) {
    List<AwaitedChunk> chunks = new ArrayList<>(adopter.awaited());
    chunks.removeIf(chunk -> chunk.getWorker() != id || chunk.getSpoolPosition() >= beforePosition);
    return chunks;
  }

  /** At every tick, because the call that tells of a chunk may arrive after its loss. */
  @SafetyRule("damage: chunks that a spool lost are given up")
  private void giveUpOnDamagedSpools() throws IOException {
    for (WorkerStatus status : statuses()) {
      long lostBefore = status.getLoad().getLostBeforePosition();
      if (lostBefore != 0) {
        giveUpOnChunks(status.getWorker().getId(), lostBefore, "has a damaged spool");
      }
    }
  }
}
