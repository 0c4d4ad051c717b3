package io.packfs.benchmarks.report;

import static io.packfs.benchmarks.report.Figure.BANDWIDTH;
import static io.packfs.benchmarks.report.Figure.FILES;
import static io.packfs.benchmarks.report.Figure.RATE;
import static io.packfs.benchmarks.report.Figure.REQUESTS;
import static io.packfs.benchmarks.report.Figure.SECONDS;
import static io.packfs.benchmarks.report.Figure.named;
import static io.packfs.benchmarks.report.Figure.traffic;

import io.packfs.benchmarks.results.Spread;
import io.packfs.benchmarks.rig.Prices;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables of each workload that was measured. */
final class Sections {
  private static final Figure REQUESTS_A_THOUSAND = REQUESTS.per(FILES).times(1000);

  private final Findings findings;
  private final Figure dollars;
  private final List<String> blocks = new ArrayList<>();

  private Sections(Findings findings, Prices prices) {
    this.findings = findings;
    dollars =
        run ->
            prices.dollars(
                traffic("requests.(PUT|POST|LIST)").of(run),
                traffic("requests.(GET|HEAD)").of(run));
  }

  /** Headings, paragraphs and tables. */
  static List<String> of(Findings findings, Prices prices) {
    Sections sections = new Sections(findings, prices);
    sections.smallFiles();
    sections.largeFiles();
    sections.paper();
    sections.scale();
    sections.programs();
    sections.sweeps();
    return sections.blocks;
  }

  private void smallFiles() {
    List<Runs> creates = findings.rows("create");
    add(
        "Creates",
        creates,
        "The time includes the JVM's warm-up and the last flush. `java.nio` and HDFS do not sync"
            + " the bytes.",
        new Table(creates)
            .bySide()
            .range("Files/s", RATE)
            .median("MiB/s", BANDWIDTH)
            .median("Files", FILES)
            .median("Requests", REQUESTS)
            .median("$ a million files", dollars.per(FILES).times(1e6)),
        requests(new Table(creates).bySide()),
        cpu(new Table(creates).bySide()));
    reads("Cold scan in listing order", "scan-listed", "The time includes the listings.");
    reads(
        "Cold scan in the order written",
        "scan-written",
        "Consecutive files are in different directories.");
    reads("Cold random reads", "random", "No file is read twice.");
  }

  private void reads(String title, String workload, String note) {
    List<Runs> rows = findings.rows(workload);
    add(
        title,
        rows,
        note,
        new Table(rows)
            .bySide()
            .range("Files/s", RATE)
            .median("Files", FILES)
            .median("Requests", REQUESTS)
            .median("GETs for 100 files", Figure.GETS.per(FILES).times(100))
            .median("Bytes fetched for one asked", Figure.FETCHED)
            .median("Seconds to open", named("open.seconds")),
        cpu(new Table(rows).bySide()));
  }

  private void largeFiles() {
    List<Runs> raw = findings.rows("bandwidth");
    add(
        "The store's raw bandwidth",
        raw,
        "One bare request an object, through the same proxy. Its reads are verified too.",
        new Table(raw).byVariant("Step").range("MiB/s", BANDWIDTH));
    transfers(
        "A large file",
        "large",
        "Default S3A alone reads with a heap 2 GiB larger than the file: its stream keeps what it"
            + " has read.");
    transfers("Large files at once", "large-many", "");
  }

  private void transfers(String title, String workload, String note) {
    List<Runs> large = findings.rows(workload);
    add(
        title,
        large,
        note,
        new Table(large)
            .bySide()
            .byVariant("Step")
            .range("MiB/s", BANDWIDTH)
            .median("Requests", REQUESTS)
            .median("Client CPU, s", named("cpu.client"))
            .median("MinIO CPU, s", named("cpu.minio"))
            .median("Proxy CPU, s", named("cpu.proxy")));
  }

  private void paper() {
    List<Runs> paper = findings.rows("paper");
    add(
        "The paper's run",
        paper,
        "Write requests are PUTs, POSTs, LISTs and DELETEs.",
        new Table(paper)
            .range("Files/s", RATE)
            .range("Seconds", SECONDS)
            .range("Write requests", Figure.WRITES)
            .median("$ for all requests", dollars),
        requests(new Table(paper)),
        cpu(new Table(paper)));
    List<Runs> trees = findings.rows("rename");
    Table times = new Table(trees);
    for (String call : List.of("Rename", "Delete")) {
      String name = call.toLowerCase(Locale.ROOT);
      times.range(call + " ten files, ms", named(name + ".small").times(1e3));
      times.range(call + " a tree, ms", named(name + ".large").times(1e3));
    }
    add(
        "Rename and delete",
        trees,
        "A new process calls. Each time includes a check that the old name is gone.",
        times.range("Closing afterwards, s", named("close.seconds")));
  }

