package io.packfs.cli;

import io.packfs.client.Savings;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code packfs import} and {@code packfs export} share, which is nearly all. */
abstract class TransferCommand implements Callable<Integer> {
  private static final String COPY =
      "DST becomes a copy of SRC, with its metadata, and each file is checked by checksum."
          + " A rerun skips what is whole. Entries that cannot be copied are named, the rest are"
          + " copied, and the exit code is 3.";
  private static final int MAX_THREADS = 1024;

  /** {@code packfs import}. */
  @Command(
      name = "import",
      header = "Copies a tree into a volume, and packs it.",
      description = {
        "SRC is a local path, or a file:, hdfs:, s3a: or pack: URI. DST is in a volume.",
        COPY,
        "With exit code 0, all is in the bucket."
      },
      footer = {
        "",
        "Examples:",
        "  packfs import docs pack://local/docs",
        "  packfs import s3a://old-bucket/logs pack://logs/ --threads 128",
        "  packfs import hdfs://namenode/data pack://data/ --delete --json",
        "  packfs import logs pack://logs/ --exclude '*.tmp' --delete --dry-run"
      })
  static final class Import extends TransferCommand {}

  /** {@code packfs export}. */
  @Command(
      name = "export",
      header = "Copies a tree out of a volume, as ordinary files.",
      description = {
        "SRC is in a volume, and credentials that can only read it will do. DST is a local path,"
            + " or a file:, hdfs:, s3a: or pack: URI.",
        COPY,
        "With exit code 0, all is synced to DST."
      },
      footer = {
        "",
        "Examples:",
        "  packfs export pack://local/docs restored",
        "  packfs export pack://logs/ s3a://plain-bucket/logs"
      })
  static final class Export extends TransferCommand {}

  @Parameters(index = "0", paramLabel = "SRC", description = "The directory or file to copy.")
  String source = "";

  @Parameters(index = "1", paramLabel = "DST", description = "The name of the copy.")
  String target = "";

  @Option(
      names = "--delete",
      description = "Deletes what is only in DST, or is in the way as another kind of entry.")
  boolean delete;

  @Option(names = "--dry-run", description = "Lists what would change, and changes nothing.")
  boolean dryRun;

  @Option(
      names = "--include",
      paramLabel = "GLOB",
      description =
          "Takes only what matches, with all beneath it. A glob with no / matches a name at any"
              + " depth, and any other a path from SRC. It may be repeated.")
  List<String> includes = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "GLOB",
      description =
          "Leaves out what matches, even if it is included. --delete spares all that is left out.")
  List<String> excludes = new ArrayList<>();

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "How many files to copy at once. The default is 32.")
  int threads = 32;

  @Mixin SettingOptions settings = new SettingOptions();
  @Mixin Output output = new Output();

  private TransferCommand() {}

  private static Settings requireVolume(Location side, String label, String otherCommand)
      throws IOException {
    if (!side.isVolume()) {
      throw new UsageException(
          "%s must be pack://VOLUME/path, not \"%s\". For the other direction, use \"packfs"
              + " %s\".",
          label, side, otherCommand);
    }
    return side.settings();
  }

  @Override
  public final Integer call() throws IOException {
    if (threads < 1 || threads > MAX_THREADS) {
      throw new UsageException(
          "--threads must be from 1 to " + MAX_THREADS + ", not " + threads + ".");
    }
    if (source.isEmpty() || target.isEmpty()) {
      throw new UsageException("SRC and DST cannot be empty. Write . for the current directory.");
    }
    Selection selection = Selection.of(includes, excludes);
    Configuration conf = settings.configuration();
    Location from = Location.of(source, conf);
    Location to = Location.of(target, conf);
    Settings volume =
        this instanceof Import
            ? requireVolume(to, "DST", "export")
            : requireVolume(from, "SRC", "import");
    Location.checkApart(from, to);
    Transfer.Wishes wishes =
        new Transfer.Wishes(
            delete, selection, volume.get(Keys.COMMIT_PATTERNS), dryRun ? output::tell : null);

    // This process may be the host, and then Ctrl-C must release the volume.
    return StopSignal.guard(
        stop -> {
          Optional<TransferReport> summary =
              stop.interrupting(() -> transfer(from, to, volume, wishes));
          if (summary.isEmpty()) {
            return Errors.report("Stopped. Run the same command again to go on.");
          }
          output.print(summary.get().report);
          return summary.get().problems.count == 0 ? Exit.OK : Exit.FOUND_PROBLEMS;
        });
  }

  private TransferReport transfer(
      Location from, Location to, Settings volume, Transfer.Wishes wishes) throws IOException {
    List<String> doubts = new ArrayList<>();
    try (Progress progress = Progress.start("Opening", "file");
        Tree sourceTree = from.openToRead(doubts::add, dryRun)) {
      // Before the target is opened, which may make a volume.
      Entry root =
          sourceTree
              .find(sourceTree.pathOf(from.path))
              .orElseThrow(() -> new IOException(from + " does not exist. Check SRC."));
      try (Tree targetTree = dryRun ? to.openToCompare(doubts::add) : to.openToWrite();
          Worklist worklist = new Worklist(volume.get(Keys.STATE_DIR))) {
        Transfer transfer =
            new Transfer(
                sourceTree, targetTree, worklist, Crew.interrupting(threads), progress, wishes);
        for (String doubt : doubts) {
          transfer.problems.add(source, doubt);
        }
        String targetPath = targetTree.pathOf(to.path);
        transfer.run(root, targetPath);
        TransferReport tally = transfer.tally;
        tally.report.field("source", sourceTree.show(root.path));
        tally.report.field("target", targetTree.show(targetPath));
        tally.describe(to, targetTree.keepsAttributes(), dryRun);
        if (targetTree instanceof VolumeTree && !dryRun) {
          tally.describePacking(
              transfer.countBlobs((VolumeTree) targetTree), new Savings(to.settings()));
        }
        return tally;
      }
    }
  }
}
