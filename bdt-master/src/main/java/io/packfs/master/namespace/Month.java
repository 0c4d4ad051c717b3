package io.packfs.master.namespace;

import io.packfs.config.Hints;
import io.packfs.format.MonthRow;
import io.packfs.table.Key;
import java.io.IOException;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Objects;

/** What the volume has used since the month began. */
public final class Month {
  private static final Key KEY = Key.of(Rows.MONTH);

  private final Transaction txn;

  public Month(Transaction txn) {
    this.txn = txn;
  }

  /** With these counts, and the storage up to now. */
  public MonthRow plus(MonthRow counts) throws IOException {
    long now = txn.nowMillis();
    MonthRow.Builder row =
        Objects.requireNonNullElse(txn.get(KEY, MonthRow.parser()), MonthRow.getDefaultInstance())
            .toBuilder();
    long since = row.getCountedMillis() == 0 ? now : row.getCountedMillis();
    long monthBegan =
        YearMonth.from(Instant.ofEpochMilli(now).atOffset(ZoneOffset.UTC))
            .atDay(1)
            .atStartOfDay()
            .toInstant(ZoneOffset.UTC)
            .toEpochMilli();
    if (since < monthBegan) {
      row.clearPuts().clearGets().clearFilesWritten().clearFilesRead();
      row.clearByteDays().clearLiveByteDays().clearTieringDollars();
    }
    double days = Hints.days(Math.max(0, now - Math.max(since, monthBegan)));
    double blobBytes = (double) new BlobRows(txn).totals().getBytes();
    return row.setCountedMillis(now)
        .setPuts(row.getPuts() + counts.getPuts())
        .setGets(row.getGets() + counts.getGets())
        .setFilesWritten(row.getFilesWritten() + counts.getFilesWritten())
        .setFilesRead(row.getFilesRead() + counts.getFilesRead())
        .setByteDays(row.getByteDays() + days * (blobBytes + (double) row.getCheckpointBytes()))
        .setLiveByteDays(
            row.getLiveByteDays() + days * Math.max(0, blobBytes - (double) row.getDeadBytes()))
        .setTieringDollars(
            row.getTieringDollars()
                + counts.getTieringDollars()
                + days * row.getTieringDollarsDaily())
        .build();
  }

  public void add(MonthRow counts) throws IOException {
    txn.put(KEY, plus(counts));
    new CollectionSchedule(txn).noteEntry();
  }

  public void noteCollection(long deadBytes, long checkpointBytes, double tieringDollarsDaily)
      throws IOException {
    MonthRow.Builder row = plus(MonthRow.getDefaultInstance()).toBuilder();
    row.setDeadBytes(Math.max(0, deadBytes)).setCheckpointBytes(checkpointBytes);
    txn.put(KEY, row.setTieringDollarsDaily(tieringDollarsDaily).build());
  }
}
