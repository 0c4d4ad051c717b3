package io.packfs.master.journal;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.env.Environment;
import io.packfs.format.VolumeContext;
import io.packfs.master.namespace.Transaction;
import io.packfs.store.ObjectStore;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table as a checkpoint has it. It never changes, takes no lock, and only reads. */
public final class CheckpointView implements Transaction {
  public final Checkpoint checkpoint;
  final PageCache pages;

  /** It has a cache of its own, so that a walk over the table does not empty the master's. */
  public CheckpointView(Checkpoint checkpoint, VolumeContext volume) {
    this(checkpoint, volume.store, volume.env);
  }

  public CheckpointView(Checkpoint checkpoint, ObjectStore store, Environment env) {
    this.checkpoint = checkpoint;
    this.pages = new PageCache(store, env);
  }

  public Optional<Row> row(Key key) throws IOException {
    return Optional.ofNullable(checkpoint.get(key, pages)).map(value -> new Row(key, value));
  }

  /** The rows from this key on, perhaps past its kind. It reads ahead only as they are taken. */
  public Cursor rowsFrom(Key from) {
    return checkpoint.scan(
        Key.of(from.kind()), from, (page, at, ahead) -> pages.child(page, at, 0));
  }

  @Override
  public <T extends MessageLite> @Nullable T get(Key key, Parser<T> parser) throws IOException {
    byte[] value = checkpoint.get(key, pages);
    return value == null ? null : parser.parseFrom(value);
  }

  @Override
  public List<Row> scan(Key prefix, Key from, int limit) throws IOException {
    return checkpoint.scan(prefix, from, pages).take(prefix, limit);
  }

  @Override
  public long nowMillis() {
    return checkpoint.manifest.getMadeMillis();
  }

  @Override
  public Extent placed(Extent extent) {
    return extent;
  }

  @Override
  public void put(Key key, MessageLite value) {
    throw immutable();
  }

  @Override
  public void insert(Key key, MessageLite value) {
    throw immutable();
  }

  @Override
  public void delete(Key key) {
    throw immutable();
  }

  @Override
  public long newId() {
    throw immutable();
  }

  @Override
  public void await(Chunk chunk) {
    throw immutable();
  }

  private static IllegalStateException immutable() {
    return new IllegalStateException("A checkpoint cannot change");
  }
}
