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
    boolean synced;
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
  private int boots;
  long wallSkewMillis;
  boolean diskIsFull;
  boolean cutFromPeers;
  SimMachine cutFrom;
  boolean cutFromStore;

  /** Containers on one kernel share it. */
  String bootId;

  SimMachine(String name) {
    this.name = name;
    boot();
  }

  private void boot() {
    bootId = name + "-" + boots++;
  }

  /** Makes this a container beside {@code other}, with a copy of its files at the same paths. */
  void copy(SimMachine other) {
    bootId = other.bootId;
    wallSkewMillis = other.wallSkewMillis;
    other.files.forEach((path, file) -> files.put(path, copyOf(file)));
  }

  private static Object copyOf(Object file) {
    if (file instanceof Bytes bytes) {
      Bytes copy = new Bytes();
      copy.data = bytes.data.clone();
      copy.length = bytes.length;
      copy.synced = bytes.synced;
      return copy;
    }
    if (file instanceof Rows rows) {
      Rows copy = new Rows();
      copy.batches.addAll(rows.batches);
      copy.current.putAll(rows.current);
      copy.damaged = rows.damaged;
      return copy;
    }
    return file;
  }

  /** Flips a bit of a file, cuts it, zeroes a page of it or deletes it. */
  void damage(String path, Chance chance) {
    Bytes bytes = (Bytes) files.get(path);
    int at = chance.below(bytes.length);
    switch (chance.below(4)) {
      case 0 -> files.remove(path);
      case 1 -> {
        Arrays.fill(bytes.data, at, bytes.length, (byte) 0);
        bytes.length = at;
      }
      case 2 -> Arrays.fill(bytes.data, at, Math.min(bytes.length, at + 4096), (byte) 0);
      default -> bytes.data[at] ^= (byte) (1 << chance.below(8));
    }
  }

  /** Whoever holds the slot loses its lock, and another process may take the name. */
  void deleteSlot(Path slot) {
    files.subMap(slot + "/", slot + "0").clear();
    files.remove(slot.toString());
    locks.remove(slot);
  }

  /** Whatever was not synced may be gone, stale or torn. */
  void losePower(Chance chance) {
    boot();
    for (Map.Entry<String, Object> file : new TreeMap<>(files).entrySet()) {
      if (file.getValue() instanceof Bytes bytes && bytes.length > 0 && !bytes.synced) {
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
    boot();
    files.clear();
  }

  @Override
  public String toString() {
    return name;
  }
}