  private void scale() {
    List<Runs> load = findings.rows("scale", "");
    Table rates = new Table(load).range("Files/s in all", RATE);
    int trees = load.isEmpty() ? 0 : (int) load.get(0).median(named("trees"));
    for (int tree = 0; tree < trees; tree += Math.max(1, trees / 10)) {
      rates.median("Tree " + (tree + 1), named("rate." + tree));
    }
    List<Runs> costs = new ArrayList<>();
    for (String step : List.of("open", "df", "status", "takeover")) {
      costs.addAll(findings.rows("scale", step));
      costs.addAll(findings.rows("scale", "small " + step));
    }
    for (String step :
        List.of("job", "job, collection overdue", "collect all", "collect 1,000 deletes")) {
      costs.addAll(findings.rows("scale", step));
    }
    add(
        "A large volume",
        load,
        "Only the rate in all includes the last flush. The table's size is taken as the bytes"
            + " written to the journal or to checkpoints, whichever is less.",
        rates,
        requests(new Table(load)),
        new Table(load)
            .median("Journal, MiB", traffic("up.PUT.journal").inMebibytes())
            .median("Checkpoints, MiB", Figure.CHECKPOINT_BYTES.inMebibytes())
            .median("Last flush, s", named("close.seconds")),
        new Table(costs)
            .byVariant("A new JVM's whole life")
            .range("Seconds", SECONDS)
            .range("Requests", REQUESTS)
            .median("MiB fetched", traffic("down").inMebibytes()),
        new Table(findings.rows("scale", "checkpoint"))
            .median("Files then rewritten, all over the volume", named("changed.files"))
            .range("The next checkpoint, KiB", Figure.CHECKPOINT_BYTES.times(1.0 / 1024)));
  }

  private void programs() {
    List<Runs> spark = findings.rows("spark");
    add(
        "Spark",
        spark,
        "",
        new Table(spark)
            .bySide()
            .byVariant("Step")
            .range("Seconds", SECONDS)
            .median("Files", FILES)
            .median("Requests", REQUESTS)
            .median("$", dollars));
    wholeLife("A Spark stream", "spark-stream");
    wholeLife("Delta commits", "spark-delta");
    wholeLife("Opening, reading a file and exiting", "open");
    List<Runs> shell = findings.rows("shell");
    add(
        "`bin/packfs fs -ls`",
        shell,
        "The time is the whole life of the process. Nobody hosts the volume. Both use the"
            + " launcher's class-data archive, which holds Hadoop's and PackFS's classes, but not"
            + " S3A's.",
        new Table(shell).bySide().range("Seconds", SECONDS).median("Requests", REQUESTS));
  }

  private void wholeLife(String title, String workload) {
    List<Runs> rows = findings.rows(workload);
    add(
        title,
        rows,
        "Each figure covers the JVM's whole life. Write requests are PUTs, POSTs, LISTs and"
            + " DELETEs.",
        new Table(rows)
            .bySide()
            .range("Write requests", Figure.WRITES)
            .median("Requests", REQUESTS)
            .range("Seconds", SECONDS),
        requests(new Table(rows).bySide()));
  }

  private void sweeps() {
    sweep("Creates that each wait for the bucket", "strict", "Threads", "");
    sweep("Creates by file size", "sizes", "Size", "");
    sweep("Cold scans by file size", "sizes-read", "Size", "In listing order.");
    sweep("Creates by threads", "threads", "Threads", "");
    sweep(
        "Creates by worker daemons",
        "workers",
        "Workers",
        "The threads use 16 clients in one JVM. The master and each worker have a JVM of their"
            + " own.");
    sweep("Creates under throttling", "throttled", "Requests/s allowed", "");
  }

  private void sweep(String title, String workload, String variant, String note) {
    List<Runs> rows = findings.rows(workload);
    Table table =
        new Table(rows)
            .byVariant(variant)
            .bySide()
            .range("Files/s", RATE)
            .median("MiB/s", BANDWIDTH)
            .median("Requests for 1,000 files", REQUESTS_A_THOUSAND)
            .median("Workers used", named("workers.used"));
    if (rows.stream().anyMatch(row -> row.spread(traffic("throttled")).most > 0)) {
      table.median("Refused with 503", traffic("throttled"));
    }
    add(title, rows, note, table);
  }

  private static Table requests(Table table) {
    return table
        .median("Blob PUTs", traffic("requests.PUT.blob"))
        .median("Journal PUTs", traffic("requests.PUT.journal"))
        .median("Checkpoint PUTs", traffic("requests.PUT.checkpoint"))
        .median("Other PUTs and POSTs", traffic("requests.(PUT.other|POST)"))
        .median("LISTs", traffic("requests.LIST"))
        .median("DELETEs", traffic("requests.DELETE"))
        .median("GETs and HEADs", traffic("requests.(GET|HEAD)"));
  }

  private static Table cpu(Table table) {
    return table
        .median("CPU a file, µs: client", microsAFile("client"))
        .median("Servers", microsAFile("host"))
        .median("MinIO", microsAFile("minio"))
        .median("Proxy", microsAFile("proxy"))
        .median("Cores busy", Figure.CPU_SECONDS.per(SECONDS));
  }

  private static Figure microsAFile(String role) {
    return named("cpu." + role).per(FILES).times(1e6);
  }

  private void add(String title, List<Runs> rows, String note, Table... tables) {
    if (!rows.isEmpty()) {
      blocks.add("## " + title);
      blocks.add((setup(rows) + " " + note).trim());
      Stream.of(tables).map(Table::markdown).filter(text -> !text.isEmpty()).forEach(blocks::add);
    }
  }

  /** What the rows' setups have in common, and how often each ran. */
  private static String setup(List<Runs> rows) {
    List<String> common = clauses(rows.get(0));
    rows.forEach(row -> common.retainAll(clauses(row)));
    Spread runs =
        new Spread(rows.stream().map(row -> (double) row.all.size()).collect(Collectors.toList()));
    return "Setup: " + String.join(", ", common) + ". Runs: " + Numbers.withRange(runs) + ".";
  }

  private static List<String> clauses(Runs row) {
    return new ArrayList<>(List.of(row.first().setup.split(", ", -1)));
  }
}
