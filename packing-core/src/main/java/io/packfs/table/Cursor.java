package io.packfs.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows in key order. */
public interface Cursor extends Closeable {
  /** Null at the end. */
  @Nullable Row next() throws IOException;

  /** The next rows that are not deleted, for as long as they have this prefix. */
  default List<Row> take(Key prefix, int limit) throws IOException {
    List<Row> rows = new ArrayList<>();
    while (rows.size() < limit) {
      Row row = next();
      if (row == null || !row.key().startsWith(prefix)) {
        break;
      }
      if (!row.isDeleted()) {
        rows.add(row);
      }
    }
    return rows;
  }

  @Override
  default void close() throws IOException {}
}
