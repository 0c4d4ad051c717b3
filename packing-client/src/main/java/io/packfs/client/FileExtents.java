package io.packfs.client;

import io.packfs.blob.BlobRange;
import io.packfs.blob.Extent;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import io.packfs.protocol.MasterService;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where an open file's bytes lie: the inode's extents, and one page of the others. Thread-safe; a
 * race costs at most another question to the master.
 */
final class FileExtents {
  private final MasterService master;
  private final String path;
  private final long fileId;
  private volatile List<Extent> head;

  /** The path no longer leads to the file, so only a search finds its inode. */
  private volatile boolean lacksHead;

  private volatile boolean deleted;
  private volatile List<Extent> page = List.of();
  private volatile List<Extent> pushedSinceOpen = List.of();

  FileExtents(MasterService master, String path, Inode inode) {
    this.master = master;
    this.path = path;
    this.fileId = inode.getId();
    this.head = inode.getExtentsList();
  }

  /** The extent that holds a byte of the file. */
  Extent at(long position) throws IOException {
    try {
      return withoutSearch(position);
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND && lacksHead) {
        return searchFor(position);
      }
      throw e;
    }
  }

  private Extent withoutSearch(long position) throws IOException {
    Extent extent = known(position);
    if (extent != null) {
      return extent;
    }
    List<Extent> fetched = master.extents(fileId, position);
    page = fetched;
    extent = search(fetched, position);
    if (extent == null) {
      throw ReadFailures.gone(path);
    }
    return extent;
  }

  /** As {@link #at}, from what the master says now. */
  Extent askAgain(long position) throws IOException {
    return in(inodeAtPath(), position);
  }

  void catchUp() throws IOException {
    master.catchUp();
  }

  /** As {@link #askAgain}, for a file that was renamed, and whose bytes have moved as well. */
  Extent searchFor(long position) throws IOException {
    Optional<Inode> inode = deleted ? Optional.empty() : master.findFile(fileId);
    deleted = inode.isEmpty();
    return in(inode.orElse(null), position);
  }

  private Extent in(@Nullable Inode inode, long position) throws IOException {
    if (inode != null && inode.getState() == Inode.State.LOST) {
      throw ReadFailures.lost(path);
    }
    if (inode != null && inode.getLength() <= position) {
      throw ReadFailures.shortened(path, inode.getLength());
    }
    head = inode == null ? List.of() : inode.getExtentsList();
    page = List.of();
    pushedSinceOpen = List.of();
    lacksHead = inode == null;
    return withoutSearch(position);
  }

  /** Notes that a buffered extent is in the bucket now, and returns it with its new place. */
  Extent notePushed(Extent buffered, BlobRange place) {
    Extent stored = buffered.toBuilder().setStored(place).build();
    pushedSinceOpen = List.of(stored);
    return stored;
  }

  /** The last extent before {@code limit} that the file reaches in one piece of this one's blob. */
  Extent lastAdjoining(Extent first, long limit) {
    Extent last = first;
    while (end(last) < limit) {
      Extent next = known(end(last));
      if (next == null || !adjoins(last.getStored(), next.getStored())) {
        break;
      }
      last = next;
    }
    return last;
  }

  /** As {@link #at}, but null if only the master can tell. */
  @Nullable Extent known(long position) {
    Extent extent = search(pushedSinceOpen, position);
    if (extent == null) {
      extent = search(head, position);
    }
    return extent == null ? search(page, position) : extent;
  }

  /** Null if the path no longer leads to this file. */
  private @Nullable Inode inodeAtPath() throws IOException {
    try {
      Inode inode = master.status(path);
      return inode.getId() == fileId ? inode : null;
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND || e.kind() == Kind.PARENT_NOT_DIRECTORY) {
        return null;
      }
      throw e;
    }
  }

  private static @Nullable Extent search(List<Extent> extents, long position) {
    int low = 0;
    int high = extents.size() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      Extent extent = extents.get(middle);
      if (position < extent.getFileOffset()) {
        high = middle - 1;
      } else if (position >= end(extent)) {
        low = middle + 1;
      } else {
        return extent;
      }
    }
    return null;
  }

  private static boolean adjoins(BlobRange left, BlobRange right) {
    return left.getBlob().equals(right.getBlob())
        && left.getOffset() + left.getLength() == right.getOffset();
  }

  static long end(Extent extent) {
    return extent.getFileOffset() + extent.getLength();
  }
}
