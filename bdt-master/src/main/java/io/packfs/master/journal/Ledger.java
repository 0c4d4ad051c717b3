package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.Failures.Conversion;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.master.namespace.ChunkAdoption;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.protocol.Receipt;
import io.packfs.protocol.Replay;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * Runs transactions against the table, one at a time, and logs their changes in the backlog. Reads
 * run beside them. Its lock also guards the lease and the barriers, and is never held across a
 * store request.
 */
public final class Ledger {
  /** What a transaction must wait for. */
  public enum Needs {
    /** It only reads, and does not wake an idle master. Not for a client's eyes. */
    NOTHING,
    /** It reads for a client, or helps the backlog to drain. */
    LEASE,
    /** A lease, and a bucket that is close enough behind: it adds to the backlog. */
    ROOM
  }

  /** A client's change. */
  public interface Traced<T> {
    T run(Transaction txn, Trace trace) throws IOException;
  }

  /**
   * Ids start with their master's epoch, so none is given out twice. They start at random in the
   * epoch's first half, so that a history which the bucket has lost is not taken for this one.
   */
  private static final int EPOCH_SHIFT = 36;

  /** A read that so many journal entries have overtaken takes the lock. */
  private static final int MOST_OVERTAKINGS = 8;

  public final LeaseKeeper lease;
  public final Barriers barriers;
  public final WriterRoster roster;
  public final Pushers pushers;
  public final MirroredLog mirrored;

  /** No earlier master gave out this id or a later one. */
  public final long firstId;

  final Monitor monitor;
  final Backlog backlog;
  final JournaledTable journaled;
  final PageCache pageCache;
  final Environment env;
  private final CurrentTable table;
  private final long maxLagNanos;

  private volatile long lastUnmirroredNames;

  /** The journaled table must stand at this process's claim, which gave {@code first}. */
  public Ledger(VolumeContext volume, JournaledTable journaled, Backlog backlog, Lease first) {
    this.env = volume.env;
    this.monitor = new Monitor(env);
    this.backlog = backlog;
    this.lastUnmirroredNames = backlog.newest;
    this.journaled = journaled;
    this.pageCache = new PageCache(volume.store, env);
    this.lease = new LeaseKeeper(volume, monitor, first, newestEntry(), backlog::isEmpty);
    this.barriers = new Barriers(env, monitor, backlog, lease);
    this.roster = new WriterRoster(env, monitor, backlog, lease, newestEntry());
    this.pushers = new Pushers(env, backlog);
    this.mirrored = new MirroredLog(env, monitor, backlog, barriers, newestEntry());
    this.table = new CurrentTable(backlog, journaled);
    this.maxLagNanos = volume.settings.get(Keys.MAX_LAG).toNanos();
    JournalEntry claim = newestEntry();
    this.firstId =
        claim.getEpoch() << EPOCH_SHIFT | claim.getTag() >>> (Long.SIZE - EPOCH_SHIFT + 1);
    journaled.onDamage(lease::stop);
  }

  public <T> T get(Needs needs, Transaction.Work<T> work) throws IOException {
    return attempt(needs, work::run);
  }

  public void run(Needs needs, Transaction.Update update) throws IOException {
    get(needs, update.returning(true));
  }

  /** A change that is {@code kept} stays with its client, to be replayed to a next master. */
  public <T> T change(boolean kept, Traced<T> work) throws IOException {
    return attempt(Needs.ROOM, draft -> run(draft, new Trace(kept, null), work));
  }

  /** Makes an earlier master's change again, at its time and with its ids. */
  public void replay(Receipt receipt, Traced<?> work) throws IOException {
    attempt(
        Needs.LEASE,
        draft -> {
          draft.nowMillis = receipt.getMillis();
          return run(draft, new Trace(true, receipt), work);
        });
  }

  private static <T> T run(LedgerTransaction draft, Trace trace, Traced<T> work)
      throws IOException {
    draft.trace = trace;
    return work.run(draft, trace);
  }

  /** Keeps the changes from now on out of the journal, until it can take them all at once. */
  @SafetyRule("a recovery is journaled whole")
  public void holdCut() {
    monitor.update(() -> backlog.cutIsHeld = true);
  }

  public void releaseCut() {
    monitor.update(backlog::releaseCut);
  }

  /** Whether an entry has changed in a way that no mirror could replay, and the journal lacks. */
  public boolean hasUnmirroredNames() {
    return lastUnmirroredNames > backlog.journaled;
  }

  /** The newest id that history knows. */
  public long lastId() {
    return monitor.get(() -> backlog.lastId);
  }

  /** The changes that gave out ids up to this one are in the journal. */
  public long lastIdJournaled() {
    return backlog.lastIdJournaled;
  }

  public Transaction.Runner runner(Needs needs) {
    return new Transaction.Runner() {
      @Override
      public <T> T run(Transaction.Work<T> work) throws IOException {
        return get(needs, work);
      }
    };
  }

  /**
   * As {@link #runner}, for work that only reads. It waits for no transaction, and holds none up.
   */
  public Transaction.Runner reader(Needs needs) {
    return new Transaction.Runner() {
      @Override
      public <T> T run(Transaction.Work<T> work) throws IOException {
        return read(needs, work);
      }
    };
  }

