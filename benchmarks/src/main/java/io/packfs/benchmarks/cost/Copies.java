package io.packfs.benchmarks.cost;

import io.packfs.config.Hint;
import io.packfs.config.StorageClass;
import io.packfs.master.gc.CompactionPolicy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fills new blobs with the files that one collection moves, as the master's copier does. */
final class Copies {
  /** What a file takes of the copier's memory, besides its bytes. */
  private static final int BYTES_PER_FILE = 700;

  private static final class Group {
    final StorageClass storageClass;
    final List<DataFile> files = new ArrayList<>();
    long bytes;

    Group(StorageClass storageClass) {
      this.storageClass = storageClass;
    }
  }

  private final int day;
  private final Map<List<Object>, Group> groups = new LinkedHashMap<>();
  private final List<Blob> blobs = new ArrayList<>();
  private long bytes;

  Copies(int day) {
    this.day = day;
  }

  void add(DataFile file, Optional<Hint> hint, StorageClass storageClass) {
    long size = file.bytes + BYTES_PER_FILE;
    while (bytes > 0 && bytes + size > CompactionPolicy.BLOB_BYTES) {
      sealLargest();
    }
    Group group =
        groups.computeIfAbsent(List.of(storageClass, hint), key -> new Group(storageClass));
    group.files.add(file);
    group.bytes += size;
    bytes += size;
  }

  List<Blob> finish() {
    while (!groups.isEmpty()) {
      sealLargest();
    }
    return blobs;
  }

  private void sealLargest() {
    Group group = Collections.max(groups.values(), Comparator.comparingLong(each -> each.bytes));
    groups.values().remove(group);
    bytes -= group.bytes;
    Blob blob = new Blob(group.files, group.storageClass, true, day);
    if (!blobs.isEmpty()) {
      DataFile first = blob.files().findFirst().orElseThrow();
      blob.behindBytes = blobs.get(blobs.size() - 1).scannedBefore(first);
    }
    blobs.add(blob);
  }
}
