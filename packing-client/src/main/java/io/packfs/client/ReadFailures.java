package io.packfs.client;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;

/** Why a file cannot be read, and what to do about it. */
final class ReadFailures {
  private ReadFailures() {}

  static PackException lost(String path) {
    return failure(
        Kind.DATA_LOST,
        path,
        "it is lost, because the process that buffered its bytes is gone or cut off. Reconnect that"
            + " process or restart it on its state directory, or delete the file.");
  }

  static PackException shortened(String path, long length) {
    return failure(
        Kind.DATA_LOST,
        path,
        "it now ends at byte "
            + length
            + ". It was truncated after it was opened, or its writer died and the rest is lost.");
  }

  static PackException gone(String path) {
    return failure(Kind.NOT_FOUND, path, "it was deleted or replaced after it was opened.");
  }

  static PackException newerFormat(String path) {
    return failure(
        Kind.NEWER_FORMAT,
        path,
        "a newer PackFS stored it in a way that this version does not know. Upgrade PackFS.");
  }

  static PackException damagedBlob(String path, BlobRead.Source blob, String problem) {
    return failure(
        Kind.DAMAGED,
        path,
        "the object "
            + blob
            + " "
            + problem
            + ". Restore the object from a backup or an earlier version, or delete the file.");
  }

  static PackException damagedInSpool(String path) {
    return failure(
        Kind.DAMAGED,
        path,
        "the bytes in its worker's spool fail their checksum. Write the file again.");
  }

  private static PackException failure(Kind kind, String path, String why) {
    return new PackException(kind, "Cannot read " + path + ": " + why);
  }
}
