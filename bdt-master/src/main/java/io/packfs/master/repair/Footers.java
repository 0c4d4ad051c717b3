package io.packfs.master.repair;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Chunk;
import io.packfs.blob.Footer;
import io.packfs.blob.Write;
import io.packfs.format.Envelope;
import io.packfs.format.Quantity;
import io.packfs.master.namespace.Rows;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The chunks of all readable footers, by file and write. */
final class Footers {
  private final Remains remains;
  private final StoredTable table;

  /** The first id after each takeover, to the last one that history knew before it. */
  private final NavigableMap<Long, Long> takeovers = new TreeMap<>();

  /** The table must be loaded. */
  Footers(Remains remains, StoredTable table) throws IOException {
    this.remains = remains;
    this.table = table;
    Cursor rows = table.scratch.scan(Key.of(Rows.GAP));
    for (Row row = rows.next(); row != null; row = rows.next()) {
      Quantity lastKnown = StoredTable.parse(row, Quantity.parser());
      if (lastKnown != null) {
        takeovers.put(row.key().number(0), lastKnown.getValue());
      }
    }
  }

  /** Null if the footer is damaged. */
  @Nullable Footer read(BlobId blob) throws IOException {
    Footer footer =
        remains.read(Envelope.FOOTER, BlobNames.key(blob), blob.getFooterOffset(), Footer.parser());
    if (footer == null) {
      return null;
    }
    for (Chunk chunk : footer.getChunksList()) {
      Write write = chunk.getWrite();
      // History went on without such an append, so its bytes make a file of their own.
      long file = wasDisowned(write.getId()) ? write.getId() : write.getFileId();
      table.scratch.put(
          Key.of(Scratch.CHUNK, ~file, write.getId(), chunk.getExtent().getFileOffset()),
          BlobLayout.placed(chunk, blob).toByteArray());
    }
    return footer;
  }

  /** Whether a master granted the write, and was replaced before it journaled that. */
  boolean wasDisowned(long writeId) {
    Map.Entry<Long, Long> takeover = takeovers.higherEntry(writeId);
    return takeover != null && takeover.getValue() < writeId;
  }

  /** A file's writes by id, each with its chunks in order. */
  NavigableMap<Long, List<Chunk>> writesOf(long fileId) throws IOException {
    NavigableMap<Long, List<Chunk>> writes = new TreeMap<>();
    Cursor rows = table.scratch.scan(Key.of(Scratch.CHUNK, ~fileId));
    for (Row row = rows.next(); row != null; row = rows.next()) {
      writes
          .computeIfAbsent(row.key().number(1), id -> new ArrayList<>())
          .add(Chunk.parseFrom(row.value()));
    }
    return writes;
  }

  /** Visits the id of each file, newest first. */
  void forEachFile(Visitor<Long> visitor) throws IOException {
    long previous = 0;
    Cursor rows = table.scratch.scan(Key.of(Scratch.CHUNK));
    for (Row row = rows.next(); row != null; row = rows.next()) {
      long file = ~row.key().number(0);
      if (file != previous) {
        visitor.visit(file);
      }
      previous = file;
    }
  }
}
