package io.packfs.master.namespace;

import io.packfs.format.AwaitedChunk;
import io.packfs.format.Unsettled.Phase;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What becomes of files when their writer or their worker is gone. */
public final class Losses {
  private static final int PAGE = 1000;

  private final Transaction txn;

  public Losses(Transaction txn) {
    this.txn = txn;
  }

  /** The ids, after {@code afterId}, of some files that may still get bytes. */
  public long[] unsettledFiles(long afterId) throws IOException {
    return txn.scan(Key.of(Rows.UNSETTLED), Key.of(Rows.UNSETTLED, afterId + 1), PAGE).stream()
        .mapToLong(row -> row.key().number(0))
        .toArray();
  }

  /**
   * Ends the write, if any, of a process that is gone.
   *
   * @param historyIsWhole whether the table has all that was acknowledged. If so, the file ends at
   *     its last acknowledged byte, as on HDFS. If not, its close may have been acknowledged.
   */
  public void endWrite(long fileId, boolean historyIsWhole) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, fileId);
    if (file == null) {
      return;
    }
    Phase phase = file.row.getPhase();
    if (phase == Phase.WRITING && !historyIsWhole) {
      file.row.setPhase(Phase.ORPHANED);
      file.save();
    } else if (phase == Phase.WRITING || phase == Phase.CLOSE_EXPECTED) {
      file.row.setPhase(Phase.ENDED);
      file.dropParkedChunks();
      file.save();
    }
  }

  /**
   * Marks as lost the files of chunks that will not be pushed.
   *
   * @param recentRows the rows that changed since the last journal entry, so all of these files'
   */
  public void markLost(List<AwaitedChunk> chunks, List<Row> recentRows) throws IOException {
    Map<Long, Integer> missing = new HashMap<>();
    chunks.forEach(chunk -> missing.merge(chunk.getFileId(), 1, Integer::sum));
    for (Row row : recentRows) {
      if (row.isDeleted() || row.key().kind() != Rows.ENTRY) {
        continue;
      }
      Inode inode = Extents.placed(Inode.parseFrom(row.value()), txn::placed);
      Integer count = missing.get(inode.getId());
      if (count != null) {
        Node node = new Node(Rows.place(row.key().number(0), row.key().name()), inode);
        UnsettledFile file = UnsettledFile.of(txn, node);
        file.row.setMissingExtents(file.row.getMissingExtents() + count);
        file.save();
      }
    }
  }
}
