package io.packfs.master.namespace;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Blocks;
import io.packfs.blob.Extent;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobTotals;
import io.packfs.format.MonthRow;
import io.packfs.protocol.Contents;
import io.packfs.protocol.Inode;
import io.packfs.protocol.SnapshotPaths;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.ScratchTable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Counts what a volume holds, for people to see. Unlike a collection's census it reads a table that
 * goes on changing, so a file that moves meanwhile may count twice or not at all.
 */
public final class Inventory {
  private static final int TENTHS = 10;

  /** In the scratch table: a blob, and the start and end of some live bytes in it. */
  private static final char RUN = 'r';

  private static final byte[] PRESENT = {1};

  private final Transaction.Runner table;
  private final ScratchTable runs;
  private final LongConsumer progress;
  private final Contents.Builder contents = Contents.newBuilder();

  private long entries;
  private long parentId = -1;

  /** Empty if that directory has been deleted, and its rows wait for the reclaimer. */
  private Optional<List<String>> parentPath = Optional.empty();

  /** Files that are neighbours by name mostly are in their blob too, and share one row. */
  private BlobRange run = BlobRange.getDefaultInstance();

  private Inventory(Transaction.Runner table, ScratchTable runs, LongConsumer progress) {
    this.table = table;
    this.runs = runs;
    this.progress = progress;
    contents.addAllBlobsByTenthLive(Collections.nCopies(TENTHS, 0L));
  }

  /**
   * Leaves the time and the journal's length to the caller.
   *
   * @param progress hears how many files there are so far
   */
  public static Contents.Builder take(
      Transaction.Runner table, ScratchTable scratch, LongConsumer progress) throws IOException {
    Inventory inventory = new Inventory(table, scratch, progress);
    table.forEachRow(Rows.ENTRY, inventory::addEntry);
    inventory.endRun();
    progress.accept(inventory.contents.getFiles());
    table.forEachRow(Rows.BLOB, inventory::addBlob);
    return inventory
        .contents
        .addAllLosses(table.run(txn -> new LossRows(txn).ofData()))
        .setMonth(monthIn(table))
        .setDone(true);
  }

  /** What needs no scan of the files or the blobs. */
  public static Contents summary(Transaction.Runner table) throws IOException {
    BlobTotals totals = BlobRows.totals(table);
    Contents.Builder summary =
        Contents.newBuilder().setBlobs(totals.getBlobs()).setBlobBytes(totals.getBytes());
    summary.setMonth(monthIn(table));
    table.forEachRow(
        Rows.UNSETTLED,
        row -> {
          if (table.run(txn -> isLost(UnsettledFile.find(txn, row.key().number(0))))) {
            summary.setLostFiles(summary.getLostFiles() + 1);
          }
        });
    return summary.addAllLosses(table.run(txn -> new LossRows(txn).ofData())).build();
  }

  private static MonthRow monthIn(Transaction.Runner table) throws IOException {
    return table.run(txn -> new Month(txn).plus(MonthRow.getDefaultInstance()));
  }

  private static boolean isLost(@Nullable UnsettledFile file) {
    return file != null && file.inode.getState() == Inode.State.LOST;
  }

  private void addEntry(Row row) throws IOException {
    if (++entries % Rows.PAGE == 0) {
      progress.accept(contents.getFiles());
    }
    long parent = row.key().number(0);
    if (parent != parentId) {
      parentId = parent;
      parentPath =
          table.run(txn -> Optional.ofNullable(new Tree(txn).pathOf(Rows.place(parent, ""))));
    }
    if (parentPath.isEmpty()) {
      return;
    }
    Inode inode = Inode.parseFrom(row.value());
    if (!parentPath.get().contains(SnapshotPaths.DIRECTORY)
        && !row.key().name().equals(SnapshotPaths.DIRECTORY)) {
      count(inode);
    }
    addExtents(inode);
  }

  private void count(Inode inode) {
    if (inode.getDirectory()) {
      contents.setDirectories(contents.getDirectories() + 1);
      return;
    }
    contents.setFiles(contents.getFiles() + 1);
    contents.setFileBytes(contents.getFileBytes() + inode.getLength());
    if (inode.getState() == Inode.State.LOST) {
      contents.setLostFiles(contents.getLostFiles() + 1);
    }
  }

  private void addExtents(Inode stored) throws IOException {
    boolean buffered = stored.getExtentsList().stream().anyMatch(Extent::hasBuffered);
    Inode inode = buffered ? table.run(txn -> Extents.placed(stored, txn::placed)) : stored;
    long end = addExtents(inode.getExtentsList(), 0);
    while (end < inode.getLength()) {
      long from = end;
      end = addExtents(table.run(txn -> Extents.page(txn, inode.getId(), from)), Long.MAX_VALUE);
    }
  }

  /** Returns where the last one ends in its file. */
  private long addExtents(List<Extent> extents, long ifNone) throws IOException {
    for (Extent extent : extents) {
      if (extent.hasStored()) {
        addLive(extent.getStored());
      }
    }
    return extents.isEmpty() ? ifNone : Blocks.end(extents.get(extents.size() - 1));
  }

  private void addLive(BlobRange range) throws IOException {
    if (range.getBlob().equals(run.getBlob()) && range.getOffset() == endOf(run)) {
      run = run.toBuilder().setLength(run.getLength() + range.getLength()).build();
    } else {
      endRun();
      run = range;
    }
  }

  private void endRun() throws IOException {
    BlobId blob = run.getBlob();
    runs.put(
        Key.of(
            RUN,
            blob.getWorker(),
            blob.getTimestampMillis(),
            blob.getFooterOffset(),
            run.getOffset(),
            endOf(run)),
        PRESENT);
  }

  private void addBlob(Row row) throws IOException {
    BlobId id = Rows.blobOf(row.key());
    long size = BlobRow.parseFrom(row.value()).getSize();
    long body = id.getFooterOffset();
    long live = liveBytesOf(id);
    double share = body == 0 ? 0 : Math.min(1, (double) live / body);
    int tenth = Math.min(TENTHS - 1, (int) (share * TENTHS));
    contents
        .setBlobs(contents.getBlobs() + 1)
        .setBlobBytes(contents.getBlobBytes() + size)
        .setLiveBytes(contents.getLiveBytes() + live)
        // With their share of the footer, as a collection counts them.
        .setDeadBytes(contents.getDeadBytes() + Math.round(size * (1 - share)))
        .setBlobsByTenthLive(tenth, contents.getBlobsByTenthLive(tenth) + 1);
  }

  /** Bytes that several files share count once. */
  private long liveBytesOf(BlobId id) throws IOException {
    Cursor rows =
        runs.scan(Key.of(RUN, id.getWorker(), id.getTimestampMillis(), id.getFooterOffset()));
    long live = 0;
    long reached = 0;
    for (Row row = rows.next(); row != null; row = rows.next()) {
      long end = Math.max(reached, row.key().number(4));
      live += end - Math.max(reached, row.key().number(3));
      reached = end;
    }
    return live;
  }

  private static long endOf(BlobRange range) {
    return range.getOffset() + range.getLength();
  }
}
