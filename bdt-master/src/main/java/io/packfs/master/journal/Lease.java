package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.env.Environment;
import java.time.Duration;

/**
 * The right to reply. A request gives it which shows that the journal ends with the master's own
 * entry, and it counts from when that was sent.
 */
public final class Lease {
  public static final Duration LENGTH = Duration.ofSeconds(4);

  /** Early enough that one slow request does not stop the master. */
  static final Duration RENEW_AFTER = Duration.ofMillis(1500);

  private final Environment env;
  private final long sentWallMillis;
  private final long sentNanos;

  /** Starts the count. Make one just before the request. */
  public Lease(Environment env) {
    this.env = env;
    this.sentWallMillis = env.wallMillis();
    this.sentNanos = env.monotonicNanos();
  }

  @SafetyRule(value = "lease", brokenAs = true)
  boolean isValid() {
    return ageNanos() < LENGTH.toNanos();
  }

  boolean isLongBefore(long nanos, Duration margin) {
    return nanos - sentNanos > margin.toNanos();
  }

  boolean isNewerThan(Lease other) {
    return sentNanos - other.sentNanos >= 0;
  }

  /** By whichever clock says more: the monotonic one stops while a machine is suspended. */
  long ageNanos() {
    return Math.max(env.monotonicNanos() - sentNanos, wallAgeNanos());
  }

  @SafetyRule("lease by the wall clock")
  private long wallAgeNanos() {
    return (env.wallMillis() - sentWallMillis) * 1_000_000;
  }
}
