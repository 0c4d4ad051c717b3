package io.packfs.benchmarks.load;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** Where the files go. Paths start with a slash. Any thread may call. */
interface Storage extends Closeable {
  OutputStream create(String path, long bytes) throws IOException;

  InputStream open(String path) throws IOException;

  /** The names in a directory, in the order that it gives them. */
  default List<String> list(String directory) throws IOException {
    throw new IOException("This side cannot list " + directory);
  }

  default void rename(String from, String to) throws IOException {
    throw new IOException("This side cannot rename " + from);
  }

  default void deleteTree(String path) throws IOException {
    throw new IOException("This side cannot delete " + path);
  }

  @Override
  default void close() throws IOException {}
}
