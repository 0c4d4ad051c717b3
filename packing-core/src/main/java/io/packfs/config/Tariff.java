package io.packfs.config;

import org.jspecify.annotations.Nullable;

/** What one storage class costs. All results are in dollars. */
public final class Tariff {
  public static final double DAYS_A_MONTH = 30;
  static final String STANDARD = "storage=0.023,put=0.005,get=0.0004,retrieval=0,days=0";
  private static final double GB = 1 << 30;

  private final String text;
  private final double gbMonth;
  private final double thousandPuts;
  private final double thousandGets;
  private final double gbRead;
  private final double leastDays;

  Tariff(String text) throws BadValue {
    Fields fields = new Fields(text, STANDARD);
    this.text = text;
    gbMonth = fields.number("storage");
    thousandPuts = fields.number("put");
    thousandGets = fields.number("get");
    gbRead = fields.number("retrieval");
    leastDays = fields.number("days");
  }

  public double storing(double bytes, double days) {
    return bytes / GB * gbMonth * days / DAYS_A_MONTH;
  }

  public double putting(double puts) {
    return puts * thousandPuts / 1000;
  }

  public double reading(double bytes, double gets) {
    return bytes / GB * gbRead + gets * thousandGets / 1000;
  }

  /** The fee for deleting an object before the class's least days are over. */
  public double deleting(double bytes, double ageDays) {
    return storing(bytes, Math.max(0, leastDays - ageDays));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Tariff && text.equals(((Tariff) other).text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
