package io.packfs.cli.bench;

import io.packfs.metrics.RequestCounts;
import java.io.Closeable;
import java.io.IOException;

/** One way to keep files in the store, for one step of a run. Small files may be used at once. */
interface Layout extends Closeable {
  /** As reports have it. */
  String name();

  void writeFile(long number, byte[] bytes) throws IOException;

  byte[] readFile(long number) throws IOException;

  /** How many threads may work on the large file. They take its parts in order. */
  int partThreads();

  void writePart(long number, byte[] bytes) throws IOException;

  byte[] readPart(long number, int length) throws IOException;

  /** Returns once all that was written is in the store. */
  void flush() throws IOException;

  RequestCounts requests();

  /** In directories of a thousand, and sorted as they are numbered. */
  static String pathOf(long number) {
    return "small/" + (10_000_000 + number / 1000) + "/" + (1000 + number % 1000);
  }
}
