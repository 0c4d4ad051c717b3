package io.packfs.benchmarks.report;

import static io.packfs.benchmarks.report.Figure.BANDWIDTH;
import static io.packfs.benchmarks.report.Figure.BYTES;
import static io.packfs.benchmarks.report.Figure.FILES;
import static io.packfs.benchmarks.report.Figure.RATE;
import static io.packfs.benchmarks.report.Figure.REQUESTS;
import static io.packfs.benchmarks.report.Figure.SECONDS;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.Sizes;
import io.packfs.benchmarks.rig.Side;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Each target, beside what the medians give. A target is judged only at its own sizes. */
final class Targets {
  private static final Figure TREE_FILES = Figure.named("tree.files");

  private final Findings findings;
  private final StringJoiner table =
      new StringJoiner("\n").add("| Workload | Target | Measured | Met |").add("|---|---|--:|---|");

  /** The workload of the rows that follow. Only its first row shows it. */
  private String heading = "";

  private boolean atTargetSize;

  private Targets(Findings findings) {
    this.findings = findings;
  }

  static String markdown(Findings findings) {
    Targets targets = new Targets(findings);
    targets.creates();
    targets.paper();
    targets.reads();
    targets.largeFile();
    targets.gateway();
    targets.trees();
    targets.spark();
    targets.scale();
    targets.shell();
    return targets.table.toString();
  }

  private void creates() {
    Runs packfs = findings.of("create", Side.PACKFS);
    Runs tuned = findings.of("create", Side.S3A_TUNED);
    begin("500,000 creates", isUsual(packfs) && packfs.median(FILES) == 500_000);
    atLeast(45, " times tuned S3A", packfs.against(tuned, RATE));
    atLeast(
        70, "% of the bare packer", 100 * packfs.against(findings.of("create", Side.BARE), RATE));

    Runs client = findings.of("create", Side.PACKFS_CLIENT);
    begin("Creates from a separate client", isUsual(client));
    atLeast(30, " times tuned S3A", client.against(tuned, RATE));

    Runs mirrored = findings.of("create", Side.PACKFS_MIRRORED);
    begin(
        "The same, with a mirror",
        isUsual(mirrored) && mirrored.median(FILES) == 500_000 && client.median(FILES) == 500_000);
    atLeast(70, "% of the rate without", 100 * mirrored.against(client, RATE));
    Runs strict = findings.of("create", Side.PACKFS_STRICT);
    begin("Creates with `durability=strict`", isUsual(strict));
    atLeast(100, "% of tuned S3A's rate", 100 * strict.against(tuned, RATE));
    atMost(20, "% of its requests a file", 100 * strict.against(tuned, REQUESTS.per(FILES)));

    Runs crowd = findings.of("strict", Side.PACKFS_STRICT, "256");
    begin("The same, from 256 threads", crowd.median(BYTES.per(FILES)) == 8192);
    atLeast(
        4, " times tuned S3A", crowd.against(findings.of("strict", Side.S3A_TUNED, "256"), RATE));
  }

  private void paper() {
    Runs paper = findings.of("paper", Side.PACKFS);
    begin("The paper's run: 3.2 million files", isUsual(paper) && paper.median(FILES) == 3.2e6);
    atMost(104, " blob PUTs", paper.median(Figure.traffic("requests.PUT.blob")));
    atMost(134, " write requests", paper.median(Figure.WRITES));
  }

  private void reads() {
    scan("Cold scan in listing order", "scan-listed");
    scan("Cold scan in the order written", "scan-written");
    Runs random = findings.of("random", Side.PACKFS);
    begin("Cold random reads", isUsual(random));
    atLeast(
        150,
        "% of tuned S3A's rate",
        100 * random.against(findings.of("random", Side.S3A_TUNED), RATE));
    atMost(2, " times the bytes asked for", random.median(Figure.FETCHED));
  }

  private void scan(String title, String workload) {
    Runs scan = findings.of(workload, Side.PACKFS);
    begin(title, isUsual(scan));
    atLeast(80, " times tuned S3A", scan.against(findings.of(workload, Side.S3A_TUNED), RATE));
    atMost(1, " GET for 100 files", scan.median(Figure.GETS.per(FILES).times(100)));
  }

  private void largeFile() {
    largeFile("Writing a 4 GiB file", "write", 90, "PUT");
    largeFile("Reading a 4 GiB file", "read", 85, "GET");

    Runs many = findings.of("large-many", Side.PACKFS, "read");
    Runs tuned = findings.of("large-many", Side.S3A_TUNED, "read");
    begin("Reading 32 large files at once", many.median(FILES) == 32);
    atLeast(100, "% of tuned S3A", 100 * many.against(tuned, BANDWIDTH));
    atMost(2, " times its requests", many.against(tuned, REQUESTS));
  }

  private void largeFile(String title, String step, int percent, String verb) {
    Runs packfs = findings.of("large", Side.PACKFS, step);
    begin(title, packfs.median(BYTES) == 4.0 * (1 << 30));
    atLeast(percent, "% of raw " + verb + " bandwidth", percentOfRaw(packfs, step));
    Runs plain = findings.of("large", Side.S3A_DEFAULT, step);
    Runs tuned = findings.of("large", Side.S3A_TUNED, step);
    atLeast(100, "% of default S3A", 100 * packfs.against(plain, BANDWIDTH));
    atLeast(100, "% of tuned S3A", 100 * packfs.against(tuned, BANDWIDTH));
  }

