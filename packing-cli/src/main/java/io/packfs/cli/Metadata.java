package io.packfs.cli;

import io.packfs.client.ObjectLabel;
import io.packfs.protocol.AclText;
import io.packfs.protocol.Digests;
import java.util.Map;
import java.util.TreeMap;

/** All that a tree knows of an entry beside its bytes, in the form that a volume keeps. */
final class Metadata {
  static final String ACL = AclText.ATTRIBUTE;

  /** With the time and the mode. */
  final Entry entry;

  /** The extended attributes, among them the ACL and an object's headers and tags. */
  final Map<String, byte[]> attributes = new TreeMap<>();

  /** The parts that the tree may have but would not tell, and why. */
  final Map<String, String> unread = new TreeMap<>();

  // Empty if the tree has none.
  String owner = "";
  String group = "";
  Digests digests = Digests.getDefaultInstance();

  /** Whether a directory is an object too. */
  boolean marked;

  /** Whether a directory is only there for the keys beneath it. */
  boolean implied;

  Metadata(Entry entry) {
    this.entry = entry;
  }

  ObjectLabel label() {
    return ObjectLabel.of(attributes, digests);
  }

  boolean hasDigests() {
    return !digests.equals(Digests.getDefaultInstance());
  }

  /** Makes a directory the same object as the other. */
  void takeMarkOf(Metadata other) {
    marked = other.marked;
    digests = other.digests;
    attributes.keySet().removeIf(ObjectLabel::isAttribute);
    attributes.putAll(other.label().attributes());
  }
}
