package io.packfs.cli;

import io.packfs.client.Volume;
import io.packfs.config.Settings;
import io.packfs.node.Volumes;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import java.io.IOException;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code packfs gc}: has the volume's master collect now, and reports what that did. */
@Command(
    name = "gc",
    header = "Frees the space of deleted files.",
    description = {
      "It is safe beside running jobs. A blob is rewritten if that costs less than",
      "keeping its dead bytes. Dead blobs stay for fs.pack.gc.grace (1h by default),",
      "and a later collection deletes them. It exits with 0 when done, 3 if it met",
      "damaged bytes, and 1 if it is unfinished."
    },
    footer = {
      "",
      "Examples:",
      "  packfs gc pack://local --dry-run",
      "  packfs gc -D fs.pack.gc.grace=0s pack://local",
      "  packfs gc -D fs.pack.gc.grace=0s pack://local --compact-all --dedup"
    })
final class GcCommand extends VolumeCommand.Reporting {
  @Option(names = "--dry-run", description = "Only shows the bytes, requests and dollars.")
  boolean dryRun;

  @Option(
      names = "--compact-all",
      description = "Rewrites every blob that has dead bytes, whatever that costs.")
  boolean compactAll;

  @Option(names = "--full", description = "Reads the whole table, and makes the index anew.")
  boolean full;

  @Option(
      names = "--dedup",
      description =
          "Also keeps equal bytes only once. It reads all that is new since the last time.")
  boolean dedup;

  private String step = "";

  @Override
  public Integer call() throws IOException {
    Settings settings = settingsOfWhole(uri);
    // This process may be the host, and then Ctrl-C must release the volume.
    return StopSignal.guard(
        stop -> {
          try (Volume client = Volumes.connectToExisting(settings)) {
            return stop.interrupting(() -> collect(client, settings.volume()))
                .orElseGet(
                    () ->
                        Errors.report(
                            "Stopped, with nothing lost. The master, or the next collection, does"
                                + " the rest."));
          }
        });
  }

  private int collect(Volume client, String name) throws IOException {
    Collect wanted =
        Collect.newBuilder()
            .setDryRun(dryRun)
            .setCompactAll(compactAll)
            .setDedup(dedup)
            .setFull(full)
            .build();
    CollectReport report;
    try (Progress progress = Progress.start("Collecting", "blob")) {
      report = client.collect(wanted, news -> show(news, progress));
    }
    output.print(new GcReport(wanted, report, name).toReport());
    return report.getDamagedExtents() > 0 ? Exit.FOUND_PROBLEMS : Exit.OK;
  }

  private void show(CollectReport news, Progress progress) {
    if (!news.getStep().equals(step)) {
      step = news.getStep();
      progress.step(StringUtils.capitalize(step), "blob");
    }
    progress.set(news.getStepBlobsDone(), news.getStepBlobs());
    progress.note(dryRun ? "" : GcReport.workSoFar(news));
  }
}
