package io.packfs.master.repair;

import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.Table;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A temporary table for all that grows with the volume. The volume's rows keep their lower-case
 * letters, and notes about them have upper-case ones. For one thread.
 */
final class Scratch {
  /** An inode's id, to the key of its newest row. */
  static final char PLACE = 'P';

  /** A file whose row was replaced after a gap, in which it may have moved. */
  static final char DISPLACED = 'D';

  /** A directory that a walk has entered. */
  static final char VISITED = 'V';

  /** A file's id, a sighting's id, 1 for a copy, and an offset, to the chunk. */
  static final char CHUNK = 'C';

  /** A file's last sighting, inverted to put the newest first, and the file's id. */
  static final char LATEST = 'L';

  /** A blob that a check has looked at, to its verdict. */
  static final char VERDICT = 'B';

  /** A blob, to its size in the store. */
  static final char SIZE = 'S';

  /** A range of a blob, to the extent that it should hold. */
  static final char WANTED = 'W';

  /** A range of a blob and two offsets in it, to what is wrong between them. */
  static final char FLAW = 'F';

  private static final int BATCH_ROWS = 256;

  private final Table table;
  private final Map<Key, Row> pending = new HashMap<>();

  Scratch(Table table) {
    this.table = table;
  }

  void put(Key key, byte[] value) throws IOException {
    pending.put(key, new Row(key, value));
    if (pending.size() >= BATCH_ROWS) {
      flush();
    }
  }

  void mark(Key key) throws IOException {
    put(key, new byte[] {1});
  }

  /** Removes the rows whose letter is between these two, or one of them. */
  void clear(char first, char last) throws IOException {
    for (char kind = first; kind <= last; kind++) {
      Cursor rows = scan(Key.of(kind));
      for (Row row = rows.next(); row != null; row = rows.next()) {
        pending.put(row.key(), new Row(row.key(), null));
      }
    }
    flush();
  }

  byte @Nullable [] get(Key key) throws IOException {
    Row row = pending.get(key);
    return row == null ? table.get(key) : row.value();
  }

  boolean has(Key key) throws IOException {
    return get(key) != null;
  }

  /** The rows with a prefix, from a key on. The cursor holds nothing that must be closed. */
  Cursor scan(Key prefix, Key from) {
    return new Cursor() {
      private final Deque<Row> page = new ArrayDeque<>();
      private @Nullable Key rest = from;

      @Override
      public @Nullable Row next() throws IOException {
        if (page.isEmpty() && rest != null) {
          rest = readPage(prefix, rest, page);
        }
        return page.poll();
      }
    };
  }

  Cursor scan(Key prefix) {
    return scan(prefix, prefix);
  }

  private @Nullable Key readPage(Key prefix, Key from, Deque<Row> page) throws IOException {
    flush();
    try (Cursor rows = table.scan(from)) {
      for (Row row = rows.next(); row != null && row.key().startsWith(prefix); row = rows.next()) {
        if (page.size() == BATCH_ROWS) {
          return row.key();
        }
        page.add(row);
      }
    }
    return null;
  }

  private void flush() throws IOException {
    if (!pending.isEmpty()) {
      table.write(new ArrayList<>(pending.values()));
      pending.clear();
    }
  }
}
