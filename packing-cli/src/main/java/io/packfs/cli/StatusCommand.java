package io.packfs.cli;

import io.packfs.client.Savings;
import io.packfs.config.Settings;
import io.packfs.format.Holder;
import io.packfs.format.MonthRow;
import io.packfs.node.Observer;
import io.packfs.protocol.Activity;
import io.packfs.protocol.Contents;
import io.packfs.protocol.MirrorText;
import io.packfs.protocol.Mirroring;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerStatus;
import io.packfs.store.Traffic;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code packfs status}: what a volume holds, and what its master is doing. */
@Command(
    name = "status",
    header = "Shows a volume's host, workers, contents, backlog and savings.",
    description = {
      "It asks the master if one runs, and otherwise reads the bucket. It writes nothing there.",
      "It exits with 3 if data is lost, or the host does not answer."
    },
    footer = {
      "",
      "Examples:",
      "  packfs status pack://local",
      "  packfs status pack://local --json"
    })
final class StatusCommand extends VolumeCommand.Reporting {
  @Option(
      names = "--count",
      description = "Count files and live bytes in a large volume too, by a scan of its table.")
  boolean count;

  @Override
  public Integer call() throws IOException {
    Settings settings = settingsOfWhole(uri);
    String volume = "pack://" + settings.volume();
    Report report =
        new Report()
            .value("volume", "Volume", settings.volume(), volume)
            .text("store", "Store", settings.store().toString());
    List<String> problems;
    try (Observer observer = Observer.of(settings);
        Progress progress = Progress.start("Counting", "file")) {
      Contents contents =
          count || !observer.isLarge()
              ? observer.contents(files -> progress.set(files, 0))
              : observer.summary();
      addHost(report, observer);
      if (contents.getDone()) {
        addContents(report, contents, new Savings(settings));
      } else {
        addSummary(report, contents);
      }
      MonthRow month = observer.activity().map(Activity::getMonth).orElse(contents.getMonth());
      addBill(report, month, new Savings(settings));
      observer.activity().ifPresent(activity -> addActivity(report, activity));
      problems = problemsOf(volume, observer, contents);
      report.field("losses", LossReports.fields(contents.getLossesList(), settings));
      problems.addAll(LossReports.sentences(contents.getLossesList(), settings));
    }
    problems.forEach(problem -> report.line("").line(problem));
    output.print(report.field("problems", problems));
    return problems.isEmpty() ? Exit.OK : Exit.FOUND_PROBLEMS;
  }

  /** Each with its remedy. */
  private static List<String> problemsOf(String volume, Observer observer, Contents contents) {
    List<String> problems = new ArrayList<>();
    if (observer.silence().isPresent()) {
      problems.add(
          String.format(
              "The host does not answer, so this shows only what is in the bucket. If it has died,"
                  + " run \"packfs sync %s\" on its machine, to push what it left. %s",
              volume, observer.silence().get().getMessage()));
    }
    if (contents.getLostFiles() > 0) {
      problems.add(
          "Files are lost. \"packfs fsck "
              + volume
              + "\" names them, and says how to get them back.");
    }
    return problems;
  }

  private static void addHost(Report report, Observer observer) {
    if (observer.holder().isEmpty()) {
      report.value(
          "host_state", "Host", "none", "none (the next process to use the volume hosts it)");
      return;
    }
    Holder holder = observer.holder().get();
    String address = holder.getAddress() + ":" + holder.getPort();
    String state = "serving";
    String remark = "";
    if (observer.isUnhostedCopy()) {
      state = "elsewhere";
      remark = " (serves another store, of which this one is a copy)";
    } else if (observer.silence().isPresent()) {
      state = "silent";
      remark = " (does not answer)";
    }
    String shown =
        String.format(
            "process %s on %s, at %s%s", holder.getPid(), holder.getHost(), address, remark);
    Report host =
        new Report()
            .field("name", holder.getHost())
            .field("pid", holder.getPid())
            .field("address", address)
            .field("state_directory", holder.getSlotPath());
    report.value("host_state", "Host", state, shown).field("host", host);
    observer
        .activity()
        .map(Activity::getWebUrl)
        .filter(url -> !url.isEmpty())
        .ifPresent(url -> report.text("web_url", "Web page", url));
  }

