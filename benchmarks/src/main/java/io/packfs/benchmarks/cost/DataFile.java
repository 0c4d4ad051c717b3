package io.packfs.benchmarks.cost;

import java.util.Comparator;

/** One version of a file. It is stored from the start of one day to the start of another. */
final class DataFile {
  /** By directory, as blobs are laid out. */
  static final Comparator<DataFile> BY_DIRECTORY =
      Comparator.<DataFile>comparingInt(file -> file.table)
          .thenComparingInt(file -> file.partition);

  /** Its index in the workload. */
  final int table;

  final int partition;
  final long bytes;
  final int writtenDay;
  final int goneDay;

  DataFile(int table, int partition, long bytes, int writtenDay, int goneDay) {
    this.table = table;
    this.partition = partition;
    this.bytes = bytes;
    this.writtenDay = writtenDay;
    this.goneDay = goneDay;
  }
}
