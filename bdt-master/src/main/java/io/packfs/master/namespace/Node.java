package io.packfs.master.namespace;

import io.packfs.format.Place;
import io.packfs.protocol.Inode;

/** An inode and the place of its row. */
final class Node {
  final Place place;
  final Inode inode;

  Node(Place place, Inode inode) {
    this.place = place;
    this.inode = inode;
  }

  long id() {
    return inode.getId();
  }

  boolean isDirectory() {
    return inode.getDirectory();
  }

  Place placeOf(String childName) {
    return Rows.place(id(), childName);
  }
}
