package io.packfs.master.gc;

import com.google.common.collect.Comparators;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.env.RetryLoop;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.master.namespace.Transaction;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one collection at a time: when one is due, and when somebody asks. */
public final class Collector {
  /** A collection that somebody asked for. */
  private static final class Asked {
    final Collect request;
    final Settings settings;
    volatile CollectReport report = CollectReport.newBuilder().setStep("waiting").build();
    @Nullable PackException failure;

    Asked(Collect request, Settings settings) {
      this.request = request;
      this.settings = settings;
    }

    boolean isOver() {
      return report.getDone() || failure != null;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Collector.class);

  private static final Duration LOOK_EVERY = Duration.ofMinutes(1);

  private static final Duration LONGEST_SHARE = Duration.ofSeconds(5);
  private static final Duration HOLD = Duration.ofSeconds(1);
  private static final int REMEMBERED = 16;

  final VolumeContext volume;
  final Ledger ledger;
  final SnapshotMaker snapshots;
  final Path scratch;
  final Environment.Work reclaimAll;
  private final Duration interval;
  private final long startedNanos;
  private final Monitor monitor;
  private final Map<Long, Asked> asked = new LinkedHashMap<>();
  private boolean catchingUp;

  public Collector(
      VolumeContext volume,
      Ledger ledger,
      SnapshotMaker maker,
      Environment.Work reclaimAll,
      Path scratch) {
    this.reclaimAll = reclaimAll;
    this.volume = volume;
    this.ledger = ledger;
    this.snapshots = maker;
    this.scratch = scratch;
    this.startedNanos = volume.env.monotonicNanos();
    this.interval = volume.settings.get(Keys.GC_INTERVAL);
    this.monitor = new Monitor(volume.env);
  }

  /** Queues the collection unless it is known, and waits a moment for its end. */
  public CollectReport ask(Collect request) throws IOException {
    Asked fresh = new Asked(request, volume.settings.forCollection(request.getSettingsMap()));
    CollectReport report;
    try (Monitor.Held held = monitor.enter()) {
      Asked run = asked.getOrDefault(request.getRun(), fresh);
      if (run.equals(fresh)) {
        makeRoom();
        asked.put(request.getRun(), run);
        monitor.signalAll();
      }
      monitor.await(HOLD, run::isOver);
      if (run.failure != null) {
        throw run.failure.again();
      }
      report = run.report;
    }
    if (!report.getDone()) {
      // If this master has stopped, the asker must go on at the next.
      ledger.lease.ping();
    }
    return report;
  }

  private void makeRoom() throws PackException {
    if (asked.size() >= REMEMBERED) {
      Asked oldest = asked.values().iterator().next();
      if (!oldest.isOver()) {
        throw new PackException(
            Kind.UNAVAILABLE, REMEMBERED + " collections are queued. Wait for them to end.");
      }
      asked.remove(oldest.request.getRun());
    }
  }

  /** Ends when its thread is interrupted, or the master stops. */
  public void run(boolean besideAJob) throws IOException {
    Duration look = interval.compareTo(LOOK_EVERY) < 0 ? interval : LOOK_EVERY;
    Duration rest = Duration.ZERO;
    while (true) {
      Optional<Asked> next;
      try (Monitor.Held held = monitor.enter()) {
        monitor.await(rest, () -> nextAsked().isPresent());
        next = nextAsked();
      }
      try {
        if (next.isPresent()) {
          collectAsAsked(next.get());
        } else if (ledger.get(Needs.NOTHING, this::isDue)) {
          collectInBackground(besideAJob);
        }
        rest = look;
      } catch (IOException e) {
        RetryLoop.rethrowIfFinal(e);
        LOG.warn("Cannot collect {}, and will try again: {}", volume.store, e.getMessage());
        rest = interval;
      }
    }
  }

  private boolean isDue(Transaction txn) throws IOException {
    return new CollectionSchedule(txn).isDue(volume.identity.getCreatedMillis(), volume.settings);
  }

  private Optional<Asked> nextAsked() {
    return monitor.get(() -> asked.values().stream().filter(run -> !run.isOver()).findFirst());
  }

  /**
   * Before a release. Where every host is brief, this is how collections get to end. It and the
   * collection's pace must together cost a job less than a tenth of its time.
   */
  public void awaitShare() throws IOException {
    Duration share =
        Comparators.min(
            Duration.ofNanos(volume.env.monotonicNanos() - startedNanos).dividedBy(50),
            LONGEST_SHARE);
    try (Monitor.Held held = monitor.enter()) {
      monitor.await(share, () -> !catchingUp);
    }
  }

  private void collectInBackground(boolean besideAJob) throws IOException {
    long rate = volume.settings.get(Keys.GC_RATE);
    // It hurries out of the way of a collection that somebody waits for.
    Pace pace = new Pace(volume.env, rate, besideAJob, () -> nextAsked().isPresent());
    monitor.update(() -> catchingUp = besideAJob);
    try {
      CollectReport report =
          collect(Collect.getDefaultInstance(), volume.settings, pace, news -> {});
      LOG.debug("Collected {}: {}", volume.store, report);
    } finally {
      monitor.update(() -> catchingUp = false);
    }
  }

  private void collectAsAsked(Asked run) throws IOException {
    PackException failure = null;
    try {
      Pace pace = new Pace(volume.env, 1, false, () -> true);
      run.report = collect(run.request, run.settings, pace, news -> run.report = news);
    } catch (IOException e) {
      RetryLoop.rethrowIfFinal(e);
      // One that calls for another peer would have the asker poll for this same failure.
      boolean keepsKind = e instanceof PackException && !((PackException) e).callsForAnotherPeer();
      Kind kind = keepsKind ? ((PackException) e).kind() : Kind.UNAVAILABLE;
      failure =
          kind.failure(
              e,
              "The collection stopped while %s, and lost nothing. %s",
              run.report.getStep(),
              e.getMessage());
    }
    try (Monitor.Held held = monitor.enter()) {
      run.failure = failure;
      monitor.signalAll();
    }
  }

  private CollectReport collect(
      Collect options, Settings settings, Pace pace, Consumer<CollectReport> news)
      throws IOException {
    Job job = new Job(this, settings, options, pace, news);
    try {
      new CollectionRun(job).run();
    } catch (PackException | RuntimeException | OutOfMemoryError e) {
      // The master must outlive a collection that cannot run, or each next one would end too.
      ledger.lease.checkRunning();
      ledger.lease.checkNotDeposed(e);
      if (e instanceof PackException && !PackException.is(e, Kind.CLOSED)) {
        throw e;
      }
      throw new PackException(
          Kind.UNAVAILABLE,
          e instanceof OutOfMemoryError ? e + ". Give the master a larger heap." : e.toString(),
          e);
    }
    return job.finalReport();
  }
}
