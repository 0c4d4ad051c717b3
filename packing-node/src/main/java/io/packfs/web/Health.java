package io.packfs.web;

import io.packfs.config.Keys;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Activity;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The verdict on a volume at one moment. Reaching it costs no request to the store. */
final class Health {
  private static final Duration RECENTLY = Duration.ofSeconds(30);
  private static final int FAILURES_BY_CHANCE = 2;

  final String status;

  /** What to do, by what is wrong. */
  final Map<String, String> problems;

  /** Set if this process is the master. */
  final @Nullable Activity activity;

  private Health(String status, Map<String, String> problems, @Nullable Activity activity) {
    this.status = status;
    this.problems = problems;
    this.activity = activity;
  }

  static Health of(VolumeContext volume, ProcessRole standing, History history) {
    if (standing.isStandby()) {
      return new Health("standby", Map.of(), null);
    }
    try {
      Activity activity = standing.master().activity();
      Map<String, String> problems = problems(volume, activity, history);
      return new Health(problems.isEmpty() ? "ok" : "unwell", problems, activity);
    } catch (IOException e) {
      String remedy =
          "A takeover needs up to a minute. If this lasts, run: packfs doctor " + uri(volume);
      return new Health("no-master", Map.of("No master answers. " + e.getMessage(), remedy), null);
    }
  }

  /** Adds what a look at the store has met. */
  Health with(Optional<String> storeTrouble, VolumeContext volume) {
    if (storeTrouble.isEmpty()) {
      return this;
    }
    Map<String, String> all = new LinkedHashMap<>(problems);
    all.put(
        storeTrouble.get(), "Calls will wait, and then fail. Run: packfs doctor " + uri(volume));
    return new Health(isWell() ? "unwell" : status, all, activity);
  }

  /** The lost files that the master has named. */
  static String lostPaths(Activity activity, long count) {
    return String.join(", ", activity.getLostPathsList())
        + (count > activity.getLostPathsCount() ? " and others" : "");
  }

  private static String addressOf(WorkerInfo worker) {
    return Documents.hex(worker.getId()) + " at " + worker.getAddress() + ":" + worker.getPort();
  }

  boolean isWell() {
    return problems.isEmpty();
  }

  private static Map<String, String> problems(
      VolumeContext volume, Activity activity, History history) {
    Map<String, String> problems = new LinkedHashMap<>();
    long lost = activity.getLostFiles();
    if (lost > 0) {
      String workers =
          activity.getLostWorkersList().stream()
              .map(worker -> " Worker " + addressOf(worker) + " is gone.")
              .collect(Collectors.joining());
      problems.put(
          (lost == 1
                  ? "1 file is lost: its bytes never reached the bucket."
                  : lost + " files are lost: their bytes never reached the bucket.")
              + workers,
          "Rerun their job, or restart the process that held them on its state directory. This names them: packfs sync "
              + uri(volume));
    }
    for (WorkerStatus worker : activity.getWorkersList()) {
      if (worker.getSilent()) {
        problems.put(
            "Worker "
                + addressOf(worker.getWorker())
                + " does not answer, and has bytes that the bucket lacks.",
            "Their writers and its mirror are asked for them. If those are gone too, restart it on its state directory.");
      }
    }
    String mendStore = volume.lastFailure.describe() + " Run: packfs doctor " + uri(volume);
    if (activity.getBacklogMillis() >= volume.settings.get(Keys.MAX_LAG).toMillis()) {
      problems.put(
          "Writers wait: the bucket is "
              + activity.getBacklogMillis() / 1000
              + " s behind, which is more than fs.pack.max.lag.",
          mendStore);
    } else if (mostUploadsFail(activity, history, volume.env.wallMillis())) {
      // A master that cannot renew its lease takes no changes, and so may have no backlog.
      problems.put("Most uploads of the last " + RECENTLY.toSeconds() + " s failed.", mendStore);
    }
    return problems;
  }

  private static boolean mostUploadsFail(Activity activity, History history, long nowMillis) {
    History.Sample now = new History.Sample(nowMillis, activity);
    History.Sample then =
        history.leadingTo(activity).stream()
            .filter(sample -> sample.millis >= nowMillis - RECENTLY.toMillis())
            .findFirst()
            .orElse(now);
    long failures =
        activity.getTraffic().getFailedUploads() - then.activity.getTraffic().getFailedUploads();
    return failures > FAILURES_BY_CHANCE && 2 * failures > now.puts() - then.puts();
  }

  static String uri(VolumeContext volume) {
    return "pack://" + volume.settings.volume();
  }
}
