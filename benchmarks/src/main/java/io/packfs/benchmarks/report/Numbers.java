package io.packfs.benchmarks.report;

import io.packfs.benchmarks.results.Spread;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Numbers as the report shows them. */
final class Numbers {
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private Numbers() {}

  /** Whole from 100 up, and with three digits below. Empty if there is no such number. */
  static String format(double number) {
    if (!Double.isFinite(number)) {
      return "";
    }
    return number >= 100
        ? String.format(Locale.ROOT, "%,.0f", number)
        : BigDecimal.valueOf(number).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }

  static String withRange(Spread spread) {
    String least = format(spread.least);
    String most = format(spread.most);
    return format(spread.median) + (least.equals(most) ? "" : " (" + least + " to " + most + ")");
  }
}
