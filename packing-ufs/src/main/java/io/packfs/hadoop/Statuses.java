package io.packfs.hadoop;

import io.packfs.blob.Attributes;
import io.packfs.protocol.Inode;
import java.io.DataInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * Describes inodes in Hadoop's terms. A file's status remembers its inode, so that opening it needs
 * no call to the master. The memory counts only for the same path, in the file system instance that
 * made it, and does not survive serialization.
 */
final class Statuses {
  /** It must not keep a closed file system reachable, so it names its maker by a token. */
  private static final class Memory {
    final Object maker;
    final String path;
    final Inode inode;

    Memory(Object maker, String path, Inode inode) {
      this.maker = maker;
      this.path = path;
      this.inode = inode;
    }
  }

  private static final class Plain extends FileStatus {
    private static final long serialVersionUID = 1L;

    private transient @Nullable Memory memory;

    @SuppressWarnings("UnusedMethod") // Hadoop makes a Writable by reflection.
    Plain() {}

    Plain(FileStatus status, Memory memory) throws IOException {
      super(status);
      this.memory = memory;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void readFields(DataInput in) throws IOException {
      memory = null;
      super.readFields(in);
    }

    /** The receiver may not have this class. */
    private Object writeReplace() throws IOException {
      return new FileStatus(this);
    }
  }

  private static final class Located extends LocatedFileStatus {
    private static final long serialVersionUID = 1L;

    private transient @Nullable Memory memory;

    @SuppressWarnings("UnusedMethod") // Hadoop makes a Writable by reflection.
    Located() {}

    Located(FileStatus status, @Nullable Memory memory) {
      super(status, blocks(status.getLen(), 0, status.getLen()));
      this.memory = memory;
    }

    @Override
    @SuppressWarnings("deprecation")
    public void readFields(DataInput in) throws IOException {
      memory = null;
      super.readFields(in);
    }

    private Object writeReplace() {
      return new LocatedFileStatus(this, getBlockLocations());
    }
  }

  /** PackFS has no blocks, but engines size their input splits by this. */
  static final long BLOCK_BYTES = 128L << 20;

  /** Schedulers read this host as "no preference", as they do for S3A. */
  private static final String ANY_HOST = "localhost";

  private final Object token = new Object();
  private final VolumePaths paths;

  Statuses(VolumePaths paths) {
    this.paths = paths;
  }

  /** A file that is open may grow and a lost one may come back, so neither is remembered. */
  FileStatus statusOf(String path, Inode inode) throws IOException {
    Attributes attributes = inode.getAttributes();
    FileStatus status =
        new FileStatus(
            inode.getLength(),
            inode.getDirectory(),
            inode.getDirectory() ? 0 : 1,
            BLOCK_BYTES,
            attributes.getModifiedMillis(),
            attributes.getAccessedMillis(),
            new FsPermission((short) attributes.getMode()),
            attributes.getOwner(),
            attributes.getGroup(),
            null,
            paths.qualify(path),
            FileStatus.attributes(inode.getHasAcl(), false, false, false));
    // A copy of a status forgets that it has an ACL.
    return inode.getDirectory() || inode.getHasAcl() || inode.getState() != Inode.State.CLOSED
        ? status
        : new Plain(status, new Memory(token, path, inode));
  }

  static LocatedFileStatus located(FileStatus status) {
    return new Located(status, memoryOf(status));
  }

  @Nullable Inode inodeOf(String path, @Nullable FileStatus status) {
    Memory memory = memoryOf(status);
    return memory != null && memory.maker.equals(token) && memory.path.equals(path)
        ? memory.inode
        : null;
  }

  private static @Nullable Memory memoryOf(@Nullable FileStatus status) {
    if (status instanceof Plain) {
      return ((Plain) status).memory;
    }
    return status instanceof Located ? ((Located) status).memory : null;
  }

  /** The blocks that overlap a range. As on HDFS, an empty range has the block that it is in. */
  static BlockLocation[] blocks(long fileLength, long start, long length) {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException("Negative start or length: " + start + ", " + length);
    }
    if (start >= fileLength) {
      return new BlockLocation[0];
    }
    long end = start + Math.max(1, Math.min(length, fileLength - start));
    List<BlockLocation> blocks = new ArrayList<>();
    for (long offset = start - start % BLOCK_BYTES; offset < end; offset += BLOCK_BYTES) {
      blocks.add(
          new BlockLocation(
              new String[] {ANY_HOST + ":0"},
              new String[] {ANY_HOST},
              offset,
              Math.min(BLOCK_BYTES, fileLength - offset)));
    }
    return blocks.toArray(new BlockLocation[0]);
  }
}
