package io.packfs.cli.console;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** How far one step of long work has come, and the words for that. It reads no clock. */
final class Meter {
  private static final int BAR_WIDTH = 20;
  private static final double NANOS_A_SECOND = 1e9;

  /** The rate looks this far back, so that the time left follows a change of pace. */
  private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(30);

  final AtomicLong done = new AtomicLong();

  /** Unknown while it is 0. */
  final AtomicLong total = new AtomicLong();

  volatile String note = "";

  private final String title;
  private final String unit;
  private final Deque<Sample> samples = new ArrayDeque<>();

  private static final class Sample {
    final long nanos;
    final long done;

    Sample(long nanos, long done) {
      this.nanos = nanos;
      this.done = done;
    }
  }

  Meter(String title, String unit, long startNanos) {
    this.title = title;
    this.unit = unit;
    samples.add(new Sample(startNanos, 0));
  }

  /** Only one thread may call it. */
  String describe(long nanos, boolean withBar) {
    long doneNow = done.get();
    long totalNow = total.get();
    boolean bounded = totalNow > 0 && totalNow >= doneNow;
    double rate = rate(new Sample(nanos, doneNow));
    List<String> parts = new ArrayList<>();
    if (bounded) {
      double share = (double) doneNow / totalNow;
      parts.add((withBar ? bar(share) : "") + (int) (100 * share) + "% of " + amount(totalNow));
    } else if (doneNow > 0) {
      parts.add(amount(doneNow));
    }
    if (rate > 0) {
      parts.add((isBytes() ? Amounts.bytes((long) rate) : Amounts.decimal(rate)) + "/s");
    }
    if (rate > 0 && bounded && doneNow < totalNow) {
      long seconds = (long) Math.ceil((totalNow - doneNow) / rate);
      parts.add(Amounts.duration(Duration.ofSeconds(seconds)) + " left");
    }
    if (!note.isEmpty()) {
      parts.add(note);
    }
    return Terminal.escape(title + (parts.isEmpty() ? "..." : ": " + String.join(", ", parts)));
  }

  private double rate(Sample now) {
    while (samples.size() > 1 && now.nanos - samples.getFirst().nanos > WINDOW_NANOS) {
      samples.removeFirst();
    }
    Sample then = samples.getFirst();
    samples.add(now);
    return (now.done - then.done) * NANOS_A_SECOND / Math.max(1, now.nanos - then.nanos);
  }

  private boolean isBytes() {
    return unit.equals(Progress.BYTES);
  }

  private String amount(long amount) {
    return isBytes() ? Amounts.bytes(amount) : Amounts.count(amount, unit);
  }

  private static String bar(double share) {
    int filled = (int) (share * BAR_WIDTH);
    return "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] ";
  }
}
