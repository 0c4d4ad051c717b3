package io.packfs.client;

import static io.packfs.protocol.Paths.isWithin;
import static io.packfs.protocol.Paths.parentOf;

import io.packfs.api.SafetyRule;
import io.packfs.protocol.Commit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * When this process's jobs began, as far as it can tell: a job with its staging directory, and
 * otherwise with the process. A loss from before then is not the job's. Thread-safe.
 */
final class Jobs {
  /** Jobs that stop leave theirs behind. To forget one makes no job seem younger than it is. */
  private static final int MOST = 1024;

  /** The ids of the staging directories that this process has made, and not yet deleted. */
  private final Map<String, Long> stagings = newest();

  /** By their outputs, for the markers and retries that find no staging directory. */
  private final Map<String, Commit> staged = newest();

  /** When it deleted a directory to start over, if there had been a loss. */
  private final Map<String, Long> restarts = newest();

  /** When a commit of a table's log last failed. */
  private final Map<String, Long> refusedLogs = newest();

  private final Map<String, Long> begunLogs = newest();
  private long joinedAt;

  private static <V> Map<String, V> newest() {
    return new LinkedHashMap<>() {
      @Override
      protected boolean removeEldestEntry(Map.Entry<String, V> eldest) {
        return size() > MOST;
      }
    };
  }

  synchronized void joinedAt(long id) {
    joinedAt = id;
  }

  synchronized void began(String staging, long id) {
    stagings.put(staging, id);
    staged.remove(parentOf(staging));
  }

  synchronized List<String> stagings() {
    return List.copyOf(stagings.keySet());
  }

  /** Those of the jobs whose old output this path may be. */
  synchronized List<String> stagingsBeside(String path) {
    return stagings.isEmpty()
        ? List.of()
        : stagings.keySet().stream()
            .filter(staging -> isWithin(path, parentOf(staging)) && !isWithin(staging, path))
            .collect(Collectors.toList());
  }

  synchronized boolean owns(String staging, long id) {
    return stagings.getOrDefault(staging, -1L) == id;
  }

  synchronized void ended(String staging) {
    stagings.remove(staging);
  }

  /** With what was at or under it gone, an earlier job no longer bears on the next one there. */
  synchronized void departed(String path, boolean deleted, long latestLoss) {
    stagings.keySet().removeIf(staging -> isWithin(staging, path));
    if (deleted) {
      staged.keySet().removeIf(output -> isWithin(output, path));
      if (latestLoss > joinedAt) {
        restarts.put(path, latestLoss);
      }
    }
  }

  synchronized void logBegan(String directory, long id) {
    begunLogs.put(directory, id);
  }

  /** The id is the directory's, or 0 if it is gone. */
  synchronized Commit ofStaging(String staging, long id) {
    Long own = stagings.get(staging);
    // Tasks may make a staging directory of their own inside their job's.
    for (String above = staging; own == null && above.length() > 1; above = parentOf(above)) {
      own = stagings.get(above);
    }
    if (own == null && !showsItsBeginning(id)) {
      return ofOutput(parentOf(staging));
    }
    Commit.Builder commit = Commit.newBuilder().setPath(parentOf(staging)).setStaging(staging);
    return (own != null ? commit.setSince(own) : commit.setSince(id).setJoinedAt(joinedAt)).build();
  }

  @SafetyRule("a job begins with its staging")
  private static boolean showsItsBeginning(long stagingId) {
    return stagingId != 0;
  }

  synchronized Commit ofOutput(String output) {
    Commit earlier = staged.get(output);
    return earlier != null
        ? earlier
        : Commit.newBuilder().setPath(output).setSince(beganIn(output)).build();
  }

  /** A log names its files, so what an earlier job lost beside them does it no harm. */
  synchronized Commit ofLog(String table, String file) {
    return Commit.newBuilder()
        .setPath(file)
        .setTable(table)
        .setSince(Math.max(beganIn(table), begunLogs.getOrDefault(parentOf(file), 0L)))
        .setRefusedAt(refusedLogs.getOrDefault(table, 0L))
        .build();
  }

  private long beganIn(String output) {
    long since = joinedAt;
    for (Map.Entry<String, Long> restart : restarts.entrySet()) {
      since = isWithin(output, restart.getKey()) ? Math.max(since, restart.getValue()) : since;
    }
    return since;
  }

  /** Until it has passed, a failure of any kind leaves the job's beginning for its retry. */
  synchronized void tried(Commit commit) {
    if (!commit.getStaging().isEmpty()) {
      staged.put(commit.getPath(), commit);
    }
  }

  synchronized void passed(Commit commit) {
    staged.replace(
        commit.getPath(), commit, commit.toBuilder().clearStaging().clearJoinedAt().build());
  }

  synchronized void logRefused(String table, long id) {
    refusedLogs.put(table, id);
  }
}
