package io.packfs.hadoop;

import io.packfs.protocol.Inode;
import java.io.DataInput;
import java.io.IOException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.jspecify.annotations.Nullable;

/**
 * Hands out statuses that remember their inodes, so that opening one needs no call to the master.
 * The memory counts only for the same path, in the file system instance that made it, and does not
 * survive serialization.
 */
final class KnownFiles {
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
      super(status, Statuses.blocks(status.getLen(), 0, status.getLen()));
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

  private final Object token = new Object();
  private final VolumePaths paths;

  KnownFiles(VolumePaths paths) {
    this.paths = paths;
  }

  /** A file that is open may grow and a lost one may come back, so neither is remembered. */
  FileStatus statusOf(String path, Inode inode) throws IOException {
    FileStatus status = Statuses.of(paths.qualify(path), inode);
    return inode.getDirectory() || inode.getState() != Inode.State.CLOSED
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
}
