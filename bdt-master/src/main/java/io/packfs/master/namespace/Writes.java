package io.packfs.master.namespace;

import io.packfs.blob.Attributes;
import io.packfs.blob.Chunk;
import io.packfs.blob.Write;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Unsettled.Phase;
import io.packfs.protocol.Create;
import io.packfs.protocol.Inode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The life of a write, from its create or append to its last chunk. */
public final class Writes {
  private final Transaction txn;
  private final Tree tree;

  public Writes(Transaction txn) {
    this.txn = txn;
    this.tree = new Tree(txn);
  }

  public Write create(Create request) throws IOException {
    String path = request.getPath();
    List<String> names = Names.splitNew(path);
    if (names.isEmpty()) {
      throw isDirectory(Kind.ALREADY_EXISTS, path);
    }
    String maker = request.getMakeParents() ? request.getOwner() : null;
    Node parent = tree.directory(Names.parent(names), maker, null);
    Node existing = tree.at(parent.placeOf(Names.last(names)));
    if (existing != null) {
      if (existing.isDirectory()) {
        throw isDirectory(Kind.ALREADY_EXISTS, path);
      }
      if (!request.getOverwrite()) {
        checkNotOpen(existing, path);
        throw new PackException(Kind.ALREADY_EXISTS, path + " already exists");
      }
      tree.unlink(existing);
    }
    Attributes.Builder attributes =
        tree.newAttributes(parent, request.getOwner(), request.getMode());
    Inode inode = Inode.newBuilder().setId(txn.newId()).setAttributes(attributes).build();
    Node node = tree.link(parent, Names.last(names), inode);
    return begin(UnsettledFile.of(txn, node), node.id(), path);
  }

  public Write append(String path) throws IOException {
    Node node = tree.get(path);
    if (node.isDirectory()) {
      throw isDirectory(Kind.IS_DIRECTORY, path);
    }
    if (node.inode.getState() == Inode.State.LOST) {
      throw new PackException(
          Kind.DATA_LOST,
          "Cannot append to "
              + path
              + ": some of its bytes never reached the bucket. Restart its writer's machine on the"
              + " same state directory, or replace the file.");
    }
    checkNotOpen(node, path);
    UnsettledFile file = UnsettledFile.of(txn, node);
    file.dropParkedChunks();
    // A failed append must not take the earlier bytes with it.
    file.row.setReadableIfCut(true).clearNameWhenWhole();
    return begin(file, txn.newId(), path);
  }

  private static Write begin(UnsettledFile file, long writeId, String path) {
    file.row.setWriteId(writeId).setPhase(Phase.WRITING);
    file.save();
    return Write.newBuilder()
        .setId(writeId)
        .setFileId(file.inode.getId())
        .setStartOffset(file.inode.getLength())
        .setPath(path)
        .setAttributes(file.inode.getAttributes())
        .build();
  }

  public void extend(Chunk chunk) throws IOException {
    UnsettledFile file = leased(chunk.getWrite());
    long length = file.inode.getLength();
    if (chunk.getExtent().getFileOffset() == length) {
      file.append(chunk, Phase.ENDED);
      if (chunk.getExtent().hasBuffered() && chunk.getExtent().getLength() > 0) {
        txn.await(chunk);
      }
    } else if (Extents.end(chunk.getExtent()) > length) {
      throw new IOException(
          String.format(
              "A write to %s continues at byte %d, but the file has %d. Write the file again.",
              chunk.getWrite().getPath(), chunk.getExtent().getFileOffset(), length));
    }
    if (chunk.getEndsFile()) {
      file.row.setPhase(Phase.ENDED);
      file.touch();
    }
    file.save();
  }

  public void markSynced(Write write) throws IOException {
    UnsettledFile file = leased(write);
    if (!file.row.getReadableIfCut()) {
      file.row.setReadableIfCut(true);
      file.save();
    }
  }

  public void abandon(Write write) throws IOException {
    UnsettledFile file = ifLeased(write);
    if (file != null) {
      file.row.setPhase(Phase.ENDED);
      file.dropParkedChunks();
      file.save();
    }
  }

  private UnsettledFile leased(Write write) throws IOException {
    UnsettledFile file = ifLeased(write);
    if (file == null) {
      throw new PackException(
          Kind.LEASE_LOST,
          write.getPath() + " was deleted or replaced while it was open, so this write is dropped");
    }
    return file;
  }

  private @Nullable UnsettledFile ifLeased(Write write) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, write.getFileId());
    if (file == null || file.row.getWriteId() != write.getId()) {
      return null;
    }
    Phase phase = file.row.getPhase();
    return phase == Phase.WRITING || phase == Phase.CLOSE_EXPECTED ? file : null;
  }

  private static void checkNotOpen(Node file, String path) throws PackException {
    if (file.inode.getState() == Inode.State.OPEN) {
      throw new PackException(
          Kind.BEING_WRITTEN, path + " is open for writing: close that stream first");
    }
  }

  private static PackException isDirectory(Kind kind, String path) {
    return new PackException(kind, path + " is a directory");
  }
}
