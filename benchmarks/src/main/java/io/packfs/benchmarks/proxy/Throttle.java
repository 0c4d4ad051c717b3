package io.packfs.benchmarks.proxy;

/** Admits requests at a steady rate, and up to a second's worth at once. */
final class Throttle {
  private final int perSecond;
  private double credit;
  private long lastNanos;

  Throttle(int perSecond, long nowNanos) {
    this.perSecond = perSecond;
    this.credit = perSecond;
    this.lastNanos = nowNanos;
  }

  synchronized boolean admits(long nowNanos) {
    credit = Math.min(perSecond, credit + (nowNanos - lastNanos) * 1e-9 * perSecond);
    lastNanos = nowNanos;
    if (credit < 1) {
      return false;
    }
    credit--;
    return true;
  }
}
