package io.packfs.master.gc;

import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.config.Tariff;
import io.packfs.format.BlobRow;
import io.packfs.price.Demand;
import io.packfs.price.Tiering;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Decides which blobs to rewrite, by pricing that against leaving them as they are. */
@SuppressWarnings("LongDoubleConversion") // Sizes and counts are far below 2^53.
public final class CompactionPolicy {
  /** What compaction holds in memory, and so the largest blob that it makes. */
  public static final int BLOB_BYTES = 32 << 20;

  public static final int FEWEST_TO_MERGE = 16;

  /** Barriers leave blobs smaller than this, and a scan pays a GET for each. */
  private static final int SMALL_BLOB_BYTES = 4 << 20;

  /** Of some 13,000 files. A copy holds only a few times as many, so a merge would gain little. */
  private static final int FULL_FOOTER_BYTES = 256 << 10;

  /** A blob with this share of dead bytes does not wait for more. */
  private static final double MOST_WAITING_SHARE = 0.1;

  /** What rewriting a blob would do. */
  public static final class Rewrite {
    /** Where the bytes of each hint would go. */
    public final Map<Optional<Hint>, StorageClass> targets = new HashMap<>();

    long writtenBytes;
    long puts;

    /** For its requests, retrieval and early deletion. */
    double dollars;

    double dollarsSavedMonthly;
    private double gain;
    private boolean isCheaperLater;

    public boolean pays() {
      return gain > dollars && !isCheaperLater;
    }

    /** Whether time alone will make it pay. */
    boolean waits() {
      return gain > dollars && isCheaperLater;
    }
  }

  /** One collection's choice. It counts every blob before it is asked about any. */
  public final class Round {
    private final boolean compactAll;
    private final long fewestToMerge;
    private long smallBlobs;
    private long freshSmallBlobs;

    /** Earlier copies join a merge only in proportion to what is new, or it could grow for ever. */
    private long roomForCopies = smallBytes;

    private Round(boolean compactAll, long fewestToMerge) {
      this.compactAll = compactAll;
      this.fewestToMerge = fewestToMerge;
    }

    public void count(BlobRow row, long bodyBytes) {
      if (isSmall(row.getSize(), bodyBytes, row.getStorageClass())) {
        smallBlobs++;
        // What merging leaves small is no reason to merge again.
        freshSmallBlobs += row.getCopy() ? 0 : 1;
        roomForCopies += row.getCopy() ? 0 : row.getSize();
      }
    }

    public boolean takes(BlobUse blob, Rewrite rewrite) {
      return rewrite.pays()
          || (compactAll && blob.hasHoles())
          || (isSmall(blob.size, blob.bodyBytes, blob.storageClass) && merges(blob));
    }

    private boolean merges(BlobUse blob) {
      if (compactAll) {
        return smallBlobs > 1;
      }
      if (freshSmallBlobs < fewestToMerge || (blob.isCopy && blob.size > roomForCopies)) {
        return false;
      }
      roomForCopies -= blob.isCopy ? blob.size : 0;
      return true;
    }

    private boolean isSmall(long size, long bodyBytes, StorageClass storageClass) {
      return size < smallBytes
          && size - bodyBytes < FULL_FOOTER_BYTES
          && storageClass == StorageClass.STANDARD;
    }
  }

  private final Tiering tiering;
  private final long smallBytes;
  private final double horizonDays;
  private final double graceDays;

  public CompactionPolicy(Settings settings) {
    this.tiering = new Tiering(settings);
    this.smallBytes = Math.min(SMALL_BLOB_BYTES, settings.get(Keys.BLOB_SIZE) / 4);
    this.horizonDays = Hints.days(settings.get(Keys.GC_HORIZON).toMillis());
    this.graceDays = Hints.days(settings.get(Keys.GC_GRACE).toMillis());
  }

  /** How long data with no hint is expected to stay. */
  public double horizonDays() {
    return horizonDays;
  }

  /** How much longer a file is expected to stay. One that is overdue gets as long again. */
  public static double daysLeft(Hint hint, double ageDays) {
    return Math.abs(hint.getLifeDays() - ageDays);
  }

  public Round round(boolean compactAll, long fewestToMerge) {
    return new Round(compactAll, fewestToMerge);
  }

  public Rewrite price(BlobUse blob) {
    Tariff now = tiering.tariff(blob.storageClass);
    Rewrite rewrite = new Rewrite();
    double fee = now.deleting(blob.size, blob.ageDays + graceDays);
    rewrite.dollars = now.reading(blob.readBytes, blob.gets) + fee;
    double longestDays = 0;
    double savedDaily = now.storing(blob.deadBytes(), 1);
    for (Map.Entry<Optional<Hint>, Demand> group : blob.demands.entrySet()) {
      Demand demand = group.getValue();
      long puts = (demand.bytes() + BLOB_BYTES - 1) / BLOB_BYTES;
      StorageClass target =
          group.getKey().isPresent() ? tiering.cheapest(demand, puts) : StorageClass.STANDARD;
      if (target.compareTo(blob.storageClass) > 0
          && demand.isTooHotYet(now, tiering.tariff(target))) {
        target = blob.storageClass;
      }
      Tariff next = tiering.tariff(target);
      rewrite.targets.put(group.getKey(), target);
      rewrite.puts += puts;
      rewrite.writtenBytes += demand.bytes();
      rewrite.dollars += next.putting(puts);
      rewrite.gain += demand.dailyCost(now) * demand.days() - tiering.lifeCost(target, demand, 0);
      savedDaily += demand.dailyCost(now) - demand.dailyCost(next);
      longestDays = Math.max(longestDays, demand.days());
    }
    // Dead bytes go anyway when the last live ones do. Through the grace, both copies are stored.
    rewrite.gain += now.storing(blob.deadBytes(), Math.min(horizonDays, longestDays));
    rewrite.gain -= now.storing(blob.size, graceDays);
    // A blob that is left alone may end early too.
    rewrite.gain += now.deleting(blob.size, blob.ageDays + longestDays + graceDays);
    rewrite.dollarsSavedMonthly = savedDaily * Tariff.DAYS_A_MONTH;
    // Until its least days are over, the blob's storage is billed whether it stays or not.
    boolean isPrepaid = fee > 0 && savedDaily <= now.storing(blob.size, 1);
    rewrite.isCheaperLater = isPrepaid || isStillDecaying(blob, rewrite);
    return rewrite;
  }

  /**
   * A copy with new holes is likely to get more, and each rewrite would claim the whole horizon for
   * bytes that the next one frees anyway. Under steady deletes, the sum is least if a blob waits
   * until its holes have cost as much as the rewrite.
   */
  private boolean isStillDecaying(BlobUse blob, Rewrite rewrite) {
    Tariff now = tiering.tariff(blob.storageClass);
    double meanDeadDays = blob.ageDays / 2;
    return blob.isCopy
        && rewrite.targets.values().stream().allMatch(blob.storageClass::equals)
        && blob.deadBytes() < MOST_WAITING_SHARE * blob.size
        && now.storing(blob.deadBytes(), meanDeadDays)
            < rewrite.dollars + now.storing(blob.size, graceDays);
  }

  /** What a blob's class adds to the price of Standard, a day. */
  double dailyDifference(long bytes, StorageClass storageClass) {
    return tiering.tariff(storageClass).storing(Tiering.billedBytes(storageClass, bytes), 1)
        - tiering.tariff(StorageClass.STANDARD).storing(bytes, 1);
  }

  double monthlyCost(long bytes, StorageClass storageClass) {
    return tiering.tariff(storageClass).storing(bytes, Tariff.DAYS_A_MONTH);
  }
}
