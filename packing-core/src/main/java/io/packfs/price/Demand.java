package io.packfs.price;

import io.packfs.config.Tariff;

/** Bytes that belong together, and what is expected of them from now on. */
@SuppressWarnings("LongDoubleConversion") // Sizes and counts are far below 2^53.
public final class Demand {
  /** A long read takes about one GET for this much. */
  private static final long GET_BYTES = 8 << 20;

  private double readsPerDay;
  private double peakReadsPerDay;
  private long bytes;
  private long gets;
  private double days;

  public Demand(double readsPerDay) {
    this.readsPerDay = readsPerDay;
    this.peakReadsPerDay = readsPerDay;
  }

  /** In place of the hint's rate. */
  public void expect(ReadHistory.Forecast reads) {
    readsPerDay = reads.mean;
    peakReadsPerDay = reads.peak;
  }

  /** Adds extents of one size, which are each read alone and stay for {@code expectedDays}. */
  public Demand add(long extents, long extentBytes, double expectedDays) {
    bytes += extents * extentBytes;
    gets += extents * ((extentBytes + GET_BYTES - 1) / GET_BYTES);
    days = Math.max(days, expectedDays);
    return this;
  }

  public long bytes() {
    return bytes;
  }

  /** The longest that any of it stays. */
  public double days() {
    return days;
  }

  /** Dollars a day, to store it and to read it. */
  public double dailyCost(Tariff tariff) {
    return tariff.storing(bytes, 1) + readsPerDay * tariff.reading(bytes, gets);
  }

  /** Whether the days that come first would cost more in the colder class. */
  public boolean isTooHotYet(Tariff present, Tariff colder) {
    double extraReads = peakReadsPerDay - readsPerDay;
    return extraReads > 0
        && dailyCost(colder) + extraReads * colder.reading(bytes, gets)
            > dailyCost(present) + extraReads * present.reading(bytes, gets);
  }
}
