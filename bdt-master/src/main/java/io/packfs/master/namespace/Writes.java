package io.packfs.master.namespace;

import io.packfs.blob.Attributes;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Chunk;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.format.Unsettled.Phase;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Create;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Opened;
import io.packfs.protocol.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The life of a write, from its create or append to its last chunk. */
public final class Writes {
  private final Transaction txn;
  private final Tree tree;
  private final long client;

  public Writes(Transaction txn, long client) {
    this.client = client;
    this.txn = txn;
    this.tree = new Tree(txn);
  }

  public Opened create(Create request) throws IOException {
    String path = request.getPath();
    List<String> names = PathNames.splitNew(path);
    if (names.isEmpty()) {
      throw isDirectory(Kind.ALREADY_EXISTS, path);
    }
    String maker = request.getMakeParents() ? request.getOwner() : null;
    Node parent = tree.directory(PathNames.parent(names), maker, null);
    Node existing = tree.at(parent.placeOf(PathNames.last(names)));
    Replacements replacements = new Replacements(txn);
    List<Inode> older = List.of();
    if (existing != null) {
      if (existing.isDirectory()) {
        throw isDirectory(Kind.ALREADY_EXISTS, path);
      }
      if (!request.getOverwrite()) {
        checkNotOpen(existing, path);
        throw Kind.ALREADY_EXISTS.failure("%s already exists", path);
      }
      older = replacements.displace(existing);
    }
    Attributes.Builder attributes =
        tree.newAttributes(parent, request.getOwner(), request.getMode());
    Inode inode = Inode.newBuilder().setId(txn.newId()).setAttributes(attributes).build();
    Node node =
        tree.link(
            parent,
            PathNames.last(names),
            ExtendedAttributeRows.inheriting(txn, parent, inode, request.getUmasked()));
    UnsettledFile file = UnsettledFile.of(txn, node);
    file.row.setPhase(Phase.WRITING);
    replacements.keep(older, file);
    return begin(file, node.id(), path);
  }

  public Opened append(String path) throws IOException {
    UnsettledFile file = takeOver(path);
    // For the hint above it.
    tree.directory(PathNames.parent(PathNames.split(path)), null, null);
    // A failed append must not take the earlier bytes with it.
    file.row.setReadableIfCut(true);
    return begin(file, txn.newId(), path);
  }

  /** A closed file that is about to change. No chunk of an earlier write may reach it after. */
  UnsettledFile takeOver(String path) throws IOException {
    Node node = tree.get(path);
    if (node.isDirectory()) {
      throw isDirectory(Kind.IS_DIRECTORY, path);
    }
    if (node.inode.getState() == Inode.State.LOST) {
      throw Kind.DATA_LOST.failure(
          "Cannot change %s: some of its bytes never reached the bucket. Restart the process"
              + " that buffered them on its state directory, or replace the file.",
          path);
    }
    checkNotOpen(node, path);
    UnsettledFile file = UnsettledFile.of(txn, node);
    if (file.row.getPhase() == Phase.CLOSE_EXPECTED) {
      new Answers(txn).recordClosed(file.row.getClient(), file.row.getWriteId());
    }
    boolean orphaned = file.row.getPhase() == Phase.ORPHANED;
    if (orphaned) {
      new ChunkAdoption(txn).cutOff(file);
    }
    file.end();
    file.row.clearNameWhenWhole();
    file.inode.setChangedAt(txn.newId()).clearDigests();
    if (orphaned) {
      file.save();
    }
    return file;
  }

  private Opened begin(UnsettledFile file, long writeId, String path) throws IOException {
    file.row.setWriteId(writeId).setClient(client).setPhase(Phase.WRITING);
    file.save();
    Write.Builder write = Write.newBuilder();
    tree.hint(path).ifPresent(write::setHint);
    if (file.inode.getTruncated()) {
      write.setContents(Extents.contentsOf(txn, file.inode.build()));
    }
    write
        .setId(writeId)
        .setClient(client)
        .setFileId(file.inode.getId())
        .setStartOffset(file.inode.getLength())
        .setPath(path)
        .setAttributes(file.inode.getAttributes());
    return Opened.newBuilder().setWrite(write).setDirectoriesMade(tree.directoriesMade()).build();
  }

