package io.packfs.benchmarks.cost;

import java.util.List;

/** Tables that one job writes together, in a volume of their own. */
final class Workload {
  private static final long KIB = 1024;

  static final List<Workload> ALL =
      List.of(
          new Workload(
              "Archive",
              "200 files of 256 KiB a day, kept 365 days, each read about once. 0.06% change a day.",
              1,
              10,
              new PartitionedTable(200, 256 * KIB, 365).changed(0.0005, 0.0001).read(0.002, 0.001)),
          new Workload(
              "Monthly reports",
              "500 files of 64 KiB a day, kept 180 days, scanned monthly. 0.15% change a day.",
              1,
              10,
              new PartitionedTable(500, 64 * KIB, 180)
                  .changed(0.001, 0.0005)
                  .read(1.0 / 30, 0.001)),
          new Workload(
              "Mixed lives",
              "A job writes 500 files of 256 KiB that stay 7 days and are scanned daily, beside 200 of 128 KiB that stay 180 and are seldom read.",
              1,
              10,
              new PartitionedTable(500, 256 * KIB, 7).read(1, 0),
              new PartitionedTable(200, 128 * KIB, 180).changed(0.001, 0).read(0.002, 0.001)),
          new Workload(
              "Steady updates",
              "500 files of 128 KiB a day, kept 90 days, scanned daily. 1.2% change a day.",
              1,
              10,
              new PartitionedTable(500, 128 * KIB, 90).changed(0.01, 0.002).read(1, 0.01)),
          new Workload(
              "Stream and lookups",
              "A commit of 2 files of 64 KiB every 5 minutes, kept 90 days. Lookups read a tenth of them a day, around the clock.",
              288,
              24 * 60,
              new PartitionedTable(576, 64 * KIB, 90).read(0, 0.1)),
          new Workload(
              "Large files that cool",
              "50 files of 8 MiB a day, kept 365 days, scanned daily for 30 days and then seldom.",
              1,
              10,
              new PartitionedTable(50, 8192 * KIB, 365).read(0.002, 0).scannedWhileNew(30, 1)),
          new Workload(
              "Wrong hint",
              "200 files of 256 KiB a day, kept 180 days, read every 10 days: 30 times what the hint says.",
              1,
              10,
              new PartitionedTable(200, 256 * KIB, 180)
                  .changed(0.0005, 0.0001)
                  .read(0.05, 0.05)
                  .hintUnderstatesReads(30)));

  final String name;
  final String description;
  final int commitsPerDay;

  /** How long each day clients call the master, which renews its lease meanwhile. */
  final int busyMinutes;

  final List<PartitionedTable> tables;

  Workload(
      String name,
      String description,
      int commitsPerDay,
      int busyMinutes,
      PartitionedTable... tables) {
    this.name = name;
    this.description = description;
    this.commitsPerDay = commitsPerDay;
    this.busyMinutes = busyMinutes;
    this.tables = List.of(tables);
  }
}