  private <T> T read(Needs needs, Transaction.Work<T> work) throws IOException {
    CachedPages pages = new CachedPages(pageCache);
    int overtakings = 0;
    while (overtakings < MOST_OVERTAKINGS) {
      Checkpoint checkpoint = journaled.checkpoint();
      long journaledBefore = backlog.journaled;
      long asOf = backlog.newest;
      // Only now, so that no rival can have made a change before that one was the newest.
      if (needs != Needs.NOTHING && !lease.mayReplyAtOnce()) {
        break;
      }
      try {
        T result = work.run(LedgerTransaction.asOf(asOf, table, pages));
        if (holds(asOf, journaledBefore)) {
          return result;
        }
        overtakings++;
      } catch (CachedPages.Miss miss) {
        fetch(pages, miss, checkpoint);
      } catch (IOException e) {
        if (holds(asOf, journaledBefore)) {
          throw e;
        }
        overtakings++;
      }
    }
    return get(needs, work);
  }

  private boolean holds(long asOf, long journaledBefore) throws PackException {
    lease.checkRunning();
    return backlog.stillShows(asOf, journaledBefore);
  }

  /** The puts whose blobs have not landed, and that may be linked. Only within a transaction. */
  public Set<Long> grantedPuts() {
    return backlog.awaited.grantedPuts;
  }

  /** How long the oldest change that is not in the bucket has waited. */
  public Duration lag() {
    return monitor.get(() -> Duration.ofNanos(backlog.lagNanos(env.monotonicNanos())));
  }

  /** The journal's newest entry, without its rows. */
  public JournalEntry newestEntry() {
    return journaled.position().getEntry();
  }

  public boolean isDrained() {
    return monitor.get(backlog::isEmpty);
  }

  /** A page that is not in memory ends an attempt, so that the lock is free during its GET. */
  <T> T attempt(Needs needs, Conversion<LedgerTransaction, T> step) throws IOException {
    CachedPages pages = new CachedPages(pageCache);
    while (true) {
      Checkpoint checkpoint = journaled.checkpoint();
      try (Monitor.Held held = monitor.enter()) {
        lease.awaitWhileSound(LeaseKeeper.JOURNAL, () -> mayRun(needs));
        LedgerTransaction draft =
            new LedgerTransaction(
                table, pages, Math.max(firstId, backlog.lastId), env.wallMillis());
        T result = step.apply(draft);
        if (needs != Needs.NOTHING && !draft.edits().isEmpty()) {
          commit(draft);
        }
        return result;
      } catch (CachedPages.Miss miss) {
        fetch(pages, miss, checkpoint);
      }
    }
  }

  private boolean mayRun(Needs needs) throws PackException {
    if (needs == Needs.NOTHING) {
      lease.checkRunning();
      return true;
    }
    return lease.mayReply(needs == Needs.ROOM)
        && (needs == Needs.LEASE || (backlog.hasRoom() && isWithinMaxLag()));
  }

  @SafetyRule(value = "max.lag", brokenAs = true)
  private boolean isWithinMaxLag() {
    return backlog.lagNanos(env.monotonicNanos()) < maxLagNanos;
  }

  private void commit(LedgerTransaction draft) throws IOException {
    boolean wasEmpty = backlog.isEmpty();
    boolean kept = draft.trace != null && draft.trace.kept && !draft.trace.byHost;
    boolean isUnmirrored =
        (draft.trace == null || !draft.trace.kept)
            && draft.edits().stream().anyMatch(edit -> edit.row.key().kind() == Rows.ENTRY);
    Replay copy = draft.trace == null ? null : draft.trace.copy;
    if (backlog.lastId < firstId) {
      new ChunkAdoption(draft).noteGap(backlog.lastId, firstId, List.of());
    }
    try {
      lease.stopSwitch.edit(
          () -> {
            backlog.add(draft.change, draft.edits(), kept, env.monotonicNanos()).landed =
                draft.landed;
            if (!kept) {
              backlog.unkeptDirectories.addAll(draft.directories);
            }
            if (isUnmirrored) {
              lastUnmirroredNames = backlog.newest;
            }
            if (copy != null) {
              mirrored.add(copy);
            }
          });
    } catch (PackException e) {
      if (e.kind() == Kind.CLOSED) {
        // The slot is gone. The caller can go on at this master's successor.
        lease.stop(e);
        lease.checkRunning();
      }
      throw e;
    }
    if (draft.unblocks || (!barriers.hurryIfHeavy() && wasEmpty)) {
      monitor.signalAll();
    }
  }

  private void fetch(CachedPages pages, CachedPages.Miss miss, Checkpoint from) throws IOException {
    try {
      pages.fetch(miss);
    } catch (PackException e) {
      // While the GET was slow, a collection with a short grace may have pruned that checkpoint.
      if (e.kind() != Kind.DAMAGED || from.equals(journaled.checkpoint())) {
        lease.checkNotDeposed(e);
        throw e;
      }
    }
  }
}