  /** A slice that a footer has brought may be collected by now, so only a new one is noted. */
  public void extendWithSlice(PushedBlob slice) throws IOException {
    if (extend(BlobLayout.placed(slice.getFooter().getChunks(0), slice.getId()))) {
      BlobRow known = new BlobRows(txn).find(slice.getId());
      if (known != null && known.getDead()) {
        throw RowRules.contradiction(
            BlobNames.key(slice.getId()) + " is dead, yet a writer has it");
      }
      new BlobRows(txn).note(slice);
    }
  }

  /** Adds the next chunk to its file. Returns false if a footer has already brought it. */
  public boolean extend(Chunk chunk) throws IOException {
    UnsettledFile leased = ifLeased(chunk.getWrite());
    if (leased == null && new Answers(txn).wasClosed(client, chunk.getWrite().getId())) {
      return false;
    }
    UnsettledFile file = resume(leased, chunk.getWrite(), chunk.getExtent().getFileOffset());
    boolean isNew = chunk.getExtent().getFileOffset() == file.inode.getLength();
    boolean awaited = isNew && chunk.getExtent().hasBuffered() && chunk.getExtent().getLength() > 0;
    if (isNew) {
      file.append(chunk, Phase.ENDED);
    }
    if (chunk.getEndsFile()) {
      file.end();
      file.touch();
    }
    if (awaited) {
      txn.await(chunk);
    } else {
      new Replacements(txn).settle(file);
    }
    file.save();
    return isNew;
  }

  public void markSynced(Write write, long length) throws IOException {
    UnsettledFile file = resume(ifLeased(write), write, length);
    file.row.setReadableIfCut(true);
    finish(file);
  }

  private void finish(UnsettledFile file) throws IOException {
    file.noteFinished();
    new Replacements(txn).settle(file);
    file.save();
  }

  public void abandon(Write write) throws IOException {
    UnsettledFile file = ifLeased(write);
    if (file != null && file.row.getPhase() != Phase.ORPHANED) {
      file.end();
      new Casualties(txn).saveUnfinished(file);
    }
  }

  /** Fences the file's writer, also one that has vanished and may yet return. */
  public void recover(String path) throws IOException {
    Node node = tree.get(path);
    if (node.inode.getState() == Inode.State.OPEN) {
      UnsettledFile file = UnsettledFile.of(txn, node);
      file.end();
      finish(file);
    } else if (node.isDirectory() || node.inode.getUnsettled()) {
      takeOver(path).save();
    }
  }

  public void discard(Write write) throws IOException {
    UnsettledFile file = ifLeased(write);
    if (file != null && write.getId() == write.getFileId() && !file.row.getReplaces()) {
      tree.unlink(file.node());
    } else {
      abandon(write);
    }
  }

  /** Discards the write that the request with this one's id began, or would if it came late. */
  public void cancel(CallContext request) throws IOException {
    Optional<Reply> answered = new Answers(txn).cancel(request);
    if (answered.isPresent()) {
      discard(Calls.CREATE.answerIn(answered.get(), request).getWrite());
    }
  }

  /** The file of a writer who has shown itself alive, and has handed on {@code length} bytes. */
  private UnsettledFile resume(@Nullable UnsettledFile file, Write write, long length)
      throws PackException {
    if (file == null) {
      throw Kind.LEASE_LOST.failure(
          "%s is no longer this stream's to write: it was deleted or replaced, or its master"
              + " was lost, or this process was silent for too long. This write is dropped.",
          write.getPath());
    }
    if (length > file.inode.getLength()) {
      throw Kind.DATA_LOST.failure(
          "%s lost its bytes from %d to %d when its master was lost. Write the file again.",
          write.getPath(), file.inode.getLength(), length);
    }
    if (file.row.getPhase() == Phase.ORPHANED) {
      file.row.setPhase(Phase.WRITING).setClient(client);
    }
    return file;
  }

  private @Nullable UnsettledFile ifLeased(Write write) throws IOException {
    UnsettledFile file = UnsettledFile.find(txn, write.getFileId());
    return file != null
            && file.row.getWriteId() == write.getId()
            && file.row.getPhase() != Phase.ENDED
            && !file.row.getSetAside()
        ? file
        : null;
  }

  static void checkNotOpen(Node file, String path) throws PackException {
    if (file.inode.getState() == Inode.State.OPEN) {
      throw Kind.BEING_WRITTEN.failure("%s is open for writing: close that stream first", path);
    }
  }

  private static PackException isDirectory(Kind kind, String path) {
    return new PackException(kind, path + " is a directory");
  }
}
