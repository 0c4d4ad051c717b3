package io.packfs.benchmarks.results;

import java.util.List;
import java.util.Locale;

/** Sizes in bytes, as people write them. */
public final class Sizes {
  private static final List<String> UNITS = List.of("bytes", "KiB", "MiB", "GiB");

  private Sizes() {}

  public static String describe(double bytes) {
    int unit = 0;
    double amount = bytes;
    for (; amount >= 1024 && unit < UNITS.size() - 1; unit++) {
      amount /= 1024;
    }
    return String.format(Locale.ROOT, "%.1f %s", amount, UNITS.get(unit)).replace(".0 ", " ");
  }
}
