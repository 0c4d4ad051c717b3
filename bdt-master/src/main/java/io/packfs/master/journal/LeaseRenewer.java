package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.env.Environment;
import io.packfs.env.RetryLoop;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import java.io.IOException;
import java.time.Duration;

/**
 * Keeps the lease with no PUT, by looking for an entry after the master's own. One that it finds is
 * a rival's challenge or claim, and is left to the journal's writer. One thread calls {@link #run}.
 */
public final class LeaseRenewer {
  private static final Duration PAUSE = Duration.ofMillis(500);

  /** How often it also looks for the master's own entry, in case the store has been emptied. */
  private static final Duration LOOK_BACK = Duration.ofSeconds(8);

  private final VolumeContext volume;
  private final Environment env;
  private final LeaseKeeper lease;
  private final Journal journal;
  private long lookedBackNanos;
  private boolean idleLooksBack;

  public LeaseRenewer(Ledger ledger, Journal journal, VolumeContext volume) {
    this.volume = volume;
    this.env = volume.env;
    this.lease = ledger.lease;
    this.journal = journal;
    this.lookedBackNanos = env.monotonicNanos();
  }

  public void run() throws IOException {
    while (true) {
      try {
        if (!lease.awaitRenewalTime(LOOK_BACK)) {
          lookIfIdleAndNeeded();
        } else if (!renew()) {
          env.sleep(PAUSE);
        }
      } catch (IOException e) {
        RetryLoop.rethrowIfFinal(e);
        volume.lastFailure.note(e);
        env.sleep(PAUSE);
      }
    }
  }

  private boolean renew() throws IOException {
    JournalEntry own = lease.ownEntry;
    Lease next = new Lease(env);
    boolean isNewest = isNewest(own);
    boolean looksBack = env.monotonicNanos() - lookedBackNanos >= LOOK_BACK.toNanos();
    if (!isNewest || (looksBack && !journal.holds(own))) {
      lease.suspectRival(own);
      return false;
    }
    lookedBackNanos = looksBack ? env.monotonicNanos() : lookedBackNanos;
    lease.extend(next);
    return true;
  }

  /** A HEAD is cheap, but without a lease the next entry may be absent because it was pruned. */
  @SafetyRule(value = "a lease is renewed only at the journal's end", brokenAs = true)
  private boolean isNewest(JournalEntry own) throws IOException {
    return !journal.has(own.getNumber() + 1)
        && (lease.excludesRivals()
            || isUnpruned(own)
            || journal.newestAfter(own.getNumber()).isEmpty());
  }

  /** Older manifests go before an entry does. This costs a sixth of a listing. */
  private boolean isUnpruned(JournalEntry own) throws IOException {
    if (own.getCheckpoint().isEmpty()
        || volume.store.stat(own.getCheckpoint()).isEmpty()
        || !journal.holds(own)) {
      return false;
    }
    lookedBackNanos = env.monotonicNanos();
    return true;
  }

  /** Daemons and open streams rely on an idle master, and would stay with it for ever. */
  private void lookIfIdleAndNeeded() throws IOException {
    JournalEntry own = lease.ownEntry;
    if (!lease.wasPingedWhileIdle()) {
      return;
    }
    // In turn, since a rival may already have pruned its claim, and then this entry too.
    idleLooksBack = !idleLooksBack;
    if (idleLooksBack ? journal.has(own.getNumber() + 1) : !journal.has(own.getNumber())) {
      lease.suspectRival(own);
    }
  }
}
