package io.packfs.master.gc;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.ExtentUse;
import io.packfs.table.Cursor;
import io.packfs.table.Disk;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.Table;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts uses on disk, in a table that lasts for one census. */
final class Scratch implements Closeable {
  /** Uses in the order of their keys. */
  final class Uses implements Closeable {
    private final Key prefix;
    private final Cursor rows;

    private Uses(Key prefix) throws IOException {
      this.prefix = prefix;
      this.rows = table.scan(prefix);
    }

    @Nullable ExtentUse next() throws IOException {
      Row row = rows.next();
      return row == null || !row.key().startsWith(prefix) ? null : ExtentUse.parseFrom(row.value());
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }

  private static final int BATCH_ROWS = 1000;

  private final Disk disk;
  private final Path directory;
  private final Table table;
  private final List<Row> batch = new ArrayList<>();
  private long count;

  Scratch(Disk disk, Path directory) throws IOException {
    this.disk = disk;
    this.directory = directory;
    try {
      disk.delete(directory);
      this.table = disk.openTable(directory);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Uses with equal numbers stay in the order in which they came. */
  void add(char kind, long[] numbers, ExtentUse use) throws IOException {
    long[] unique = Arrays.copyOf(numbers, numbers.length + 1);
    unique[numbers.length] = count++;
    batch.add(new Row(Key.of(kind, unique), use.toByteArray()));
    if (batch.size() == BATCH_ROWS) {
      flush();
    }
  }

  Uses scan(Key prefix) throws IOException {
    flush();
    return new Uses(prefix);
  }

  private void flush() throws IOException {
    try {
      if (!batch.isEmpty()) {
        table.write(batch);
      }
    } catch (IOException e) {
      throw unusable(e);
    }
    batch.clear();
  }

  private PackException unusable(IOException cause) {
    return new PackException(
        Kind.UNAVAILABLE,
        String.format(
            "Cannot write to %s: %s. Free space there, or set fs.pack.state.dir to another disk.",
            directory, cause.getMessage()),
        cause);
  }

  @Override
  public void close() throws IOException {
    try (Closeable deleting = () -> disk.delete(directory)) {
      table.close();
    }
  }
}
