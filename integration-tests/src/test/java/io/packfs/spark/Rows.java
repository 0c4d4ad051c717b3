package io.packfs.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.IntStream;

/** Rows that follow from their ids, so that a test knows what it must read back. */
final class Rows {
  private static final int PARTS = 3;

  private Rows() {}

  /** Selects the columns id, name and part, in two tasks. */
  static String query(int from, int to) {
    return "SELECT id, concat('row-', id) AS name, id %% %d AS part FROM range(%d, %d, 1, 2)"
        .formatted(PARTS, from, to);
  }

  /** What {@link #query} gives. */
  static List<String> between(int from, int to) {
    return IntStream.range(from, to).mapToObj(id -> id + ",row-" + id + "," + id % PARTS).toList();
  }

  static List<String> ids(int from, int to) {
    return IntStream.range(from, to).mapToObj(Integer::toString).toList();
  }

  /** Writes the input of a stream's batch. Streams take files in the order of their times. */
  static void writeBatch(Path directory, int batch, List<String> ids) throws IOException {
    Path file = directory.resolve(batch + ".json");
    Files.write(file, ids.stream().map(id -> "{\"id\":" + id + "}").toList());
    Files.setLastModifiedTime(file, FileTime.fromMillis(1000L * (batch + 1)));
  }
}
