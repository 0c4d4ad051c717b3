package io.packfs.master.gc;

import io.packfs.env.Environment;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Holds work to a number of bytes a second. Not thread-safe. */
final class Pace {
  /** Rows and requests count as bytes, by what they cost the master. */
  private static final int ROW_BYTES = 256;

  static final int REQUEST_BYTES = 64 * 1024;

  private static final long SHORTEST_SLEEP_NANOS = Duration.ofMillis(20).toNanos();
  private static final long LONGEST_SLEEP_NANOS = Duration.ofSeconds(1).toNanos();

  final boolean besideAJob;
  final int rowBytes;
  private final Environment env;
  private final double nanosPerByte;
  private final BooleanSupplier hurried;
  private long paidUntilNanos;

  /** At the usual rate, rows would take a core. Beside a job they take a tenth of one. */
  Pace(Environment env, long bytesPerSecond, boolean besideAJob, BooleanSupplier hurried) {
    this.besideAJob = besideAJob;
    this.rowBytes = besideAJob ? 10 * ROW_BYTES : ROW_BYTES;
    this.env = env;
    this.nanosPerByte = 1e9 / bytesPerSecond;
    this.hurried = hurried;
    this.paidUntilNanos = env.monotonicNanos();
  }

  void spend(long bytes) throws IOException {
    long now = env.monotonicNanos();
    long owed =
        hurried.getAsBoolean()
            ? 0
            : Math.max(0, paidUntilNanos - now + (long) (bytes * nanosPerByte));
    paidUntilNanos = now + owed;
    while (owed >= SHORTEST_SLEEP_NANOS && !hurried.getAsBoolean()) {
      env.sleep(Duration.ofNanos(Math.min(owed, LONGEST_SLEEP_NANOS)));
      owed = paidUntilNanos - env.monotonicNanos();
    }
  }
}
