package io.packfs.hadoop;

import io.packfs.blob.Attributes;
import io.packfs.protocol.Inode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** Describes inodes in Hadoop's terms. */
final class Statuses {
  /** PackFS has no blocks, but engines size their input splits by this. */
  static final long BLOCK_BYTES = 128L << 20;

  /** Schedulers read this host as "no preference", as they do for S3A. */
  private static final String ANY_HOST = "localhost";

  private Statuses() {}

  static FileStatus of(Path path, Inode inode) {
    Attributes attributes = inode.getAttributes();
    return new FileStatus(
        inode.getLength(),
        inode.getDirectory(),
        inode.getDirectory() ? 0 : 1,
        BLOCK_BYTES,
        attributes.getModifiedMillis(),
        attributes.getAccessedMillis(),
        new FsPermission((short) attributes.getMode()),
        attributes.getOwner(),
        attributes.getGroup(),
        path);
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
