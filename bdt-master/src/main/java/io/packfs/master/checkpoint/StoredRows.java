package io.packfs.master.checkpoint;

import com.google.protobuf.UnsafeByteOperations;
import io.packfs.format.Malformed;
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

  public static Row decode(StoredRow row) {
    return new Row(Key.of(row.getKey()), row.hasValue() ? row.getValue().toByteArray() : null);
  }
}
