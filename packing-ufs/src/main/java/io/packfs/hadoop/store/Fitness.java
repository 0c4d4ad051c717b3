package io.packfs.hadoop.store;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import java.io.IOException;
import java.net.URI;
import java.util.Set;

/**
 * Which file systems can hold a volume. A probe shows a rename that overwrites, but not one that
 * checks and then acts, so those known to do that are refused by name.
 */
final class Fitness {
  private static final Set<String> RENAME_BY_COPY =
      Set.of("bos", "cos", "cosn", "obs", "oss", "swift", "tos");
  private static final Set<String> CHECK_THEN_RENAME = Set.of("ftp", "sftp");
  private static final Set<String> READ_ONLY = Set.of("har", "http", "https");
  private static final String NO_ATOMIC_CREATE =
      ". With no atomic create, two processes could overwrite each other's changes";

  private Fitness() {}

  static boolean isKnownFit(URI store) {
    return store.getScheme().equals("hdfs");
  }

  static void refuseKnownUnfit(URI store) throws PackException {
    String scheme = store.getScheme();
    if (RENAME_BY_COPY.contains(scheme)) {
      throw unfit(store, "it renames by copying" + NO_ATOMIC_CREATE);
    }
    if (CHECK_THEN_RENAME.contains(scheme)) {
      throw unfit(store, "it checks a name and takes it in two steps" + NO_ATOMIC_CREATE);
    }
    if (READ_ONLY.contains(scheme)) {
      throw unfit(store, "it is read-only. An S3 server's address goes in fs.pack.s3.endpoint");
    }
    if (scheme.equals("pack")) {
      throw unfit(store, "it is PackFS itself, where a closed file may still be buffered");
    }
    if (scheme.equals("viewfs")) {
      throw unfit(store, "a mount table hides which file system it is. Name the mount's target");
    }
  }

  /** Tries what a put relies on, with two drafts. */
  static void probe(URI store, Drafts drafts) throws IOException {
    try (Draft first = drafts.next();
        Draft second = drafts.next()) {
      first.write(Content.of(new byte[1]));
      second.write(Content.of(new byte[1]));
      if (second.publishIfAbsent(first.path)) {
        throw unfit(store, "its rename replaces an existing file" + NO_ATOMIC_CREATE);
      }
      if (!first.synced) {
        throw unfit(store, "it has no hsync, so a power cut could take committed data");
      }
    }
  }

  private static PackException unfit(URI store, String reason) {
    return Kind.MISCONFIGURED.failure(
        "%s cannot hold a volume: %s. Set fs.pack.store to hdfs://namenode/dir, s3://bucket/prefix"
            + " or file:///dir.",
        store, reason);
  }
}
