package io.packfs.price;

import com.google.common.primitives.Doubles;
import io.packfs.config.Hint;
import io.packfs.format.ReadsByAge;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Learns how often the bytes under one hint are read at each age. Not thread-safe. */
public final class ReadHistory {
  /** A span is a day up to here, and then each is a quarter longer than all before it. */
  private static final int DAILY_SPANS = 64;

  private static final double GROWTH = 1.25;
  private static final int SPANS = DAILY_SPANS + 24;
  private static final double[] STARTS =
      IntStream.rangeClosed(0, SPANS)
          .mapToDouble(
              span ->
                  span <= DAILY_SPANS ? span : DAILY_SPANS * Math.pow(GROWTH, span - DAILY_SPANS))
          .toArray();
  private static final double HALF_LIFE_DAYS = 90;

  /** For ages that no bytes have had yet, the hint weighs as much as so many days of reads. */
  private static final double HINT_DAYS = 30;

  /** Reads a file and a day, from some age to the end of its life. */
  public static final class Forecast {
    public final double mean;

    /** The highest mean from now to any day. While it is high, a move down is cheaper later. */
    public final double peak;

    private Forecast(double mean, double peak) {
      this.mean = mean;
      this.peak = peak;
    }
  }

  private final Hint hint;
  private final double[] byteDays;
  private final double[] readBytes;

  public ReadHistory(Hint hint, ReadsByAge row) {
    this.hint = hint;
    this.byteDays = Arrays.copyOf(Doubles.toArray(row.getByteDaysList()), SPANS);
    this.readBytes = Arrays.copyOf(Doubles.toArray(row.getReadBytesList()), SPANS);
  }

  public ReadsByAge toRow(long countedMillis) {
    return ReadsByAge.newBuilder()
        .addAllByteDays(Doubles.asList(byteDays))
        .addAllReadBytes(Doubles.asList(readBytes))
        .setCountedMillis(countedMillis)
        .setReadsWhenNew(forecast(0, hint.getLifeDays()).peak)
        .build();
  }

  public void noteRead(double bytes, double ageDays) {
    readBytes[spanOf(ageDays)] += bytes;
  }

  /** These bytes have been there for the last so many days. */
  public void noteStored(double bytes, double ageDays, double days) {
    double from = Math.max(0, ageDays - days);
    for (int span = spanOf(from); span <= spanOf(ageDays); span++) {
      byteDays[span] += bytes * overlap(span, from, ageDays);
    }
  }

  public void fade(double days) {
    double left = Math.pow(0.5, days / HALF_LIFE_DAYS);
    Arrays.setAll(byteDays, span -> byteDays[span] * left);
    Arrays.setAll(readBytes, span -> readBytes[span] * left);
  }

  /** With no read on record the hint stands, since its readers may be ones that cannot report. */
  public Forecast forecast(double ageDays, double daysLeft) {
    if (Doubles.max(readBytes) == 0) {
      return new Forecast(hint.getReadsPerDay(), hint.getReadsPerDay());
    }
    double from = Math.max(0, ageDays);
    double end = from + Math.max(1, Math.min(daysLeft, STARTS[SPANS] - from));
    double unseen = rateOfUnseenAges();
    double reads = 0;
    double peak = 0;
    int last = spanOf(end);
    for (int span = spanOf(from); span <= last; span++) {
      reads += overlap(span, from, end) * (byteDays[span] > 0 ? rateOf(span) : unseen);
      peak = Math.max(peak, reads / Math.max(1, Math.min(end, startOf(span + 1)) - from));
    }
    return new Forecast(reads / (end - from), peak);
  }

  /** They are taken to be like the older half of those that have been seen. */
  private double rateOfUnseenAges() {
    int last = SPANS - 1;
    while (last > 0 && byteDays[last] == 0) {
      last--;
    }
    double reads = 0;
    double days = 0;
    for (int span = spanOf(startOf(last) / 2); span <= last; span++) {
      if (byteDays[span] > 0) {
        double width = startOf(span + 1) - startOf(span);
        reads += width * rateOf(span);
        days += width;
      }
    }
    double hintDays = Math.max(0, HINT_DAYS - days);
    return (reads + hintDays * hint.getReadsPerDay()) / (days + hintDays);
  }

  private double rateOf(int span) {
    return readBytes[span] / byteDays[span];
  }

  private static double overlap(int span, double from, double to) {
    return Math.max(0, Math.min(to, startOf(span + 1)) - Math.max(from, startOf(span)));
  }

  private static double startOf(int span) {
    return STARTS[span];
  }

  private static int spanOf(double ageDays) {
    double span =
        ageDays < DAILY_SPANS
            ? Math.max(0, ageDays)
            : DAILY_SPANS + Math.log(ageDays / DAILY_SPANS) / Math.log(GROWTH);
    return (int) Math.min(SPANS - 1, span);
  }
}
