package io.packfs.master.gc;

import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.format.BlobUses;
import io.packfs.format.ReadsByAge;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.price.ReadHistory;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The ages of the hinted bytes that a sweep finds, against which their reads are counted. */
final class StoredAges {
  private final Job job;

  /** For each hint, its bytes by their age in whole hours. */
  private final Map<Hint, Map<Long, Long>> stored = new LinkedHashMap<>();

  StoredAges(Job job) {
    this.job = job;
  }

  void note(BlobUse use, BlobUses indexed) {
    use.commonestHint()
        .ifPresent(
            hint ->
                stored
                    .computeIfAbsent(hint, any -> new LinkedHashMap<>())
                    .merge(
                        Histories.ageMillis(indexed, job) / 3_600_000, use.liveBytes, Long::sum));
  }

  /**
   * Adds the time since the last collection for the bytes that were noted, and drops other hints.
   */
  void save() throws IOException {
    Set<Key> inUse = stored.keySet().stream().map(Rows::readsOf).collect(Collectors.toSet());
    job.ledger
        .runner(Needs.NOTHING)
        .forEachRow(
            Rows.READS,
            row -> {
              if (!inUse.contains(row.key())) {
                job.edit(txn -> txn.delete(row.key()));
              }
            });
    for (Map.Entry<Hint, Map<Long, Long>> each : stored.entrySet()) {
      job.edit(txn -> addTime(txn, each.getKey(), each.getValue()));
    }
    job.commit();
  }

  private static void addTime(Transaction txn, Hint hint, Map<Long, Long> bytesByHours)
      throws IOException {
    ReadsByAge row = Histories.rowOf(txn, hint);
    long since = row.getCountedMillis() == 0 ? txn.nowMillis() : row.getCountedMillis();
    double days = Hints.days(Math.max(0, txn.nowMillis() - since));
    ReadHistory history = new ReadHistory(hint, row);
    bytesByHours.forEach((hours, bytes) -> history.noteStored(bytes, (hours + 0.5) / 24, days));
    history.fade(days);
    txn.put(Rows.readsOf(hint), history.toRow(txn.nowMillis()));
  }
}
