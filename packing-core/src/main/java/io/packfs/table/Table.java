package io.packfs.table;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A sorted map on local disk. Thread-safe; its owner closes it once no thread is using it. */
public interface Table extends Closeable {
  byte @Nullable [] get(Key key) throws IOException;

  /** Applies all the rows or none. */
  void write(List<Row> rows) throws IOException;

  /** The rows as they are now, whatever is written later. */
  Cursor scan(Key from) throws IOException;

  /** Opens or creates a LevelDB: the native one, or the Java port where no library loads. */
  static Table open(Path directory) throws IOException {
    Files.createDirectories(directory);
    try {
      NativeTable.loadLibrary();
    } catch (LinkageError e) {
      LoggerFactory.getLogger(Table.class)
          .info("Using the slower Java LevelDB, as the native one does not load: {}", e.toString());
      return new PortableTable(directory);
    }
    return new NativeTable(directory);
  }
}
