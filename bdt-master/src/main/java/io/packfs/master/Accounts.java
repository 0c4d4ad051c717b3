package io.packfs.master;

import io.packfs.blob.BlobId;
import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.config.StorageClass;
import io.packfs.env.Environment;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobUses;
import io.packfs.format.MonthRow;
import io.packfs.format.ReadsByAge;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.Month;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.price.ReadHistory;
import io.packfs.price.Tiering;
import io.packfs.protocol.UsageReport;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers what processes report that they have used. It enters the table once an hour and at the
 * release, so that counting costs next to no request. Thread-safe.
 */
final class Accounts {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);
  private static final Duration SAVE_EVERY = Duration.ofHours(1);
  private static final int MOST_BLOBS = 2_000;

  final LongAdder filesWritten = new LongAdder();
  private final Environment env;
  private final Ledger ledger;
  private final Tiering prices;
  private MonthRow.Builder counts = MonthRow.newBuilder();
  private Map<BlobId, Long> reads = new LinkedHashMap<>();
  private long savedNanos;

  Accounts(VolumeContext volume, Ledger ledger) {
    this.env = volume.env;
    this.ledger = ledger;
    this.prices = new Tiering(volume.settings);
    this.savedNanos = env.monotonicNanos();
  }

  synchronized void add(UsageReport report) {
    counts
        .setPuts(counts.getPuts() + report.getPuts())
        .setGets(counts.getGets() + report.getGets());
    counts.setFilesRead(counts.getFilesRead() + report.getFilesRead());
    for (UsageReport.BlobRead read : report.getReadsList()) {
      if (read.getBytes() > 0 && reads.size() < 10 * MOST_BLOBS) {
        reads.merge(read.getBlob(), read.getBytes(), Long::sum);
      }
    }
  }

  MonthRow month() throws IOException {
    MonthRow unsaved = unsaved();
    return ledger.get(Needs.NOTHING, txn -> new Month(txn).plus(unsaved));
  }

  private synchronized MonthRow unsaved() {
    return counts.clone().setFilesWritten(filesWritten.sum()).build();
  }

  /** Only for clients' work, or the requests of each save would call for another. */
  void saveIfDue() throws IOException {
    MonthRow unsaved = unsaved();
    boolean isDue = env.monotonicNanos() - savedNanos >= SAVE_EVERY.toNanos() || isFull();
    if (isDue && unsaved.getFilesRead() + unsaved.getFilesWritten() > 0) {
      savedNanos = env.monotonicNanos();
      save();
    }
  }

  private synchronized boolean isFull() {
    return reads.size() >= MOST_BLOBS;
  }

  /** The counts are not worth a wait, an entry of their own, or a release that fails. */
  void saveIfAwake() {
    try {
      if (ledger.lease.mayReplyAtOnce()) {
        save();
      }
    } catch (IOException e) {
      LOG.warn("The month's bill misses this host's last hour: {}", e.getMessage());
    }
  }

  private void save() throws IOException {
    MonthRow taken;
    Map<BlobId, Long> takenReads;
    synchronized (this) {
      taken = counts.setFilesWritten(filesWritten.sumThenReset()).build();
      takenReads = reads;
      counts = MonthRow.newBuilder();
      reads = new LinkedHashMap<>();
    }
    ledger.run(
        Needs.LEASE,
        txn ->
            new Month(txn)
                .add(taken.toBuilder().setTieringDollars(enter(txn, takenReads)).build()));
  }

  /** Returns what colder classes have added to the price of these reads. */
  private double enter(Transaction txn, Map<BlobId, Long> bytesRead) throws IOException {
    BlobRows blobs = new BlobRows(txn);
    Map<Hint, ReadHistory> histories = new LinkedHashMap<>();
    Map<Hint, ReadsByAge> rows = new LinkedHashMap<>();
    double dollars = 0;
    for (Map.Entry<BlobId, Long> read : bytesRead.entrySet()) {
      BlobRow blob = blobs.find(read.getKey());
      BlobUses uses = blobs.usesOf(read.getKey());
      double bytes = read.getValue();
      StorageClass storageClass = blob == null ? StorageClass.STANDARD : blob.getStorageClass();
      dollars +=
          prices.tariff(storageClass).reading(bytes, 0)
              - prices.tariff(StorageClass.STANDARD).reading(bytes, 0);
      ReadsByAge row =
          uses.hasHint() ? txn.get(Rows.readsOf(uses.getHint()), ReadsByAge.parser()) : null;
      if (row != null) {
        rows.put(uses.getHint(), row);
        histories
            .computeIfAbsent(uses.getHint(), hint -> new ReadHistory(hint, row))
            .noteRead(bytes, Hints.days(txn.nowMillis() - uses.getModifiedMillis()));
      }
    }
    // A writer's forecast waits for the next collection, which counts the time of these reads.
    histories.forEach(
        (hint, history) -> {
          ReadsByAge old = rows.getOrDefault(hint, ReadsByAge.getDefaultInstance());
          ReadsByAge.Builder row = history.toRow(old.getCountedMillis()).toBuilder();
          txn.put(Rows.readsOf(hint), row.setReadsWhenNew(old.getReadsWhenNew()).build());
        });
    return dollars;
  }
}
