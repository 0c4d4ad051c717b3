package io.packfs.rpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.function.LongSupplier;

/** One caller's time to wait. It does not run while this process is paused. */
final class Patience {
  private static final long SLICE_NANOS = MILLISECONDS.toNanos(500);

  /** A wait that may end early, and says whether what it waited for has happened. */
  interface Wait {
    boolean atMost(long nanos) throws InterruptedException;
  }

  private final LongSupplier clockNanos;
  private long leftNanos;

  Patience(Duration time) {
    this(time, System::nanoTime);
  }

  Patience(Duration time, LongSupplier clockNanos) {
    this.leftNanos = NANOSECONDS.convert(time);
    this.clockNanos = clockNanos;
  }

  /** Returns false if time ran out. */
  boolean await(Wait wait) throws InterruptedException {
    if (wait.atMost(0)) {
      return true;
    }
    while (leftNanos > 0) {
      long slice = Math.min(leftNanos, SLICE_NANOS);
      long start = clockNanos.getAsLong();
      boolean happened = wait.atMost(slice);
      long spent = clockNanos.getAsLong() - start;
      boolean wasPaused = spent > slice + SLICE_NANOS;
      leftNanos -= wasPaused ? slice / 2 : spent;
      if (happened) {
        return true;
      }
    }
    return false;
  }
}
