package io.packfs.master.namespace;

import io.packfs.blob.Blocks;
import io.packfs.blob.Checksums;
import io.packfs.blob.Extent;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Concat;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Truncate;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Truncate and concat, which cut and move extents and copy no bytes. A buffered extent is known by
 * its offset and length, so they wait until a barrier has put the extents in the bucket.
 */
public final class TruncateAndConcat {
  /** The call must be made again after a barrier. */
  public static final class StillBuffered extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final Transaction txn;
  private final Writes writes;

  public TruncateAndConcat(Transaction txn) {
    this.txn = txn;
    this.writes = new Writes(txn, 0);
  }

  public boolean truncate(Truncate request) throws IOException {
    UnsettledFile file = writes.takeOver(request.getPath());
    long length = request.getLength();
    if (file.inode.getId() != request.getFileId() || length > file.inode.getLength()) {
      return false;
    }
    List<Extent> removed = stored(file, length);
    if (removed.isEmpty()) {
      return true;
    }
    Extent cut = removed.get(0);
    long kept = length - cut.getFileOffset();
    if (kept % Checksums.BLOCK_BYTES != 0
        && cut.getChecksums((int) (kept / Checksums.BLOCK_BYTES)) != request.getOldChecksum()) {
      return false;
    }
    Extent rest = Blocks.cut(cut, kept, request.getNewChecksum());
    for (int i = removed.size() - 1; i >= 0; i--) {
      Extents.removeLast(txn, file.inode, removed.get(i));
    }
    Extents.append(txn, file.inode, rest);
    file.touch();
    file.save();
    return true;
  }

  /** A log or an appended file may have bytes from before a barrier, which must stay. */
  public long cutLostEnd(String path) throws IOException {
    Node node = new Tree(txn).get(path);
    if (node.inode.getState() != Inode.State.LOST) {
      return node.inode.getLength();
    }
    UnsettledFile file = UnsettledFile.of(txn, node);
    List<Extent> extents = Extents.from(txn, file.inode, 0);
    int intact = 0;
    while (intact < extents.size() && !extents.get(intact).hasBuffered()) {
      intact++;
    }
    if (extents.stream().filter(Extent::hasBuffered).count() > file.row.getMissingExtents()) {
      throw new StillBuffered();
    }
    for (int i = extents.size() - 1; i >= intact; i--) {
      Extents.removeLast(txn, file.inode, extents.get(i));
    }
    file.end();
    file.row.clearMissingExtents();
    file.noteFinished();
    new Replacements(txn).settle(file);
    file.save();
    return file.inode.getLength();
  }

  public void concat(Concat request) throws IOException {
    if (request.getSourcesCount() == 0) {
      throw refused(request, "name at least one source");
    }
    UnsettledFile target = writes.takeOver(request.getTarget());
    // A buffered target could be lost, and take with it bytes that a barrier had made safe.
    stored(target, 0);
    Set<Long> seen = new HashSet<>(Set.of(target.inode.getId()));
    Map<String, UnsettledFile> sources = new LinkedHashMap<>();
    for (String path : request.getSourcesList()) {
      UnsettledFile source = writes.takeOver(path);
      if (!seen.add(source.inode.getId())) {
        throw refused(request, path + " is named twice");
      }
      sources.put(path, source);
    }
    for (Map.Entry<String, UnsettledFile> source : sources.entrySet()) {
      for (Extent extent : stored(source.getValue(), 0)) {
        Extent moved = extent.toBuilder().setFileOffset(target.inode.getLength()).build();
        Extents.append(txn, target.inode, moved);
      }
      new Namespace(txn).delete(source.getKey(), false);
    }
    target.touch();
    target.save();
  }

  private List<Extent> stored(UnsettledFile file, long offset) throws IOException {
    List<Extent> extents = Extents.from(txn, file.inode, offset);
    if (extents.stream().anyMatch(Extent::hasBuffered)) {
      throw new StillBuffered();
    }
    return extents;
  }

  private static PackException refused(Concat request, String why) {
    return Kind.INVALID_ARGUMENT.failure(
        "Cannot concatenate onto %s: %s", request.getTarget(), why);
  }
}
