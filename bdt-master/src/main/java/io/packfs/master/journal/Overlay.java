package io.packfs.master.journal;

import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The newest version of each row that the backlog changed, tombstones included. */
final class Overlay {
  private static final class Cell {
    Row row;

    Cell(Row row) {
      this.row = row;
    }
  }

  // Look-ups are most of a call's work, and a hash is several times faster than the tree.
  private final Map<Key, Cell> byKey = new HashMap<>();
  private final NavigableMap<Key, Cell> sorted = new TreeMap<>();

  @Nullable Row get(Key key) {
    Cell cell = byKey.get(key);
    return cell == null ? null : cell.row;
  }

  void put(Row row) {
    Cell cell = byKey.get(row.key());
    if (cell == null) {
      cell = new Cell(row);
      byKey.put(row.key(), cell);
      sorted.put(row.key(), cell);
    }
    cell.row = row;
  }

  /** Drops a version that the journal now has, unless a newer one replaced it. */
  @SuppressWarnings("ReferenceEquality") // Each version is an object of its own.
  void shed(Row row) {
    if (get(row.key()) == row) {
      byKey.remove(row.key());
      sorted.remove(row.key());
    }
  }

  Cursor scan(Key from) {
    Iterator<Cell> cells = sorted.tailMap(from).values().iterator();
    return () -> cells.hasNext() ? cells.next().row : null;
  }
}
