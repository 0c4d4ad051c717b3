package io.packfs.alluxio;

import alluxio.underfs.UfsDirectoryStatus;
import alluxio.underfs.UfsFileStatus;
import alluxio.underfs.UfsStatus;
import io.packfs.blob.Attributes;
import io.packfs.protocol.Inode;

/** Describes inodes in Alluxio's terms. */
final class UfsStatuses {
  private UfsStatuses() {}

  static UfsStatus of(String name, Inode inode, long blockBytes) {
    Attributes attributes = inode.getAttributes();
    String owner = attributes.getOwner();
    String group = attributes.getGroup();
    short mode = (short) attributes.getMode();
    long modified = attributes.getModifiedMillis();
    if (inode.getDirectory()) {
      return new UfsDirectoryStatus(name, owner, group, mode, modified);
    }
    // Alluxio drops its copy when this changes. Packing, a rename and a new master leave it alone.
    String version = inode.getId() + "-" + inode.getLength() + "-" + modified;
    return new UfsFileStatus(
        name, version, inode.getLength(), modified, owner, group, mode, blockBytes);
  }
}
