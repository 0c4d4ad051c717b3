package io.packfs.master.journal;

import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import java.io.IOException;
import java.time.Duration;

/** Waits for the journal, and hurries the workers for a barrier or a heavy backlog. */
public final class Barriers {
  final BarrierRounds rounds;
  private final Environment env;
  private final Monitor monitor;
  private final Backlog backlog;
  private final LeaseKeeper lease;
  private volatile Runnable hurryWorkers = () -> {};
  private long hurriedThrough;

  Barriers(Environment env, Monitor monitor, Backlog backlog, LeaseKeeper lease) {
    this.env = env;
    this.monitor = monitor;
    this.backlog = backlog;
    this.lease = lease;
    this.rounds = new BarrierRounds(env.monotonicNanos());
  }

  /** Sets how to make the workers push at once. It must not wait, nor call the master. */
  public void onHurry(Runnable hurry) {
    hurryWorkers = hurry;
  }

  /** Returns once every change so far is in the journal. Concurrent calls share their PUTs. */
  public void await() throws IOException {
    await(Long.MAX_VALUE);
  }

  /** As {@link #await()}, but for no change after this one. */
  void await(long last) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      // Without a lease, another master may have acknowledged changes that this one cannot see.
      lease.awaitLease();
      long through = Math.min(last, backlog.newest);
      rounds.add(through);
      try {
        joinRound(through);
        lease.awaitWhileSound(LeaseKeeper.BUCKET, () -> reached(through));
      } finally {
        rounds.remove(through);
      }
    }
  }

  private void joinRound(long through) throws IOException {
    if (isUrgent()) {
      // Its bytes are in the bucket, so it needs only the journal's writer.
      monitor.signalAll();
    }
    while (!reached(through) && !rounds.covers(through)) {
      long nanos = rounds.nanosUntilRound(env.monotonicNanos());
      if (nanos > 0) {
        monitor.awaitSignal(Duration.ofNanos(nanos));
      } else {
        rounds.beginRound(backlog.newest, env.monotonicNanos());
        hurry();
      }
    }
  }

  private boolean reached(long through) throws IOException {
    return lease.isReached(() -> backlog.journaled >= through);
  }

  /** Whether a waiting barrier, or the backlog's size, calls for an entry now. */
  boolean isUrgent() {
    return (backlog.isHeavy() && backlog.cutIsWorthAnEntry())
        || rounds.anyWithin(backlog.journaled, backlog.cut);
  }

  /** Returns whether it did. */
  boolean hurryIfHeavy() {
    boolean due = backlog.isHeavy() && hurriedThrough <= backlog.journaled;
    if (due) {
      hurry();
    }
    return due;
  }

  void hurry() {
    hurriedThrough = backlog.newest;
    if (backlog.cut < backlog.newest) {
      hurryWorkers.run();
    }
    monitor.signalAll();
  }
}
