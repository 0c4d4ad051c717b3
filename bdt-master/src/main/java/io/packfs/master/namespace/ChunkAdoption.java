package io.packfs.master.namespace;

import io.packfs.api.SafetyRule;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.Write;
import io.packfs.format.Gap;
import io.packfs.format.Quantity;
import io.packfs.format.Unsettled.Phase;
import io.packfs.format.Writer;
import io.packfs.protocol.KeyPaths;
import io.packfs.protocol.Loss;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.Collection;

/**
 * Gives a chunk from a footer to its file. Chunks may come in any order and more than once. One
 * whose file was deleted, or has it already, is ignored.
 */
public final class ChunkAdoption {
  private final Transaction txn;

  public ChunkAdoption(Transaction txn) {
    this.txn = txn;
  }

  /**
   * Notes that no id after {@code lastKnownId} and before {@code firstId} is part of history, but
   * those of the clients that have replayed.
   */
  public void noteGap(long lastKnownId, long firstId, Collection<Long> replayed) {
    Gap.Builder gap = Gap.newBuilder().setAfter(lastKnownId).addAllReplayed(replayed);
    txn.put(Key.of(Rows.GAP, firstId), gap.build());
  }

  /**
   * Adopts a chunk whose extent names its blob.
   *
   * @param lastId the newest id that history knows
   */
  public void adopt(Chunk chunk, long lastId) throws IOException {
    new LossRows(txn).noteFound(chunk);
    long writeId = chunk.getWrite().getId();
    UnsettledFile file = UnsettledFile.find(txn, chunk.getWrite().getFileId());
    if (file != null
        && file.row.getMissingExtents() > 0
        && Extents.heal(txn, file.inode, writeId, chunk.getExtent())) {
      file.row.setMissingExtents(file.row.getMissingExtents() - 1);
      file.save();
      return;
    }
    if (file == null || file.row.getWriteId() != writeId) {
      boolean unknown = noticeIfUnknown(writeId, lastId) || mayHaveLostItsLink(writeId);
      if (OldIds.isForgotten(txn, writeId) || (unknown && !wasReplayed(chunk.getWrite()))) {
        if (!wasNeverAcknowledged(chunk.getWrite())) {
          new LostAndFound(txn).adopt(chunk);
        }
        return;
      }
      keepIfCutOff(chunk);
    }
    if (file != null && receive(txn, file, chunk)) {
      new LostAndFound(txn).saveAndName(file);
    }
  }

  /**
   * Whether history lacks an id that a blob has. If no takeover explains that, the bucket has lost
   * journal entries, and this notes the loss, which holds the blobs that it may concern.
   */
  @SafetyRule("bucket: a blob that history lacks is kept")
  public boolean noticeIfUnknown(long id, long lastId) throws IOException {
    boolean unknown = id > lastId || liesIn(Rows.GAP, id);
    LossRows losses = new LossRows(txn);
    if (unknown && id > losses.all().getLatestGap()) {
      losses.noteGap();
      losses.add(losses.begin(Loss.Cause.TAKEOVER, Writer.getDefaultInstance()).addScope("/"));
    }
    return unknown;
  }

  private static boolean wasNeverAcknowledged(Write unjournaled) {
    return unjournaled.getByGateway() || KeyPaths.isUpload(unjournaled.getPath());
  }

  /** A writer that has replayed lost nothing, so a second copy of its chunk is no find. */
  @SafetyRule("a replayed write is part of history")
  private boolean wasReplayed(Write write) throws IOException {
    return nextAfter(Rows.GAP, write.getId()).getReplayedList().contains(write.getClient());
  }

  /** The write may have had more bytes acknowledged, which must not vanish if they turn up. */
  void cutOff(UnsettledFile file) throws IOException {
    long writeId = file.row.getWriteId();
    if (txn.get(Key.of(Rows.FOUND, writeId), Quantity.parser()) != null) {
      return;
    }
    txn.put(Key.of(Rows.CUT_OFF, writeId), Rows.quantity(file.inode.getLength()));
    Key parked = Key.of(Rows.PARKED, file.inode.getId());
    for (Row chunk : txn.scan(parked, parked, Integer.MAX_VALUE)) {
      keepIfCutOff(Chunk.parseFrom(chunk.value()));
    }
  }

  private void keepIfCutOff(Chunk chunk) throws IOException {
    Quantity end = txn.get(Key.of(Rows.CUT_OFF, chunk.getWrite().getId()), Quantity.parser());
    Extent extent = chunk.getExtent();
    if (end != null && extent.getFileOffset() >= end.getValue() && extent.getLength() > 0) {
      Write rest = chunk.getWrite().toBuilder().setStartOffset(end.getValue()).build();
      new LostAndFound(txn).adopt(chunk.toBuilder().setWrite(rest).build());
    }
  }

  /** Returns whether the file took the chunk, now or for later. */
  static boolean receive(Transaction txn, UnsettledFile file, Chunk chunk) throws IOException {
    Phase phase = file.row.getPhase();
    long offset = chunk.getExtent().getFileOffset();
    if (file.row.getWriteId() != chunk.getWrite().getId()
        || (phase != Phase.WRITING && phase != Phase.ORPHANED)
        || offset < file.inode.getLength()) {
      return false;
    }
    if (offset > file.inode.getLength()) {
      txn.put(Key.of(Rows.PARKED, file.inode.getId(), offset), chunk);
      file.row.setHasParkedChunks(true);
      return true;
    }
    Chunk next = chunk;
    while (next != null) {
      file.append(next, file.row.getClient() == 0 ? Phase.ENDED : Phase.CLOSE_EXPECTED);
      Key key = Key.of(Rows.PARKED, file.inode.getId(), file.inode.getLength());
      next = file.row.getHasParkedChunks() ? txn.get(key, Chunk.parser()) : null;
      if (next != null) {
        txn.delete(key);
      }
    }
    return true;
  }

  /** Unless history has lost changes since, a put that is not linked was never acknowledged. */
  @SafetyRule("a put whose link is lost is kept")
  private boolean mayHaveLostItsLink(long writeId) throws IOException {
    return writeId < new LossRows(txn).all().getLatestGap() && liesIn(Rows.GRANT, writeId);
  }

  /** Whether a row of this kind spans the id. */
  private boolean liesIn(char kind, long writeId) throws IOException {
    return nextAfter(kind, writeId).getAfter() < writeId;
  }

  private Gap nextAfter(char kind, long id) throws IOException {
    for (Row gap : txn.scan(Key.of(kind), Key.of(kind, id + 1), 1)) {
      return Gap.parseFrom(gap.value());
    }
    return Gap.newBuilder().setAfter(Long.MAX_VALUE).build();
  }
}
