package io.packfs.master.namespace;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.format.CollectionRow;
import io.packfs.table.Key;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** When the volume needs collecting. It is a row, so that it outlasts short-lived masters. */
public final class CollectionSchedule {
  private static final Key KEY = Key.of(Rows.COLLECTION);

  /** A due time that is always past. */
  private static final long UNFINISHED = 1;

  private final Transaction txn;

  public CollectionSchedule(Transaction txn) {
    this.txn = txn;
  }

  public boolean isDue(long volumeCreatedMillis, Settings settings) throws IOException {
    CollectionRow row = row();
    long now = txn.nowMillis();
    long last = row.getBeganMillis() == 0 ? volumeCreatedMillis : row.getBeganMillis();
    boolean mustErase = row.getHolesRemain() && settings.find(Keys.GC_ERASE_WITHIN).isPresent();
    // Either way, so that a clock that was once far ahead does not end all collection.
    return Math.abs(now - last) >= settings.get(Keys.GC_INTERVAL).toMillis()
        && (row.getChanged()
            || mustErase
            || (row.getDueMillis() != 0 && now >= row.getDueMillis()));
  }

  /** Keeps a collection due until it ends. Returns whether anything changed since the last. */
  public boolean begin(boolean tidied) throws IOException {
    CollectionRow row = row();
    txn.put(KEY, row.toBuilder().clearChanged().setDueMillis(UNFINISHED).setTidied(tidied).build());
    return row.getChanged() || row.getDueMillis() == UNFINISHED;
  }

  public void end(long beganMillis, Optional<Duration> nextIn, boolean holesRemain)
      throws IOException {
    long due = nextIn.map(wait -> txn.nowMillis() + wait.toMillis()).orElse(0L);
    CollectionRow.Builder row = row().toBuilder().setBeganMillis(beganMillis).setDueMillis(due);
    txn.put(KEY, row.setHolesRemain(holesRemain).clearTidied().build());
  }

  /**
   * Only deleting is left. If that is cut off, the next collection is soon enough, and starts with
   * it.
   */
  public void noteLastStep(long beganMillis) throws IOException {
    save(row().toBuilder().setBeganMillis(beganMillis).clearTidied());
  }

  /** Whether an unfinished collection is past its first steps, which a brief host may skip. */
  public boolean isTidied() throws IOException {
    return row().getTidied();
  }

  /** The blobs that losses up to this mark hold have that in their rows. */
  public long surveyedLoss() throws IOException {
    return row().getSurveyedLoss();
  }

  public void noteSurveyedLoss(long mark) throws IOException {
    txn.put(KEY, row().toBuilder().setSurveyedLoss(mark).build());
  }

  /** Entries that change no file must be pruned too, though there is no hurry. */
  public void noteEntry() throws IOException {
    if (row().getDueMillis() == 0) {
      save(row().toBuilder().setDueMillis(txn.nowMillis() + Duration.ofDays(7).toMillis()));
    }
  }

  public void noteChange() throws IOException {
    CollectionRow row = row();
    if (!row.getChanged()) {
      txn.put(KEY, row.toBuilder().setChanged(true).build());
    }
  }

  void save(CollectionRow.Builder row) {
    txn.put(KEY, row.build());
  }

  CollectionRow row() throws IOException {
    CollectionRow row = txn.get(KEY, CollectionRow.parser());
    return row == null ? CollectionRow.getDefaultInstance() : row;
  }
}