  private static void addSummary(Report report, Contents summary) {
    report.value("counted", "Files", false, "many (--count counts them)");
    addSized(report, "blob", summary.getBlobs(), summary.getBlobBytes());
    report
        .count("lost_files", "Lost files", summary.getLostFiles())
        .count("journal_entries", "Journal PUTs", summary.getJournalEntries());
  }

  private static void addContents(Report report, Contents contents, Savings savings) {
    double saved = savings.of(contents);
    double deadCost = savings.monthlyCostOfDeadBytes(contents);
    long dead = contents.getDeadBytes();
    report.field("counted", true);
    addSized(report, "file", contents.getFiles(), contents.getFileBytes());
    report.count("directories", "Directories", contents.getDirectories());
    addSized(report, "blob", contents.getBlobs(), contents.getBlobBytes());
    report
        .bytes("live_bytes", "Live", contents.getLiveBytes())
        .value(
            "dead_bytes",
            "Dead",
            dead,
            Amounts.bytes(dead)
                + (dead == 0 ? "" : ", at " + Amounts.dollars(deadCost) + " a month"))
        .count("lost_files", "Lost files", contents.getLostFiles())
        .count("journal_entries", "Journal PUTs", contents.getJournalEntries())
        .value(
            "saved_dollars",
            "Saved",
            saved,
            Amounts.dollars(saved) + " in PUTs, against one object a file");
  }

  private static void addBill(Report report, MonthRow month, Savings prices) {
    double bill = prices.billOf(month);
    double plain = prices.plainBillOf(month);
    String shown =
        Amounts.dollars(bill) + ", against " + Amounts.dollars(plain) + " as plain objects";
    report.value("month_dollars", "This month", bill, shown).field("month_plain_dollars", plain);
  }

  private static void addActivity(Report report, Activity activity) {
    long unpushed = activity.getUnpushedBytes();
    Traffic traffic = activity.getTraffic();
    Report requests = new Report();
    List<String> shown = new ArrayList<>();
    new TreeMap<>(traffic.getRequestsMap())
        .forEach(
            (kind, count) -> {
              requests.field(kind, count);
              shown.add(Amounts.number(count) + " " + kind.toUpperCase(Locale.ROOT));
            });
    List<Report> workers = new ArrayList<>();
    activity.getWorkersList().forEach(worker -> workers.add(rowOf(worker)));
    Mirroring mirroring = activity.getMirroring();
    Instant started = Instant.ofEpochMilli(activity.getStartedMillis());
    report
        .bytes("unpushed_bytes", "Not yet pushed", unpushed)
        .seconds("backlog_seconds", "Backlog's age", Duration.ofMillis(activity.getBacklogMillis()))
        .text("serving_since", "Serving since", started.truncatedTo(ChronoUnit.SECONDS).toString())
        .value("requests", "Requests", requests, String.join(", ", shown))
        .count("failed_uploads", "Failed uploads", traffic.getFailedUploads())
        .value("copies", "Mirrors", mirroring.getCopies(), MirrorText.of(mirroring))
        .table("workers", workers);
  }

  private static Report rowOf(WorkerStatus status) {
    WorkerInfo worker = status.getWorker();
    // The list's own type is protobuf's, which packfs.jar relocates.
    List<String> mirrors =
        IntStream.range(0, status.getMirrorsCount())
            .mapToObj(status::getMirrors)
            .collect(Collectors.toList());
    String address =
        worker.getAddress().isEmpty() ? "" : worker.getAddress() + ":" + worker.getPort();
    return new Report()
        .text("id", "Worker", String.format("%016x", worker.getId()))
        .text("address", "Address", address)
        .value("mirrors", "Mirrors", mirrors, String.join(" ", mirrors))
        .flag("takes_writes", "Takes writes", worker.getTakesWrites())
        .bytes("unpushed_bytes", "Not yet pushed", status.getLoad().getUnpushedBytes())
        .seconds(
            "unpushed_seconds", "Age", Duration.ofMillis(status.getLoad().getUnpushedMillis()));
  }

  private static void addSized(Report report, String noun, long count, long bytes) {
    String shown = Amounts.number(count) + " (" + Amounts.bytes(bytes) + ")";
    report.value(noun + "s", StringUtils.capitalize(noun) + "s", count, shown);
    report.field(noun + "_bytes", bytes);
  }
}
