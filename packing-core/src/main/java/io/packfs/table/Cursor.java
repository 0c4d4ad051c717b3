package io.packfs.table;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Rows in key order. */
public interface Cursor extends Closeable {
  /** Null at the end. */
  @Nullable Row next() throws IOException;

  @Override
  default void close() throws IOException {}
}
