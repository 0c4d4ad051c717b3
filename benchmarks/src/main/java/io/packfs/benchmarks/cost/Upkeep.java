package io.packfs.benchmarks.cost;

import io.packfs.config.Hints;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.Tariff;
import io.packfs.store.ObjectStore;

/** What a volume's journal, checkpoints and collections cost, besides the blobs. */
final class Upkeep {
  // Counted on a real volume, and rounded up.
  private static final int TABLE_BYTES_PER_FILE = 100;
  private static final int ENTRIES_PER_COMMIT = 4;
  private static final int GETS_PER_COMMIT = 16;
  private static final int PUTS_PER_COLLECTION = 8;
  private static final int MORE_PUTS_IF_BLOBS_DIE = 6;
  private static final int GETS_PER_COLLECTION = 35;

  /** Of manifests, twins, pages and the journal, at its start and at its end. */
  private static final int PRUNING_LISTS = 8;

  /** Four PUTs for every 200 journal entries. */
  private static final double CHECKPOINT_PUTS_PER_ENTRY = 4.0 / 200;

  // A lease is renewed all the time, or else for each lone call.
  private static final double RENEWAL_GETS_PER_SECOND = 1 / 1.5 + 1 / 8.0;
  private static final int GETS_PER_WAKING = 3;

  private final Workload workload;
  private final Tariff standard;
  private final double collections;

  Upkeep(Workload workload, Settings settings) {
    this.workload = workload;
    this.standard = settings.get(Keys.PRICE_STANDARD);
    // One collection follows a change, and one more follows the grace.
    double mostPerDay = 1 / Hints.days(settings.get(Keys.GC_INTERVAL).toMillis());
    this.collections = Math.min(mostPerDay, 2.0 * workload.commitsPerDay);
  }

  void billDay(Bill bill, long files, int blobs, int diedBlobs, double opens) {
    double renewals =
        Math.min(opens * GETS_PER_WAKING, workload.busyMinutes * 60 * RENEWAL_GETS_PER_SECOND);
    int commits = workload.commitsPerDay;
    // Its marker is a blob of its own.
    bill.put(standard, commits * (1 + ENTRIES_PER_COMMIT * (1 + CHECKPOINT_PUTS_PER_ENTRY)));
    bill.read(standard, 0, renewals + commits * GETS_PER_COMMIT);

    int lists = PRUNING_LISTS + 1 + blobs / ObjectStore.LIST_PAGE;
    bill.put(standard, collections * (PUTS_PER_COLLECTION + lists));
    bill.put(
        standard,
        Math.min(diedBlobs, Math.min(collections, workload.commitsPerDay))
            * MORE_PUTS_IF_BLOBS_DIE);
    bill.read(standard, 0, collections * GETS_PER_COLLECTION);
    bill.store(standard, (double) files * TABLE_BYTES_PER_FILE, 1);
  }
}
