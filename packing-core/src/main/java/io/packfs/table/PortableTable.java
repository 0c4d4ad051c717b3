package io.packfs.table;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.DBException;
import org.iq80.leveldb.DBIterator;
import org.iq80.leveldb.Options;
import org.iq80.leveldb.WriteBatch;
import org.iq80.leveldb.impl.Iq80DBFactory;
import org.jspecify.annotations.Nullable;

/** LevelDB's Java port, for platforms without the native library. */
final class PortableTable implements Table {
  private interface Call<T> {
    T run() throws IOException;
  }

  private final DB db;

  PortableTable(Path directory) throws IOException {
    Options options =
        new Options()
            .createIfMissing(true)
            .writeBufferSize(NativeTable.WRITE_BUFFER_BYTES)
            .maxOpenFiles(NativeTable.OPEN_FILES);
    db = shielded(() -> Iq80DBFactory.factory.open(directory.toFile(), options));
  }

  @Override
  public byte @Nullable [] get(Key key) throws IOException {
    return shielded(() -> Optional.ofNullable(db.get(key.array()))).orElse(null);
  }

  @Override
  public void write(List<Row> rows) throws IOException {
    try (WriteBatch batch = db.createWriteBatch()) {
      for (Row row : rows) {
        if (row.isDeleted()) {
          batch.delete(row.key().array());
        } else {
          batch.put(row.key().array(), row.value());
        }
      }
      shielded(
          () -> {
            db.write(batch);
            return batch;
          });
    }
  }

  @Override
  public Cursor scan(Key from) throws IOException {
    DBIterator iterator =
        shielded(
            () -> {
              DBIterator opened = db.iterator();
              opened.seek(from.array());
              return opened;
            });
    return new Cursor() {
      @Override
      public @Nullable Row next() throws IOException {
        if (!shielded(iterator::hasNext)) {
          return null;
        }
        Map.Entry<byte[], byte[]> entry = shielded(iterator::next);
        return new Row(new Key(entry.getKey()), entry.getValue());
      }

      @Override
      public void close() throws IOException {
        iterator.close();
      }
    };
  }

  @Override
  public void close() throws IOException {
    db.close();
  }

  /** Hides the caller's interrupt flag, which would close channels that all threads share. */
  private static <T> T shielded(Call<T> call) throws IOException {
    boolean interrupted = Thread.interrupted();
    try {
      return call.run();
    } catch (DBException e) {
      throw new IOException("The local table failed: " + e.getMessage(), e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
