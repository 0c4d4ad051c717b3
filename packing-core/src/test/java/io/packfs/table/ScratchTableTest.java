package io.packfs.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchTableTest {
  /** Several batches, and the last one unwritten. */
  private static final int ROWS = 1000;

  @TempDir Path parent;

  @Test
  void clearingAPrefixLeavesItsNeighbours() throws IOException {
    try (ScratchTable table = open()) {
      for (long number = ROWS - 1; number >= 0; number--) {
        for (char kind = 'A'; kind <= 'C'; kind++) {
          table.mark(Key.of(kind, number));
        }
      }

      table.clear(Key.of('B'));

      assertThat(table.has(Key.of('B', ROWS - 1))).isFalse();
      assertThat(numbers(table, 'B')).isEmpty();
      assertThat(numbers(table, 'A'))
          .isEqualTo(numbers(table, 'C'))
          .isEqualTo(LongStream.range(0, ROWS).boxed().toList());
    }
  }

  @Test
  void closingLeavesNothing() throws IOException {
    try (ScratchTable table = open()) {
      table.mark(Key.of('A'));
      assertThat(parent).isNotEmptyDirectory();
    }

    assertThat(parent).isEmptyDirectory();
  }

  private ScratchTable open() throws IOException {
    return new ScratchTable(Disk.local(), parent.resolve("table"));
  }

  private static List<Long> numbers(ScratchTable table, char kind) throws IOException {
    List<Long> numbers = new ArrayList<>();
    Cursor rows = table.scan(Key.of(kind));
    for (Row row = rows.next(); row != null; row = rows.next()) {
      numbers.add(row.key().number(0));
    }
    return numbers;
  }
}
