package io.packfs.master.namespace;

import io.packfs.format.CollectionRow;
import io.packfs.table.Key;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * When the volume needs collecting. It is in the table, so that it outlasts short-lived masters.
 */
public final class Schedule {
  private static final Key KEY = Key.of(Rows.COLLECTION);

  /** A due time that is always past. */
  private static final long UNFINISHED = 1;

  private final Transaction txn;

  public Schedule(Transaction txn) {
    this.txn = txn;
  }

  public boolean isDue(long volumeCreatedMillis, Duration interval) throws IOException {
    CollectionRow row = row();
    long now = txn.nowMillis();
    // Either way, so that a clock that was once far ahead does not end all collection.
    return Math.abs(now - (row.getEndedMillis() == 0 ? volumeCreatedMillis : row.getEndedMillis()))
            >= interval.toMillis()
        && (row.getChanged() || (row.getDueMillis() != 0 && now >= row.getDueMillis()));
  }

  /** Keeps a collection due until it ends. Returns whether anything changed since the last. */
  public boolean begin() throws IOException {
    CollectionRow row = row();
    txn.put(KEY, row.toBuilder().clearChanged().setDueMillis(UNFINISHED).build());
    return row.getChanged() || row.getDueMillis() == UNFINISHED;
  }

  public void end(Optional<Duration> nextIn) throws IOException {
    long now = txn.nowMillis();
    long due = nextIn.map(wait -> now + wait.toMillis()).orElse(0L);
    txn.put(KEY, row().toBuilder().setEndedMillis(now).setDueMillis(due).build());
  }

  public void noteChange() throws IOException {
    CollectionRow row = row();
    if (!row.getChanged()) {
      txn.put(KEY, row.toBuilder().setChanged(true).build());
    }
  }

  private CollectionRow row() throws IOException {
    CollectionRow row = txn.get(KEY, CollectionRow.parser());
    return row == null ? CollectionRow.getDefaultInstance() : row;
  }
}
