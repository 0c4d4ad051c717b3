package io.packfs.table;

import org.jspecify.annotations.Nullable;

/** A key with its value, or with none if the row is deleted. Nobody changes the value's bytes. */
public final class Row {
  private final Key key;
  private final byte @Nullable [] value;

  public Row(Key key, byte @Nullable [] value) {
    this.key = key;
    this.value = value;
  }

  public Key key() {
    return key;
  }

  public boolean isDeleted() {
    return value == null;
  }

  public byte[] value() {
    if (value == null) {
      throw new IllegalStateException("Row " + key + " is deleted");
    }
    return value;
  }

  public byte @Nullable [] valueOrNull() {
    return value;
  }
}
