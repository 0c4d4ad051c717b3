package io.packfs.master.namespace;

import com.google.common.collect.Comparators;
import io.packfs.protocol.KeyPaths;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A gateway expires its unfinished uploads one by one. Once none runs, a collection drops all. */
public final class AbandonedUploads implements Subtree.Visitor<Boolean> {
  /** The gateways may have had a longer expiry than this process. */
  private static final Duration LEAST_WAIT = Duration.ofDays(30);

  private final long deadlineMillis;
  private long newestMillis;

  private AbandonedUploads(long deadlineMillis) {
    this.deadlineMillis = deadlineMillis;
  }

  /** Returns how long it is until they need another look, if there are any. */
  public static Optional<Duration> drop(Transaction txn, Duration expiry) throws IOException {
    Tree tree = new Tree(txn);
    Node root = tree.find(List.of(KeyPaths.UPLOADS.substring(1)));
    if (root == null) {
      return Optional.empty();
    }
    Duration wait = Comparators.max(expiry, LEAST_WAIT);
    AbandonedUploads uploads = new AbandonedUploads(txn.nowMillis() - wait.toMillis());
    Subtree.walk(txn, KeyPaths.UPLOADS, true, uploads);
    if (uploads.areInUse()) {
      return Optional.of(Duration.ofMillis(uploads.newestMillis - uploads.deadlineMillis));
    }
    if (uploads.newestMillis > 0) {
      tree.unlink(root);
    }
    return Optional.empty();
  }

  private boolean areInUse() {
    return newestMillis > deadlineMillis;
  }

  @Override
  public @Nullable Boolean directory(Boolean above, String path, Node node) {
    return areInUse() ? null : above;
  }

  @Override
  public void file(Boolean above, String path, Node node) {
    newestMillis = Math.max(newestMillis, node.inode.getAttributes().getModifiedMillis());
  }
}
