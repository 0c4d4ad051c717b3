package io.packfs.client;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.Tariff;
import io.packfs.format.MonthRow;
import io.packfs.protocol.Contents;

/** What packing has saved against one object a file, in dollars at the standard class's prices. */
public final class Savings {
  private final Tariff tariff;

  public Savings(Settings settings) {
    this.tariff = settings.get(Keys.PRICE_STANDARD);
  }

  /** In PUTs alone. It is negative when there are more objects than files. */
  public double ofWriting(long files, long objects) {
    return tariff.putting((double) files - objects);
  }

  /** It errs low: deleted files earn nothing, but the journal entries that they took still cost. */
  public double of(Contents contents) {
    return ofWriting(contents.getFiles(), contents.getBlobs() + contents.getJournalEntries());
  }

  /** The month's requests and storage so far. */
  public double billOf(MonthRow month) {
    return bill(month.getPuts(), month.getGets(), month.getByteDays()) + month.getTieringDollars();
  }

  /** The same for one object a file, in Standard, with no listing and one GET a read. */
  public double plainBillOf(MonthRow month) {
    return bill(month.getFilesWritten(), month.getFilesRead(), month.getLiveByteDays());
  }

  private double bill(long puts, long gets, double byteDays) {
    return tariff.putting((double) puts)
        + tariff.reading(0, (double) gets)
        + tariff.storing(byteDays, 1);
  }

  /** What it costs a month to keep the dead bytes, which one object a file would not have. */
  public double monthlyCostOfDeadBytes(Contents contents) {
    return tariff.storing((double) contents.getDeadBytes(), Tariff.DAYS_A_MONTH);
  }
}
