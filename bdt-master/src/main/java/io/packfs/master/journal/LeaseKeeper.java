package io.packfs.master.journal;

import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.env.StopSwitch;
import io.packfs.error.LastFailure;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/**
 * Whether the master may reply. A busy master renews its lease. One that nobody has called lately
 * gives it up, says so in the journal, and sends nothing until the next call. That and the waking
 * each cost a PUT, so from then on it first <i>dozes</i>: it renews its lease only when called.
 *
 * <p>The ledger's lock guards it, except where a method says that it needs none.
 */
public final class LeaseKeeper {
  static final String JOURNAL = "the journal to be written";
  static final String BUCKET = "the bucket to get all that was written";
  private static final Duration RECHECK = Duration.ofSeconds(1);

  /** How long a caller waits for a lease, before it looks for another master. */
  private static final Duration PATIENCE = Duration.ofSeconds(8);

  /** A master that cannot write for this long leaves the volume to one that can. */
  private static final long STUCK_NANOS = Duration.ofSeconds(20).toNanos();

  private static final long IDLE_AFTER_CALL_NANOS = Duration.ofSeconds(4).toNanos();
  private static final long DOZE_NANOS = Duration.ofMinutes(10).toNanos();

  /** A call that so soon follows a renewal is the one that asked for it. */
  private static final Duration WAKING = Duration.ofMillis(500);

  private static final long IDLE_AFTER_ENTRY_NANOS = Duration.ofSeconds(8).toNanos();

  final StopSwitch stopSwitch;
  final LastFailure lastFailure;
  private final Environment env;
  private final Monitor monitor;
  private final Duration timeout;
  private final BooleanSupplier allIsJournaled;
  private volatile Lease lease;

  /** The newest that this master has written. */
  volatile JournalEntry ownEntry;

  /** The journal's newest entry says that this master is idle, so anyone may claim at once. */
  private volatile boolean idleInJournal;

  private volatile boolean idle;
  private boolean calledWhileIdle;
  private boolean pingedWhileIdle;
  private boolean mayIdle;
  private boolean hasBeenIdle;
  private boolean renewerRests;
  private boolean releasing;
  private volatile boolean sealed;
  private boolean writing;
  private boolean rivalSuspected;
  private volatile long lastCallNanos;
  private long lastEntryNanos;

  LeaseKeeper(
      VolumeContext volume,
      Monitor monitor,
      Lease lease,
      JournalEntry claim,
      BooleanSupplier allIsJournaled) {
    this.allIsJournaled = allIsJournaled;
    this.ownEntry = claim;
    this.lease = lease;
    this.env = volume.env;
    this.monitor = monitor;
    this.stopSwitch = new StopSwitch(env, monitor, "master");
    this.lastFailure = volume.lastFailure;
    this.timeout = volume.settings.get(Keys.TIMEOUT);
    this.lastCallNanos = env.monotonicNanos();
    this.lastEntryNanos = lastCallNanos;
  }

  /** Makes every call fail with {@code why}. The first reason stands. */
  public void stop(PackException why) {
    stopSwitch.stop(why);
  }

  public boolean isRunning() {
    return stopSwitch.isRunning();
  }

  public void checkRunning() throws PackException {
    stopSwitch.check(Kind.NO_MASTER, "");
  }

  public boolean canAnswer() {
    return monitor.get(this::isSound);
  }

