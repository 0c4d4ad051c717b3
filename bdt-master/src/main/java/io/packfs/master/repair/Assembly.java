package io.packfs.master.repair;

import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.format.Unsettled;
import io.packfs.master.namespace.Rows;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one file's bytes are, by its row if it has one, and by the footers that know more. */
final class Assembly {
  /** The bytes between two offsets in a stored extent. The first is a block's start. */
  static final class Piece {
    final Extent extent;
    final long from;
    final long to;

    Piece(Extent extent, long from, long to) {
      this.extent = extent;
      this.from = from;
      this.to = to;
    }

    long start() {
      return extent.getFileOffset() + from;
    }

    long end() {
      return extent.getFileOffset() + to;
    }
  }

  private final NavigableMap<Long, Piece> pieces = new TreeMap<>();
  private long length;
  private boolean ended = true;
  private boolean readableIfCut;
  private boolean usesFooters;

  private Assembly() {}

  static Assembly ofFooters(NavigableMap<Long, List<Chunk>> writes) {
    Assembly file = new Assembly();
    writes.values().forEach(file::apply);
    return file;
  }

  static Assembly ofRow(
      StoredTable table, TreeWalk.Item item, NavigableMap<Long, List<Chunk>> writes)
      throws IOException {
    long knownId = table.gaps.knownThrough(item.entry);
    NavigableMap<Long, List<Chunk>> known = writes.headMap(knownId, true);
    NavigableMap<Long, List<Chunk>> later = writes.tailMap(knownId, false);
    // Footers stand in for the rows of extents that fell in a gap.
    Assembly file = table.gaps.any() ? ofFooters(known) : new Assembly();
    file.takeExtents(table, item, known);

    Unsettled row = null;
    if (item.inode.getUnsettled()) {
      row = table.get(Key.of(Rows.UNSETTLED, item.inode.getId()), Unsettled.parser());
      file.finishOpenWrite(item.inode, row, known);
    }
    later.values().forEach(file::apply);

    boolean servedSo = item.inode.getState() == Inode.State.CLOSED && later.isEmpty();
    boolean isLog = !later.isEmpty() || (row != null && row.getReadableIfCut());
    file.readableIfCut = servedSo || (isLog && !table.gaps.anyAfter(item.entry));
    return file;
  }

  private void takeExtents(
      StoredTable table, TreeWalk.Item item, NavigableMap<Long, List<Chunk>> writes)
      throws IOException {
    List<StoredTable.DatedExtent> extents = table.extentsOf(item.inode, item.entry);
    extents.sort(Comparator.comparingLong(dated -> dated.entry));
    Set<Extent> fromRows = new HashSet<>();
    for (StoredTable.DatedExtent dated : extents) {
      Extent extent = dated.extent;
      if (wasRewritten(extent, writes.tailMap(table.gaps.knownThrough(dated.entry), false))) {
        continue;
      }
      if (extent.hasStored()) {
        put(extent);
        fromRows.add(extent);
      } else {
        erase(extent.getFileOffset(), endOf(extent));
        writes.getOrDefault(extent.getBuffered().getWriteId(), List.of()).stream()
            .map(Chunk::getExtent)
            .filter(pushed -> pushed.getFileOffset() == extent.getFileOffset())
            .forEach(this::put);
      }
    }
    length = item.inode.getLength();
    erase(length, Long.MAX_VALUE);
    ended = true;
    usesFooters = pieces.values().stream().anyMatch(piece -> !fromRows.contains(piece.extent));
  }

  /** Whether the file was truncated into this extent, and appended to, in a gap. */
  private static boolean wasRewritten(Extent extent, NavigableMap<Long, List<Chunk>> newer) {
    return newer.values().stream()
        .anyMatch(chunks -> chunks.get(0).getWrite().getStartOffset() < endOf(extent));
  }

  private void finishOpenWrite(
      Inode inode, @Nullable Unsettled row, NavigableMap<Long, List<Chunk>> writes) {
    if (row != null
        && inode.getState() != Inode.State.OPEN
        && row.getPhase() != Unsettled.Phase.WRITING
        && row.getPhase() != Unsettled.Phase.ORPHANED) {
      return;
    }
    ended = false;
    long id = Math.max(row == null ? 0 : row.getWriteId(), writes.isEmpty() ? 0 : writes.lastKey());
    for (Chunk chunk : writes.getOrDefault(id, List.of())) {
      if (chunk.getExtent().getFileOffset() >= inode.getLength()) {
        add(chunk);
      } else if (chunk.getEndsFile() && endOf(chunk.getExtent()) == inode.getLength()) {
        ended = true;
      }
    }
  }

  /** A write starts at the file's end, so whatever lay beyond that had been truncated. */
  private void apply(List<Chunk> write) {
    length = write.get(0).getWrite().getStartOffset();
    erase(length, Long.MAX_VALUE);
    write.forEach(this::add);
  }

  private void add(Chunk chunk) {
    put(chunk.getExtent());
    length = endOf(chunk.getExtent());
    ended = chunk.getEndsFile();
    usesFooters = true;
  }

  private void put(Extent extent) {
    if (extent.getLength() > 0) {
      erase(extent.getFileOffset(), endOf(extent));
      pieces.put(extent.getFileOffset(), new Piece(extent, 0, extent.getLength()));
    }
  }

  private void erase(long from, long to) {
    pieces.subMap(from, to).clear();
    Map.Entry<Long, Piece> before = pieces.lowerEntry(from);
    if (before != null && before.getValue().end() > from) {
      pieces.put(before.getKey(), new Piece(before.getValue().extent, 0, from - before.getKey()));
    }
  }

  private static long endOf(Extent extent) {
    return extent.getFileOffset() + extent.getLength();
  }

  Collection<Piece> pieces() {
    return pieces.values();
  }

  long length() {
    return length;
  }

  /** Whether the last write is known to have reached its close. */
  boolean ended() {
    return ended;
  }

  /** Whether the volume itself would serve the file without its close, as it does a synced log. */
  boolean readableIfCut() {
    return readableIfCut;
  }

  boolean usesFooters() {
    return usesFooters;
  }
}
