package io.packfs.benchmarks.cost;

import io.packfs.config.Hint;
import io.packfs.config.StorageClass;
import io.packfs.config.Tariff;
import io.packfs.format.BlobRow;
import io.packfs.master.gc.BlobUse;
import io.packfs.master.gc.CompactionPolicy;
import io.packfs.price.Tiering;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Files laid end to end in one object, by directory. */
final class Blob {
  static final int FOOTER_BYTES_PER_FILE = 50;

  // A scan's GETs grow over its first files, and it then reads ahead by as far as it has come.
  private static final int SHORT_GETS = 5;
  private static final long GET_BYTES = 2 << 20;
  private static final long MOST_AHEAD_BYTES = 32 << 20;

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
      daily.gets += table.lookups * getsFor(file.bytes);
      daily.opens += table.reads(age);
      daily.endDay = Math.min(daily.endDay, age < table.hotDays ? day + 1 : file.goneDay);
      if (last + 1 == live.size() || !areScannedTogether(file, live.get(last + 1).file)) {
        long fetched = scannedBytes(first, last);
        daily.bytes += table.scans(age) * fetched;
        daily.gets += table.scans(age) * (Math.min(last - first, SHORT_GETS) + getsFor(fetched));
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

  private static long getsFor(long bytes) {
    return (bytes + GET_BYTES - 1) / GET_BYTES;
  }
}
