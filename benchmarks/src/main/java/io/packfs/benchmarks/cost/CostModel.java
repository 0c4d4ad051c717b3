package io.packfs.benchmarks.cost;

import io.packfs.benchmarks.cost.PackedVolume.Mode;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point of benchmarks/cost. */
@Command(
    name = "benchmarks/cost",
    description = "Models a year's S3 bill for several workloads, and prints it as Markdown.")
public final class CostModel implements Callable<Integer> {
  private static final double GIB = 1 << 30;

  @Option(names = "--seed", description = "Draws other sizes and changes. The default is 1.")
  private long seed = 1;

  @Option(names = "--items", description = "Also print what each bill is made of.")
  private boolean items;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "A setting, such as fs.pack.gc.horizon=30d or one of fs.pack.price.*.")
  private Map<String, String> properties = new HashMap<>();

  @Option(names = "--help", usageHelp = true, description = "Print this.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new CostModel()).execute(args));
  }

  @Override
  public Integer call() {
    try {
      System.out.print(report(settings(properties, false), settings(properties, true)));
      return CommandLine.ExitCode.OK;
    } catch (PackException e) {
      System.err.println(e.getMessage());
      return CommandLine.ExitCode.USAGE;
    }
  }

  static Settings settings(Map<String, String> properties, boolean tiering) throws PackException {
    Map<String, String> all = new HashMap<>(properties);
    // Settings need a store. It is never opened.
    all.put("fs.pack.store", "s3://model");
    all.put("fs.pack.tiering", String.valueOf(tiering));
    return Settings.of("model", all);
  }

  private String report(Settings standard, Settings tiered) {
    MarkdownTable totals = new MarkdownTable(1);
    MarkdownTable details = new MarkdownTable(2);
    StringBuilder legend = new StringBuilder();
    for (Workload workload : Workload.ALL) {
      History history = History.draw(workload, seed);
      PlainObjects plain = new PlainObjects(history, standard);
      Bill untiered = PackedVolume.bill(history, standard, Mode.HAS_HINTS);
      Bill withTiering = PackedVolume.bill(history, tiered, Mode.HAS_HINTS);
      Map<String, Bill> bills = new LinkedHashMap<>();
      bills.put("Plain, Standard", plain.inStandard());
      bills.put("Plain, at best", plain.atBest());
      bills.put(
          "PackFS, empty blobs only",
          PackedVolume.bill(history, standard, Mode.DELETES_EMPTY_BLOBS));
      bills.put("+ compaction", PackedVolume.bill(history, standard, Mode.COMPACTS));
      bills.put("+ hints", untiered);
      bills.put("+ tiering", withTiering);

      totals
          .row()
          .cell("Workload", workload.name)
          .cell("Live GiB", 1, history.meanLiveBytes() / GIB);
      bills.forEach((way, bill) -> totals.cell(way, 2, bill.total()));
      totals.cell(
          "Change by tiering",
          String.format(
              Locale.ROOT, "%+.0f%%", 100 * (withTiering.total() / untiered.total() - 1)));
      bills.forEach(
          (way, bill) ->
              itemize(details.row().cell("Workload", workload.name).cell("Stored as", way), bill));
      legend.append("- **" + workload.name + ":** " + workload.description + "\n");
    }
    return "US dollars a year. This is a model, not a measurement.\n\n"
        + totals
        + "\n"
        + legend
        + (items ? "\n" + details : "");
  }

  private static void itemize(MarkdownTable table, Bill bill) {
    for (Bill.Item item : Bill.Item.values()) {
      table.cell(item.title, 2, bill.of(item));
    }
  }
}