  private void gateway() {
    Runs puts = findings.of("gateway", Side.GATEWAY, "small put");
    begin("8 KiB objects through the gateway", puts.median(BYTES.per(FILES)) == 8192);
    atLeast(100, "% of the store's PUTs a second", 100 * gatewayOverRaw("small put"));
    atLeast(50, " objects for a write request", 1 / puts.median(Figure.WRITES.per(FILES)));
    atLeast(5, " times its GETs a second", gatewayOverRaw("small get"));
    begin("Large objects through the gateway", true);
    atLeast(80, "% of the store's rate in PUTs", 100 * gatewayOverRaw("large put"));
    atLeast(80, "% of its rate in GETs", 100 * gatewayOverRaw("large get"));
  }

  private double gatewayOverRaw(String step) {
    return findings
        .of("gateway", Side.GATEWAY, step)
        .against(findings.of("gateway", Side.RAW, step), RATE);
  }

  private void trees() {
    Runs runs = findings.of("rename", Side.PACKFS);
    for (String call : List.of("rename", "delete")) {
      begin("A " + call + " of a million files", runs.median(TREE_FILES) == 1e6);
      Figure ratio = Figure.named(call + ".large").per(Figure.named(call + ".small"));
      atMost(2, " times the time for ten", runs.median(ratio));
    }
  }

  private void spark() {
    Runs written = findings.of("spark", Side.PACKFS, "write");
    begin("Spark writes and queries 10,000 Parquet files", written.median(FILES) == 10_000);
    String packfs = Side.PACKFS.toString();
    for (String committer : List.of("classic", "magic")) {
      String target = "faster than S3A's " + committer + " committer";
      String peer = "s3a-" + committer;
      double ratio = sparkSeconds(peer) / sparkSeconds(packfs);
      if (sparkRanOver(packfs)) {
        row(target, "over the time limit", "**no**");
      } else if (sparkRanOver(peer) && Double.isFinite(ratio)) {
        row(
            target,
            "over " + Numbers.format(ratio) + " times",
            ratio >= 1 ? verdict(true) : "unknown");
      } else {
        row(target, ratio, " times", ratio > 1);
      }
    }
  }

  /** A lower bound, if a step ran over. No query follows a write that did. */
  private double sparkSeconds(String side) {
    Runs write = findings.of("spark", side, "write");
    Runs query = findings.of("spark", side, "query");
    return write.median(SECONDS) + (write.ranOver() ? 0 : query.median(SECONDS));
  }

  private boolean sparkRanOver(String side) {
    return findings.of("spark", side, "write").ranOver()
        || findings.of("spark", side, "query").ranOver();
  }

  private void scale() {
    Runs load = findings.of("scale", Side.PACKFS);
    double fileBytes = load.median(BYTES.per(FILES));
    String size = Double.isFinite(fileBytes) ? " of " + Sizes.describe(fileBytes) : "";
    begin("100 million files" + size, load.median(FILES) == 1e8 && load.median(TREE_FILES) == 1e6);
    atLeast(70, "% of the rate at one million", 100 * load.median(Targets::lastRateOverEarly));
    double requests = findings.of("scale", Side.PACKFS, "open").median(REQUESTS);
    row("under 50 requests to open and read a file", requests, "", requests < 50);
    double written =
        findings.of("scale", Side.PACKFS, "checkpoint").median(Figure.CHECKPOINT_BYTES);
    atMost(
        1,
        "% of the table in a checkpoint after a small change",
        100 * written / load.median(Figure.TABLE_BYTES));
  }

  /** The first tree also warms the JVM up, so the second counts if it is faster. */
  private static double lastRateOverEarly(Result run) {
    double early = Math.max(run.get("rate.0"), run.get("rate.1"));
    return run.get("rate." + ((int) run.get("trees") - 1)) / early;
  }

  private void shell() {
    begin("Opening a volume, reading a file and exiting", true);
    Runs tuned = findings.of("open", Side.S3A_TUNED);
    atMost(
        100,
        "% of the time on S3A",
        100 * findings.of("open", Side.PACKFS).against(tuned, SECONDS));

    begin("`bin/packfs fs -ls`", true);
    Runs s3a = findings.of("shell", Side.S3A_DEFAULT);
    atMost(
        100, "% of the time on S3A", 100 * findings.of("shell", Side.PACKFS).against(s3a, SECONDS));
  }

  private double percentOfRaw(Runs runs, String step) {
    return 100 * runs.against(findings.of("bandwidth", Side.RAW, step), BANDWIDTH);
  }

  private static boolean isUsual(Runs runs) {
    return runs.median(BYTES.per(FILES)) == 8192 && runs.median(Figure.named("threads")) == 32;
  }

  private void begin(String workload, boolean atTargetSize) {
    this.heading = workload;
    this.atTargetSize = atTargetSize;
  }

  private void atLeast(int bound, String what, double measured) {
    row("at least " + bound + what, measured, unit(what), measured >= bound);
  }

  private void atMost(int bound, String what, double measured) {
    row("at most " + bound + what, measured, unit(what), measured <= bound);
  }

  private static String unit(String what) {
    return Stream.of("%", " times").filter(what::startsWith).findAny().orElse("");
  }

  private void row(String target, double measured, String unit, boolean met) {
    if (Double.isFinite(measured)) {
      row(target, Numbers.format(measured) + unit, verdict(met));
    } else {
      row(target, "", "not measured");
    }
  }

  private void row(String target, String measured, String verdict) {
    table.add("| " + String.join(" | ", heading, target, measured, verdict) + " |");
    heading = "";
  }

  private String verdict(boolean met) {
    if (!atTargetSize) {
      return "other sizes";
    }
    return met ? "yes" : "**no**";
  }
}
