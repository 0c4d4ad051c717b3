package io.packfs.benchmarks.cost;

import com.google.common.math.LongMath;
import io.packfs.config.Hint;
import io.packfs.config.StorageClass;
import io.packfs.config.Tariff;
import io.packfs.format.BlobRow;
import io.packfs.master.gc.BlobUse;
import io.packfs.master.gc.CompactionPolicy;
import io.packfs.price.Tiering;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files laid end to end in one object, by directory. */
final class Blob {
  static final int FOOTER_BYTES_PER_FILE = 50;

  // A scan's GETs grow as it goes on, and it reads ahead by as far as it has come. These sizes
  // give no fewer GETs than ReadCostTest counts.
  private static final int SHORT_GETS = 5;
  private static final long MIB = 1 << 20;
  private static final long EARLY_BYTES = 12 * MIB;
  private static final long FAR_BYTES = 96 * MIB;
  private static final long SMALL_FILE_BYTES = 64 << 10;
  private static final long MOST_AHEAD_BYTES = 64 * MIB;

  /** A file that is still in use, and its place. */
  private static final class Placed {
    final DataFile file;
    final long start;
    final long end;

    Placed(DataFile file, long start) {
      this.file = file;
      this.start = start;
      this.end = start + file.bytes;
    }
  }

  /** What is read each day, until a file goes or cools. */
  private static final class Reads {
    double bytes;
    double gets;
    double opens;
    int endDay = Integer.MAX_VALUE;
  }

  final BlobRow row;
  final int writtenDay;
  final long bodyBytes;
  private final List<Placed> live = new ArrayList<>();
  private int nextGoneDay;
  private @Nullable Reads reads;

  /** How far a scan of its first files has come in the blobs before it. */
  long behindBytes;

  Blob(List<DataFile> files, StorageClass storageClass, boolean isCopy, int writtenDay) {
    List<DataFile> ordered = new ArrayList<>(files);
    ordered.sort(DataFile.BY_DIRECTORY);
    long offset = 0;
    for (DataFile file : ordered) {
      live.add(new Placed(file, offset));
      offset += file.bytes;
    }
    this.bodyBytes = offset;
    this.writtenDay = writtenDay;
    this.row =
        BlobRow.newBuilder()
            .setSize(offset + (long) FOOTER_BYTES_PER_FILE * files.size())
            .setStorageClass(storageClass)
            .setCopy(isCopy)
            .build();
  }

  void dropFilesGoneBy(int day) {
    if (day >= nextGoneDay) {
      live.removeIf(placed -> placed.file.goneDay <= day);
      nextGoneDay = files().mapToInt(file -> file.goneDay).min().orElse(Integer.MAX_VALUE);
    }
  }

  int fileCount() {
    return live.size();
  }

  Stream<DataFile> files() {
    return live.stream().map(placed -> placed.file);
  }

  long billedBytes() {
    return Tiering.billedBytes(row.getStorageClass(), row.getSize());
  }

  /** What a sweep would find, given each table's hint. */
  BlobUse use(int day, List<Optional<Hint>> hints, CompactionPolicy policy) {
    BlobUse use = new BlobUse(row, bodyBytes, day - writtenDay);
    for (Placed placed : live) {
      Optional<Hint> hint = hints.get(placed.file.table);
      double days =
          hint.isPresent()
              ? CompactionPolicy.daysLeft(hint.get(), day - placed.file.writtenDay)
              : policy.horizonDays();
      use.add(placed.start, placed.end, hint, days);
    }
    return use;
  }

  /** Its newest file's age, as the master reckons it. */
  int filesAge(int day) {
    return day - files().mapToInt(file -> file.writtenDay).max().orElse(day);
  }

  /** Once {@link #read} has billed the day. */
  double bytesRead() {
    return reads == null ? 0 : reads.bytes;
  }

  /** Bills a day's expected reads, with a cold cache. Returns how many files they open. */
  double read(int day, History history, Tariff tariff, Bill bill) {
    if (reads == null || day >= reads.endDay) {
      reads = readsFrom(day, history);
    }
    bill.read(tariff, reads.bytes, reads.gets);
    return reads.opens;
  }

  private Reads readsFrom(int day, History history) {
    Reads daily = new Reads();
    int first = 0;
    for (int last = 0; last < live.size(); last++) {
      DataFile file = live.get(last).file;
      PartitionedTable table = history.tableOf(file);
      int age = day - file.writtenDay;
      daily.bytes += table.lookups * file.bytes;
      daily.gets += table.lookups * getsFor(0, file.bytes, false);
      daily.opens += table.reads(age);
      daily.endDay = Math.min(daily.endDay, age < table.hotDays ? day + 1 : file.goneDay);
      if (last + 1 == live.size() || !areScannedTogether(file, live.get(last + 1).file)) {
        long fetched = scannedBytes(first, last);
        daily.bytes += table.scans(age) * fetched;
        boolean small = table.meanBytes <= SMALL_FILE_BYTES;
        long behind = first == 0 && !small && behindBytes >= 16 * MIB ? behindBytes : 0;
        long shortGets = behind > 0 ? 1 : Math.min(last - first, SHORT_GETS);
        daily.gets += table.scans(age) * (shortGets + getsFor(behind, behind + fetched, small));
        first = last + 1;
      }
    }
    return daily;
  }

  private static boolean areScannedTogether(DataFile one, DataFile next) {
    return one.table == next.table && one.partition == next.partition;
  }

  /** With the holes between the files, and what is read ahead in vain. */
  private long scannedBytes(int first, int last) {
    long end = live.get(last).end;
    long span = end - live.get(first).start;
    return first == last
        ? span
        : span + Math.min(Math.min(span, MOST_AHEAD_BYTES), bodyBytes - end);
  }

  /** For this stretch of a scan. */
  private static long getsFor(long from, long to, boolean smallFiles) {
    long far = smallFiles ? Long.MAX_VALUE : FAR_BYTES;
    return pieces(Math.min(to, EARLY_BYTES) - from, 2 * MIB)
        + pieces(Math.min(to, far) - Math.max(from, EARLY_BYTES), 4 * MIB)
        + pieces(to - Math.max(from, far), 16 * MIB);
  }

  private static long pieces(long bytes, long pieceBytes) {
    return LongMath.divide(Math.max(0, bytes), pieceBytes, RoundingMode.CEILING);
  }

  /** How far a scan has come at this blob's end, if it goes on to this file. */
  long scannedBefore(DataFile next) {
    long bytes =
        files().filter(file -> areScannedTogether(file, next)).mapToLong(file -> file.bytes).sum();
    return bytes == bodyBytes ? behindBytes + bytes : bytes;
  }
}
