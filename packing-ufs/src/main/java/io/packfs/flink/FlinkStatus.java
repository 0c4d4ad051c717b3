package io.packfs.flink;

import io.packfs.protocol.Inode;
import org.apache.flink.core.fs.BlockLocation;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/** An inode in Flink's terms. */
final class FlinkStatus implements FileStatus {
  /** Flink sizes its input splits by this. */
  private static final long BLOCK_BYTES = 128L << 20;

  /** A whole file, which no host is nearer to than another. */
  static final class Anywhere implements BlockLocation {
    private final long length;

    Anywhere(long length) {
      this.length = length;
    }

    @Override
    public String[] getHosts() {
      return new String[0];
    }

    @Override
    public long getOffset() {
      return 0;
    }

    @Override
    public long getLength() {
      return length;
    }

    @Override
    public int compareTo(BlockLocation other) {
      return Long.compare(0, other.getOffset());
    }
  }

  private final Path path;
  private final Inode inode;

  FlinkStatus(Path path, Inode inode) {
    this.path = path;
    this.inode = inode;
  }

  @Override
  public Path getPath() {
    return path;
  }

  @Override
  public long getLen() {
    return inode.getLength();
  }

  @Override
  public boolean isDir() {
    return inode.getDirectory();
  }

  @Override
  public long getModificationTime() {
    return inode.getAttributes().getModifiedMillis();
  }

  @Override
  public long getAccessTime() {
    return inode.getAttributes().getAccessedMillis();
  }

  @Override
  public long getBlockSize() {
    return BLOCK_BYTES;
  }

  @Override
  public short getReplication() {
    return 1;
  }
}
