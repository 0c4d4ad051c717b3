package io.packfs.benchmarks.cost;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Every file that a workload writes. All ways of storing it are billed for the same one. */
final class History {
  private static final int BILLED_DAYS = 365;

  final Workload workload;
  final int firstBilledDay;
  final int endDay;
  final List<DataFile> files;

  History(Workload workload, int firstBilledDay, int endDay, List<DataFile> files) {
    this.workload = workload;
    this.firstBilledDay = firstBilledDay;
    this.endDay = endDay;
    this.files = List.copyOf(files);
  }

  /** The billed year starts once every table has reached its full size. */
  static History draw(Workload workload, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int fullDay =
        workload.tables.stream().mapToInt(table -> table.retentionDays).max().orElseThrow();
    int endDay = fullDay + BILLED_DAYS;
    List<DataFile> files = new ArrayList<>();
    for (int day = 0; day < endDay; day++) {
      for (int index = 0; index < workload.tables.size(); index++) {
        PartitionedTable table = workload.tables.get(index);
        for (int file = 0; file < table.filesPerDay; file++) {
          drawVersions(table, index, day, random, files);
        }
      }
    }
    return new History(workload, fullDay, endDay, files);
  }

  private static void drawVersions(
      PartitionedTable table,
      int index,
      int partition,
      SplittableRandom random,
      List<DataFile> files) {
    long bytes = Math.round(table.meanBytes * (0.5 + random.nextDouble()));
    int dropDay = partition + table.retentionDays;
    double changes = table.rewrites + table.deletes;
    int day = partition;
    do {
      double wait =
          changes == 0
              ? table.retentionDays
              : 1 + Math.log1p(-random.nextDouble()) / Math.log1p(-changes);
      int goneDay = (int) Math.min(dropDay, day + wait);
      files.add(new DataFile(index, partition, bytes, day, goneDay));
      day = goneDay;
    } while (day < dropDay && random.nextDouble() * changes < table.rewrites);
  }

  PartitionedTable tableOf(DataFile file) {
    return workload.tables.get(file.table);
  }

  boolean isBilled(int day) {
    return day >= firstBilledDay && day < endDay;
  }

  double meanLiveBytes() {
    double byteDays = 0;
    for (DataFile file : files) {
      int days = Math.min(endDay, file.goneDay) - Math.max(firstBilledDay, file.writtenDay);
      byteDays += (double) file.bytes * Math.max(0, days);
    }
    return byteDays / (endDay - firstBilledDay);
  }
}
