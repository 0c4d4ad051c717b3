package io.packfs.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.fusesource.leveldbjni.internal.NativeDB;
import org.fusesource.leveldbjni.internal.NativeIterator;
import org.fusesource.leveldbjni.internal.NativeOptions;
import org.fusesource.leveldbjni.internal.NativeReadOptions;
import org.fusesource.leveldbjni.internal.NativeWriteBatch;
import org.fusesource.leveldbjni.internal.NativeWriteOptions;
import org.jspecify.annotations.Nullable;

/**
 * LevelDB through JNI, perhaps Spark's copy of it. This avoids leveldbjni's {@code org.iq80}
 * facade, which clashes with the Java port's.
 */
final class NativeTable implements Table {
  /** Holds a few seconds of creates, so that LevelDB merges its files less often. */
  static final int WRITE_BUFFER_BYTES = 32 << 20;

  static final int OPEN_FILES = 200;

  private final NativeDB db;
  private final NativeReadOptions reading = new NativeReadOptions().verifyChecksums(true);
  private final NativeWriteOptions unsynced = new NativeWriteOptions();

  static void loadLibrary() {
    NativeDB.LIBRARY.load();
  }

  NativeTable(Path directory) throws IOException {
    NativeOptions options =
        new NativeOptions()
            .createIfMissing(true)
            .paranoidChecks(true)
            .writeBufferSize(WRITE_BUFFER_BYTES)
            .maxOpenFiles(OPEN_FILES);
    db = NativeDB.open(options, directory.toFile());
  }

  @Override
  public byte @Nullable [] get(Key key) throws IOException {
    return db.get(reading, key.array());
  }

  @Override
  public void write(List<Row> rows) throws IOException {
    NativeWriteBatch batch = new NativeWriteBatch();
    try {
      for (Row row : rows) {
        if (row.isDeleted()) {
          batch.delete(row.key().array());
        } else {
          batch.put(row.key().array(), row.value());
        }
      }
      db.write(unsynced, batch);
    } finally {
      batch.delete();
    }
  }

  @Override
  public Cursor scan(Key from) throws IOException {
    NativeIterator iterator = db.iterator(reading);
    iterator.seek(from.array());
    return new Cursor() {
      private boolean started;

      @Override
      public @Nullable Row next() throws IOException {
        if (started && iterator.isValid()) {
          iterator.next();
        }
        started = true;
        return iterator.isValid() ? new Row(new Key(iterator.key()), iterator.value()) : null;
      }

      @Override
      public void close() {
        iterator.delete();
      }
    };
  }

  @Override
  public void close() {
    db.delete();
  }
}
