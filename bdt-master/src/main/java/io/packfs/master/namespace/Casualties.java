package io.packfs.master.namespace;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.packfs.format.Unsettled;
import io.packfs.format.Unsettled.Phase;
import io.packfs.format.Writer;
import io.packfs.protocol.Inode;
import io.packfs.protocol.KeyPaths;
import io.packfs.protocol.Loss;
import io.packfs.state.AwaitedChunk;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** What becomes of files when their writer, their worker or their master is gone. */
public final class Casualties {
  private final Transaction txn;

  public Casualties(Transaction txn) {
    this.txn = txn;
  }

  public static boolean isUnfinishedOverwrite(Unsettled row) {
    return row.getReplaces() && !row.hasSupersedesAt() && row.getPhase() == Phase.WRITING;
  }

  boolean isLost(String path, long fileId) throws IOException {
    Node node = new Tree(txn).find(PathNames.split(path));
    return node != null && node.id() == fileId && node.inode.getState() == Inode.State.LOST;
  }

  /** The client that has this file open for writing, if any. */
  public Optional<Long> writerOf(String path) throws IOException {
    Node node = new Tree(txn).get(path);
    return node.inode.getState() == Inode.State.OPEN
        ? Optional.of(UnsettledFile.of(txn, node).row.getClient())
        : Optional.empty();
  }

  /** Makes an open file lost, until its writer shows itself. It may have left that one's scope. */
  public void orphan(long fileId, long fencedClient) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, fileId);
    if (file != null && file.row.getPhase() == Phase.WRITING && !dropIfUpload(file)) {
      new LossRows(txn).widenLatestOf(fencedClient, file.path());
      file.row.setPhase(Phase.ORPHANED).clearLossAccepted();
      saveUnfinished(file);
    }
  }

  /** Ends a write whose client is gone. As on HDFS, the file ends at its last acknowledged byte. */
  public void endLease(long fileId, long client) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, fileId);
    if (file != null && file.row.getClient() == client && !dropIfUpload(file)) {
      if (file.row.clearClient().getPhase() != Phase.ORPHANED) {
        file.end();
      }
      saveUnfinished(file);
    }
  }

  /** Nobody was told that it had arrived, and nobody can finish it. */
  private boolean dropIfUpload(UnsettledFile file) throws IOException {
    boolean upload = KeyPaths.isUpload(file.path());
    if (upload) {
      new Tree(txn).unlink(file.node());
    }
    return upload;
  }

  /** An overwrite that was neither closed nor synced is undone. */
  void saveUnfinished(UnsettledFile file) throws IOException {
    if (file.row.hasSupersedesAt()) {
      file.save();
    } else {
      new Replacements(txn).revert(file);
    }
  }

  /** The file's path if it is lost and nobody had accepted that. */
  public Optional<String> unacceptedLoss(long fileId) throws IOException {
    UnsettledFile file = ifLost(fileId);
    return file == null || file.row.getLossAccepted() ? Optional.empty() : Optional.of(file.path());
  }

  public Optional<String> pathIfLost(long fileId) throws IOException {
    UnsettledFile file = ifLost(fileId);
    return file == null ? Optional.empty() : Optional.of(file.path());
  }

  public void accept(long fileId) throws IOException {
    UnsettledFile file = ifLost(fileId);
    if (file != null) {
      file.row.setLossAccepted(true);
      file.save();
    }
  }

  /** Moves a lost file to /lost+found. Returns false if a barrier may have made its start safe. */
  public boolean setAside(long fileId) throws IOException {
    UnsettledFile file = ifLost(fileId);
    if (file != null && !file.row.getReadableIfCut()) {
      new LossRows(txn).endHealingAt(file.path());
      new LostAndFound(txn).setAside(file);
      return true;
    }
    return file == null;
  }

  private @Nullable UnsettledFile ifLost(long fileId) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, fileId);
    return file != null && file.inode.getState() == Inode.State.LOST ? file : null;
  }

  /**
   * Marks as lost the files of chunks that will not be pushed, and records whose they were.
   *
   * @param recentRows the inodes that changed since the last journal entry, so all of these files'
   */
  public void markLost(
      List<AwaitedChunk> chunks, List<Row> recentRows, LongFunction<Writer> writers)
      throws IOException {
    Map<Long, Loss.Builder> byClient = new LinkedHashMap<>();
    ListMultimap<Long, Loss.Builder> byFile = ArrayListMultimap.create();
    for (AwaitedChunk chunk : chunks) {
      Loss.Builder loss =
          byClient.computeIfAbsent(
              chunk.getClient(),
              client ->
                  new LossRows(txn).begin(Loss.Cause.WORKER, writers.apply(client)).clearMadeAt());
      // A chunk in a log of format 1 does not say when it was made.
      long madeAt = chunk.getMadeAt() == 0 ? loss.getMark() : chunk.getMadeAt();
      loss.setMadeAt(Math.max(loss.getMadeAt(), madeAt));
      loss.setMissingChunks(loss.getMissingChunks() + 1);
      byFile.put(chunk.getFileId(), loss);
      Key key = Key.of(Rows.MISSING, chunk.getWriteId(), chunk.getFileOffset());
      txn.put(key, Rows.quantity(loss.getMark()));
    }
    new Replacements(txn)
        .forgetLost(byFile.keySet())
        .forEach((file, path) -> note(byFile.get(file), path, false));
    for (Row row : recentRows) {
      Node node = Node.of(row, txn);
      if (byFile.containsKey(node.id())) {
        markLost(UnsettledFile.of(txn, node), byFile.get(node.id()));
      }
    }
    for (Loss.Builder loss : byClient.values()) {
      new LossRows(txn).add(loss);
    }
  }

  /** There is a loss for each of its chunks. */
  private void markLost(UnsettledFile file, List<Loss.Builder> losses) throws IOException {
    file.row.setMissingExtents(file.row.getMissingExtents() + losses.size()).clearLossAccepted();
    if (new Tree(txn).pathOf(file.row.getPlace()) == null) {
      file.save();
      return;
    }
    String path = file.path();
    Replacements replacements = new Replacements(txn);
    replacements.settle(file);
    note(losses, path, !replacements.revert(file));
  }

  private static void note(List<Loss.Builder> losses, String path, boolean mayHeal) {
    for (Loss.Builder loss : losses) {
      LossRows.widen(loss, Scopes.aroundFile(path));
      loss.setMissingChunks(mayHeal ? loss.getMissingChunks() : 0);
    }
  }
}
