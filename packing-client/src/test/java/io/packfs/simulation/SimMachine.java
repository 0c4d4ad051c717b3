package io.packfs.simulation;

import io.packfs.table.Key;
import io.packfs.table.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What outlives a process: a disk's contents, a wall clock, and the state of the cables. */
final class SimMachine {
  /** A file's bytes. */
  static final class Bytes {
    byte[] data = new byte[0];
    int length;
  }

  /** A table, as the batches that made it. */
  static final class Rows {
    final List<List<Row>> batches = new ArrayList<>();
    final NavigableMap<Key, Row> current = new TreeMap<>();
    boolean damaged;

    void apply(List<Row> batch) {
      for (Row row : batch) {
        if (row.isDeleted()) {
          current.remove(row.key());
        } else {
          current.put(row.key(), row);
        }
      }
    }
  }

  final String name;

  /** Each path is a directory ({@code ""}), {@link Bytes} or {@link Rows}. */
  final NavigableMap<String, Object> files = new TreeMap<>();

  final Map<Path, SimProcess> locks = new HashMap<>();
  int boots;
  long wallSkewMillis;
  boolean diskIsFull;
  boolean cutFromPeers;
  boolean cutFromStore;

  SimMachine(String name) {
    this.name = name;
  }

  /** PackFS syncs nothing locally, so any of it may be gone, stale or torn. */
  void losePower(Chance chance) {
    boots++;
    for (Map.Entry<String, Object> file : new TreeMap<>(files).entrySet()) {
      if (file.getValue() instanceof Bytes bytes && bytes.length > 0) {
        int at = chance.below(bytes.length);
        switch (chance.below(6)) {
          case 0 -> files.remove(file.getKey());
          case 1 -> bytes.length = at;
          case 2 -> Arrays.fill(bytes.data, at, Math.min(bytes.length, at + 4096), (byte) 0);
          default -> {}
        }
      } else if (file.getValue() instanceof Rows rows) {
        rows.batches.subList(chance.below(rows.batches.size() + 1), rows.batches.size()).clear();
        rows.current.clear();
        rows.batches.forEach(rows::apply);
        rows.damaged = chance.oneIn(6);
      }
    }
  }

  void replace() {
    boots++;
    files.clear();
  }

  @Override
  public String toString() {
    return name;
  }
}
