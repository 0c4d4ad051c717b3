package io.packfs.master.loss;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.packfs.format.Writer;
import io.packfs.protocol.Commit;
import java.util.List;

/**
 * When the latest job in each output began, for a server whose processes share a commit: Alluxio's
 * master ends the staging directory, and a worker then makes the marker. To forget one makes no job
 * seem younger than it is. Thread-safe.
 */
final class SharedJobs {
  private final Cache<List<String>, Long> beginnings =
      CacheBuilder.newBuilder().maximumSize(1024).build();

  /** The commit to judge, whose job may have begun later than its process knows. */
  Commit tried(Commit commit, Writer committer) {
    List<String> output = List.of(committer.getApplication(), commit.getPath());
    if (!commit.getStaging().isEmpty()) {
      beginnings.invalidate(output);
    }
    Long since = beginnings.getIfPresent(output);
    return since == null || since <= commit.getSince()
        ? commit
        : commit.toBuilder().setSince(since).build();
  }

  void passed(Commit commit, Writer committer) {
    // An engine's run commits in one process.
    if (!commit.getStaging().isEmpty()
        && !committer.getApplication().isEmpty()
        && committer.getRun().isEmpty()) {
      beginnings.put(List.of(committer.getApplication(), commit.getPath()), commit.getSince());
    }
  }
}
