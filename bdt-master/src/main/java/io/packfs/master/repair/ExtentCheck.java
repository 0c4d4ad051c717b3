package io.packfs.master.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Extent;
import io.packfs.env.Environment;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Checks many extents against the store, in the order of their blobs, and remembers the flaws. */
final class ExtentCheck {
  /** What is wrong with an extent. */
  static final class Flaw {
    /** How much of the extent comes before the damage. */
    final long intactBytes;

    final String why;

    Flaw(long intactBytes, String why) {
      this.intactBytes = intactBytes;
      this.why = why;
    }
  }

  private final Remains remains;
  private final Scratch scratch;
  private final Environment env;
  private boolean anyFlaw;

  ExtentCheck(Remains remains, Scratch scratch, Environment env) {
    this.remains = remains;
    this.scratch = scratch;
    this.env = env;
  }

  /** Call it after the table is loaded: a blob is older than the entry that names it. */
  void listBlobs(Visitor<BlobId> visitor) throws IOException {
    remains.list(
        BlobNames.PREFIX,
        "",
        object -> {
          Optional<BlobId> blob = BlobNames.parse(object.key());
          if (blob.isPresent()) {
            byte[] size = ByteBuffer.allocate(Long.BYTES).putLong(object.size()).array();
            scratch.put(sizeKey(blob.get()), size);
            visitor.visit(blob.get());
          }
        });
  }

  /** Empty if the listing did not have the blob. */
  OptionalLong sizeOf(BlobId blob) throws IOException {
    byte[] size = scratch.get(sizeKey(blob));
    return size == null ? OptionalLong.empty() : OptionalLong.of(ByteBuffer.wrap(size).getLong());
  }

  void want(Extent stored) throws IOException {
    scratch.put(key(Scratch.WANTED, stored), stored.toByteArray());
  }

  /** Checks the wanted extents, and with {@code deep} their bytes. Visits each of their blobs. */
  void run(boolean deep, Visitor<BlobId> visitor) throws IOException {
    try (ExtentReads reads = new ExtentReads(remains, env)) {
      String blob = "";
      OptionalLong size = OptionalLong.empty();
      Cursor rows = scratch.scan(Key.of(Scratch.WANTED));
      for (Row row = rows.next(); row != null; row = rows.next()) {
        Extent extent = Extent.parseFrom(row.value());
        BlobRange range = extent.getStored();
        String key = BlobNames.key(range.getBlob());
        if (!key.equals(blob)) {
          blob = key;
          size = sizeOf(range.getBlob());
          visitor.visit(range.getBlob());
        }
        if (size.isEmpty() || size.getAsLong() < range.getOffset() + range.getLength()) {
          String why = size.isEmpty() ? " is missing" : " is cut short";
          note(extent, 0, key + why);
        } else if (deep) {
          reads.read(extent, extent.getLength(), noting(extent));
        }
      }
      reads.finish();
    }
  }

  @Nullable Flaw flawOf(Extent stored) throws IOException {
    byte[] flaw = anyFlaw ? scratch.get(key(Scratch.FLAW, stored)) : null;
    return flaw == null
        ? null
        : new Flaw(
            ByteBuffer.wrap(flaw).getLong(),
            new String(flaw, Long.BYTES, flaw.length - Long.BYTES, UTF_8));
  }

  private ExtentReads.Blocks noting(Extent extent) {
    return new ExtentReads.Blocks() {
      @Override
      public void intact(byte[] bytes, int offset, int length) {}

      @Override
      public void damaged(long offset, String why) throws IOException {
        if (flawOf(extent) == null) {
          note(extent, offset, why);
        }
      }
    };
  }

  private void note(Extent extent, long intactBytes, String why) throws IOException {
    byte[] text = why.getBytes(UTF_8);
    ByteBuffer flaw = ByteBuffer.allocate(Long.BYTES + text.length).putLong(intactBytes).put(text);
    scratch.put(key(Scratch.FLAW, extent), flaw.array());
    anyFlaw = true;
  }

  private static Key sizeKey(BlobId blob) {
    return Key.of(
        Scratch.SIZE, blob.getWorker(), blob.getTimestampMillis(), blob.getFooterOffset());
  }

  private static Key key(char kind, Extent stored) {
    BlobRange range = stored.getStored();
    BlobId blob = range.getBlob();
    return Key.of(
        kind,
        blob.getWorker(),
        blob.getTimestampMillis(),
        blob.getFooterOffset(),
        range.getOffset(),
        range.getLength());
  }
}