  /** Returns if this master is idle or has its lease. Either way, nobody need take its place. */
  public void ping() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      awaitWhileSound(JOURNAL, () -> isReached(() -> isRunning() && isSound()));
      pingedWhileIdle = !hasLease();
    }
  }

  /** Returns once this master has a lease, which it writes the journal for if need be. */
  void awaitLease() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      awaitWhileSound(JOURNAL, () -> mayReply(false));
    }
  }

  /** What a deposed master finds missing, its successor may have pruned. That is no damage. */
  public void checkNotDeposed(Throwable failure) throws IOException {
    if (PackException.is(failure, Kind.DAMAGED)) {
      awaitLease();
    }
  }

  /** From now on, the journal may say that this master is idle: its recovery is complete. */
  public void allowIdling() {
    monitor.update(() -> mayIdle = true);
  }

  /** Makes clients' changes fail from now on. */
  public void refuseChanges() throws PackException {
    try (Monitor.Held held = monitor.enter()) {
      checkRunning();
      releasing = true;
      monitor.signalAll();
    }
  }

  /** Ends all replies: the release holds no later change, and a successor may claim at once. */
  void seal() {
    sealed = true;
  }

  /** Whether a peer has relied on this master while it was idle, since this was last asked. */
  boolean wasPingedWhileIdle() {
    try (Monitor.Held held = monitor.enter()) {
      boolean pinged = pingedWhileIdle;
      pingedWhileIdle = false;
      return pinged;
    }
  }

  /** Notes a call. If this master is idle, that has the journal's writer renew the lease. */
  boolean mayReply(boolean toAChange) throws PackException {
    checkRunning();
    if (sealed || (toAChange && releasing)) {
      throw Kind.NO_MASTER.failure("The master is handing the volume over");
    }
    lastCallNanos = env.monotonicNanos();
    if (idle ? !calledWhileIdle : renewerRests && !lease.isValid()) {
      renewerRests = false;
      monitor.signalAll();
    }
    calledWhileIdle = idle;
    return hasLease();
  }

  /** Notes a read. If this is false, {@link #mayReply} must decide. Needs no lock. */
  public boolean mayReplyAtOnce() {
    lastCallNanos = env.monotonicNanos();
    return hasLease() && !sealed && isRunning();
  }

  /** Whether a goal is reached. If not, it throws once the master has stopped. */
  boolean isReached(Monitor.Goal goal) throws IOException {
    boolean reached = goal.reached();
    if (!reached) {
      checkRunning();
    }
    return reached;
  }

  void await(String what, Monitor.Goal goal) throws IOException {
    if (!monitor.await(timeout, () -> isReached(goal))) {
      throw lastFailure.timedOut(timeout, what);
    }
  }

  /** As {@link #await}, but lets the caller look for another master if the lease stays expired. */
  void awaitWhileSound(String what, Monitor.Goal goal) throws IOException {
    if (goal.reached()) {
      return;
    }
    long start = env.monotonicNanos();
    Duration step = timeout.compareTo(RECHECK) < 0 ? timeout : RECHECK;
    while (!monitor.await(step, goal)) {
      Duration waited = Duration.ofNanos(env.monotonicNanos() - start);
      if (waited.compareTo(timeout) >= 0) {
        throw lastFailure.timedOut(timeout, what);
      }
      if (!isSound() && waited.compareTo(PATIENCE) >= 0) {
        throw Kind.UNREACHABLE.failure(
            "The master cannot renew its lease. %s", lastFailure.describe());
      }
    }
  }

  boolean hasLease() {
    return !idle && lease.isValid();
  }

  /** Whether the master has its lease, or has no use for one. */
  private boolean isSound() {
    return hasLease() || (idle && !calledWhileIdle) || dozes();
  }

  private boolean dozes() {
    return hasBeenIdle
        && !idle
        && !writing
        && !lease.isLongBefore(lastCallNanos, WAKING)
        && allIsJournaled.getAsBoolean();
  }

  /** Whether no rival can have claimed the volume by now. Needs no lock. */
  boolean excludesRivals() {
    return !idleInJournal && lease.isValid();
  }

  /** Returns true once the lease should be renewed, or false if that takes longer than this. */
  boolean awaitRenewalTime(Duration limit) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      long endNanos = env.monotonicNanos() + limit.toNanos();
      while (true) {
        checkRunning();
        long now = env.monotonicNanos();
        renewerRests = idle || dozes() || (writing && now - lastEntryNanos > STUCK_NANOS);
        long left = renewerRests ? Long.MAX_VALUE : Lease.RENEW_AFTER.toNanos() - lease.ageNanos();
        if (left <= 0 || now - endNanos >= 0) {
          return left <= 0;
        }
        // A call that finds a lease wakes nobody.
        left = hasLease() ? Math.min(left, WAKING.toNanos()) : left;
        monitor.awaitSignal(Duration.ofNanos(Math.min(left, endNanos - now)));
      }
    }
  }

  void extend(Lease next) {
    try (Monitor.Held held = monitor.enter()) {
      boolean lapsed = !lease.isValid();
      lease = next.isNewerThan(lease) ? next : lease;
      if (lapsed) {
        monitor.signalAll();
      }
    }
  }

  /** Asks for an entry, which settles it, unless one is under way or has followed {@code own}. */
  void suspectRival(JournalEntry own) {
    monitor.update(() -> rivalSuspected |= !writing && own.getNumber() == ownEntry.getNumber());
  }

  /** Until the lease calls for an entry: to answer a rival, to wake, or to say that it is idle. */
  long nanosUntilEntry(boolean allLanded) {
    if (rivalSuspected || (idle && calledWhileIdle)) {
      return 0;
    }
    return idle || !mayIdle || !allLanded
        ? IDLE_AFTER_ENTRY_NANOS
        : Math.max(
            nanosUntilUncalled(), lastEntryNanos + IDLE_AFTER_ENTRY_NANOS - env.monotonicNanos());
  }

  private long nanosUntilUncalled() {
    long quiet = hasBeenIdle ? DOZE_NANOS : IDLE_AFTER_CALL_NANOS;
    return lastCallNanos + quiet - env.monotonicNanos();
  }

  /** Stops replying if nobody has called lately. The next entry must then say so. */
  boolean tryToIdle() {
    if (mayIdle && !calledWhileIdle && !idleInJournal && nanosUntilUncalled() <= 0) {
      idle = true;
      return true;
    }
    return false;
  }

  void beginEntry() {
    writing = true;
    lastEntryNanos = env.monotonicNanos();
  }

  /** The journal takes entries, so this master is not stuck, whatever else it waits for. */
  void endEntry() {
    writing = false;
  }

  void renewed(Lease next, boolean entrySaysIdle) {
    extend(next);
    endEntry();
    rivalSuspected = false;
    idleInJournal = entrySaysIdle;
    idle = idleInJournal;
    hasBeenIdle |= idle;
    calledWhileIdle &= idle;
  }
}
