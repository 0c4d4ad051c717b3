package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.config.Keys;
import io.packfs.env.BackgroundTask;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.env.RetryLoop;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeStore;
import io.packfs.master.namespace.Extents;
import io.packfs.table.Row;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes the backlog to the journal: about once a flush interval, when a barrier or a new writer
 * waits, and when the lease calls for it. One thread calls {@link #run}.
 */
public final class JournalWriter {
  private final Ledger ledger;
  private final Journal journal;
  private final VolumeStore store;
  private final Environment env;
  private final long flushNanos;

  // Guarded by the ledger's lock.
  private @Nullable Checkpoint toName;
  private boolean namingWanted;
  private boolean releaseWanted;
  private long successor;
  private boolean released;

  // Only for the thread that writes.
  private long confirmedNumber;
  private long confirmedNanos;
  private long briskUntilNanos;

  public JournalWriter(Ledger ledger, Journal journal, VolumeContext volume) {
    this.ledger = ledger;
    this.journal = journal;
    this.store = volume.store;
    this.env = volume.env;
    this.briskUntilNanos = env.monotonicNanos();
    this.flushNanos = volume.settings.get(Keys.FLUSH_INTERVAL).toNanos();
  }

  /** Returns after the release, and throws once the ledger has stopped. */
  public void run() throws IOException {
    JournalEntry.Kind written;
    do {
      confirmAheadOfBarrier();
      written = writeNextEntry();
    } while (written != JournalEntry.Kind.RELEASE);
  }

  /** Looks at the journal while a barrier's blob is uploaded, so that the look costs it no time. */
  private void confirmAheadOfBarrier() throws IOException {
    try (Monitor.Held held = ledger.monitor.enter()) {
      while (!ledger.barriers.rounds.underWay) {
        if (isDue()) {
          return;
        }
        ledger.monitor.awaitSignal(untilNextTimer());
      }
    }
    if (!isBrisk() && !retries().insist(this::journalIsOwn)) {
      throw deposed();
    }
  }

  private JournalEntry.Kind writeNextEntry() throws IOException {
    JournalEntry.Builder entry;
    Checkpoint checkpoint;
    try (Monitor.Held held = ledger.monitor.enter()) {
      while (!isDue()) {
        ledger.monitor.awaitSignal(untilNextTimer());
      }
      ledger.backlog.journaling = ledger.backlog.cut;
      checkpoint = toName == null ? ledger.journaled.checkpoint() : toName;
      entry = nextEntry(checkpoint);
      ledger.pushers.describe(entry);
      ledger.mirrored.describe(entry);
      Optional.ofNullable(ledger.backlog.carried).ifPresent(entry::setCarried);
      ledger.lease.beginEntry();
    }
    for (Row row :
        ledger.backlog.overlay.between(ledger.backlog.journaled, entry.getLastChange())) {
      entry.addRows(
          StoredRows.encode(Extents.placed(row, ledger.backlog.awaited::placedForJournal)));
    }
    write(entry.build(), checkpoint);
    ledger.backlog.overlay.shed(entry.getLastChange());
    return entry.getKind();
  }

  /** Has the next entry name this checkpoint. */
  void name(Checkpoint checkpoint) {
    ledger.monitor.update(() -> toName = checkpoint);
  }

  /** Returns once an entry names the latest checkpoint. */
  void awaitNaming() throws IOException {
    try (Monitor.Held held = ledger.monitor.enter()) {
      namingWanted = true;
      ledger.monitor.signalAll();
      try {
        ledger.lease.await(
            LeaseKeeper.JOURNAL, () -> ledger.lease.isRunning() && !hasUnnamedCheckpoint());
      } finally {
        namingWanted = false;
      }
    }
  }

  private boolean hasUnnamedCheckpoint() {
    return toName != null && !toName.key().equals(ledger.journaled.checkpoint().key());
  }

  /** Returns once every change, and then a release, is in the journal. */
  public void release(long successorClient) throws IOException {
    try (Monitor.Held held = ledger.monitor.enter()) {
      releaseWanted = true;
      successor = successorClient;
      ledger.barriers.hurry();
      ledger.lease.await(LeaseKeeper.BUCKET, () -> released);
    }
  }

  private boolean isDue() throws PackException {
    ledger.lease.checkRunning();
    Backlog backlog = ledger.backlog;
    return mayRelease()
        || ledger.barriers.isUrgent()
        || (namingWanted && hasUnnamedCheckpoint())
        || ledger.roster.isDue
        || ledger.lease.nanosUntilEntry(backlog.cut == backlog.newest) <= 0
        || (backlog.cutIsWorthAnEntry() && backlog.lagNanos(env.monotonicNanos()) >= flushNanos);
  }

  private JournalEntry.Kind nextKind() {
    if (mayRelease()) {
      ledger.lease.seal();
      return JournalEntry.Kind.RELEASE;
    }
    return !hasPendingChanges() && !ledger.roster.isDue && ledger.lease.tryToIdle()
        ? JournalEntry.Kind.IDLE
        : JournalEntry.Kind.CHANGES;
  }

  /** A blob may still be on its way, such as an empty file's, and would wake the master. */
  @SafetyRule("idle only with nothing pending")
  private boolean hasPendingChanges() {
    return !ledger.backlog.isEmpty();
  }

  private boolean mayRelease() {
    return releaseWanted && !hasChangesBeyondTheCut();
  }

  @SafetyRule("a release follows all changes")
  private boolean hasChangesBeyondTheCut() {
    return ledger.backlog.cut < ledger.backlog.newest;
  }

  private Duration untilNextTimer() {
    long renewal = ledger.lease.nanosUntilEntry(ledger.backlog.cut == ledger.backlog.newest);
    long flush = flushNanos - ledger.backlog.lagNanos(env.monotonicNanos());
    return Duration.ofNanos(flush > 0 ? Math.min(flush, renewal) : renewal);
  }

  private JournalEntry.Builder nextEntry(Checkpoint checkpoint) {
    JournalEntry.Kind kind = nextKind();
    return Journal.after(ledger.newestEntry(), kind, env.randomLong())
        .setSuccessor(kind == JournalEntry.Kind.RELEASE ? successor : 0)
        .clearWriters()
        .addAllWriters(ledger.roster.build(kind != JournalEntry.Kind.CHANGES))
        .setCheckpoint(checkpoint.key())
        .setCheckpointNumber(checkpoint.journalNumber())
        .setLastChange(ledger.backlog.cut)
        .setLastId(ledger.backlog.lastIdAtCut);
  }

  private void write(JournalEntry wanted, Checkpoint checkpoint) throws IOException {
    Lease next = new Lease(env);
    long lookEndsNanos = env.monotonicNanos() + VolumeStore.LOOK_LASTS.toNanos();
    // A PUT that failed may yet land, so nothing but this very entry is tried under its number.
    if (!retries().insist(() -> counts(wanted))) {
      passChallenge(wanted.getNumber());
      write(wanted.toBuilder().setNumber(wanted.getNumber() + 1).build(), checkpoint);
      return;
    }
    // At once, since a large entry takes longer to apply than a lease lasts.
    ledger.lease.ownEntry = Journal.headerOf(wanted);
    if (wanted.hasCarried()) {
      awaitBlob(wanted.getCarried().getKey());
      if (env.monotonicNanos() - lookEndsNanos >= 0
          && !retries().insist(() -> journal.holds(wanted))) {
        throw deposedBy(journal.headAfter(Journal.headerOf(wanted), store));
      }
    }
    briskUntilNanos = wanted.hasCarried() ? lookEndsNanos : env.monotonicNanos();
    retries().insistOn(() -> ledger.journaled.apply(wanted));
    ledger.journaled.rebase(checkpoint);
    ledger.lease.stopSwitch.edit(() -> noteWritten(wanted, next));
  }

  /** So no reader of the table misses it, and only the journal's last entry can lack its blob. */
  @SafetyRule("an entry waits for the blob that it carries")
  private void awaitBlob(String blob) throws IOException {
    try (Monitor.Held held = ledger.monitor.enter()) {
      ledger.lease.endEntry();
      ledger.monitor.await(() -> ledger.lease.isReached(() -> hasArrived(blob)));
    }
  }

  /** Adopted, unless the adoption itself waits for the lease that this entry renews. */
  private boolean hasArrived(String blob) {
    return !ledger.backlog.isCarrying(blob)
        || (ledger.backlog.carriedIsStored && !ledger.lease.hasLease());
  }

  /** A challenge changes nothing, and the entry after it is the answer. Anything else deposes. */
  private void passChallenge(long number) throws IOException {
    JournalEntry last = ledger.newestEntry();
    JournalEntry rival = journal.headAfter(last, store);
    if (rival.getNumber() != number
        || rival.getKind() != JournalEntry.Kind.CHALLENGE
        || rival.getEpoch() != last.getEpoch()) {
      throw deposedBy(rival);
    }
    retries().insistOn(() -> ledger.journaled.apply(rival));
  }

  /** Throws instead if no rival explains the journal, and the store itself has changed. */
  private PackException deposed() throws IOException {
    return deposedBy(journal.headAfter(ledger.newestEntry(), store));
  }

  private PackException deposedBy(JournalEntry rival) {
    return Kind.NO_MASTER.failure(
        "%s was taken over by %s while this process was idle, paused or cut off",
        journal, Journal.writerOf(rival));
  }

  private void noteWritten(JournalEntry entry, Lease next) throws IOException {
    ledger.lease.renewed(next, entry.getKind() == JournalEntry.Kind.IDLE);
    ledger.roster.noteWritten();
    ledger.mirrored.noteWritten();
    ledger.backlog.journaled(entry.getLastChange());
    ledger.barriers.rounds.journaled(entry.getLastChange(), env.monotonicNanos());
    if (ledger.backlog.isEmpty()) {
      ledger.lease.lastFailure.clear();
    }
    if (entry.getKind() == JournalEntry.Kind.RELEASE) {
      released = true;
      ledger.lease.stop(Kind.CLOSED.failure("%s has been closed", journal));
    }
    ledger.monitor.signalAll();
  }

  private boolean counts(JournalEntry entry) throws IOException {
    return (isBrisk() ? appendWhileLooking(entry) : journalIsOwn() && journal.append(entry))
        // Again if the PUT was slow, since the store may have been restored meanwhile.
        && journalIsOwn()
        && !wasPruned(entry);
  }

  /** Whether barriers come in quick succession. The last entry's own PUT is then a recent look. */
  private boolean isBrisk() {
    return env.monotonicNanos() - briskUntilNanos < 0;
  }

  private boolean appendWhileLooking(JournalEntry entry) throws IOException {
    BackgroundTask<Boolean> look = BackgroundTask.start(env, "packfs-look", this::journalIsOwn);
    try {
      return journal.append(entry) && look.await();
    } finally {
      look.stop();
    }
  }

  /** A process that slept through its lease may find its number pruned, and so free. */
  @SafetyRule("pruning check of an entry")
  private boolean wasPruned(JournalEntry entry) throws IOException {
    return !ledger.lease.excludesRivals() && journal.newestAfter(entry.getNumber()).isPresent();
  }

  /**
   * Whether the bucket still has this master's last entry. Put-if-absent alone would also succeed
   * in a store that was emptied or rolled back.
   */
  @SafetyRule(value = "bucket: a master looks for its last entry", brokenAs = true)
  private boolean journalIsOwn() throws IOException {
    JournalEntry last = ledger.newestEntry();
    long nowNanos = env.monotonicNanos();
    if (confirmedNumber != last.getNumber()
        || nowNanos - confirmedNanos >= VolumeStore.LOOK_LASTS.toNanos()) {
      if (!journal.holds(last)) {
        return false;
      }
      confirmedNumber = last.getNumber();
      confirmedNanos = nowNanos;
    }
    return true;
  }

  private RetryLoop retries() {
    return new RetryLoop(env, ledger.lease.lastFailure, "write the journal");
  }
}
