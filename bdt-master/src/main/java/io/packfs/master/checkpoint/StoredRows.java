package io.packfs.master.checkpoint;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.packfs.format.Malformed;
import io.packfs.format.Page;
import io.packfs.format.StoredRow;
import io.packfs.master.namespace.RowRules;
import io.packfs.table.Key;
import io.packfs.table.Row;

/** Converts rows to and from their form in the bucket. */
public final class StoredRows {
  private StoredRows() {}

  public static StoredRow encode(Row row) {
    StoredRow.Builder stored = StoredRow.newBuilder().setKey(row.key().toByteString());
    if (!row.isDeleted()) {
      stored.setValue(UnsafeByteOperations.unsafeWrap(row.value()));
    }
    return stored.build();
  }

  public static void check(StoredRow row) throws Malformed {
    RowRules.check(row.getKey(), row.hasValue() ? row.getValue() : null);
  }

  public static void checkPage(Page page) throws Malformed {
    ByteString previous = ByteString.EMPTY;
    for (StoredRow row : page.getRowsList()) {
      check(row);
      Malformed.unless(row.hasValue(), "a page holds a deleted row");
      Malformed.unless(
          ByteString.unsignedLexicographicalComparator().compare(previous, row.getKey()) < 0,
          "a page's rows are out of order");
      previous = row.getKey();
    }
  }

  public static Row decode(StoredRow row) {
    return new Row(Key.of(row.getKey()), row.hasValue() ? row.getValue().toByteArray() : null);
  }
}
