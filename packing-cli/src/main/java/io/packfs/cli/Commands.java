package io.packfs.cli;

import io.packfs.cli.bench.BenchCommand;
import io.packfs.cli.console.Errors;
import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Misuse;
import io.packfs.cli.console.Verbosity;
import io.packfs.cli.doctor.DoctorCommand;
import io.packfs.cli.status.InspectCommand;
import io.packfs.cli.status.StatusCommand;
import io.packfs.cli.transfer.TransferCommand;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Parses and runs every command but {@code fs}, and prints the help. */
@Command(
    name = "packfs",
    customSynopsis = "packfs COMMAND [-D key=value]... [ARGS]",
    description = {"", "PackFS packs small files into large blobs in S3, HDFS or a directory.", ""},
    versionProvider = Version.class,
    commandListHeading = "%nCommands:%n",
    exitCodeListHeading = "%nExit codes:%n",
    subcommands = {
      Commands.Fs.class,
      TransferCommand.Import.class,
      TransferCommand.Export.class,
      StatusCommand.class,
      InspectCommand.class,
      DoctorCommand.class,
      BenchCommand.class,
      SyncCommand.class,
      GcCommand.class,
      FsckCommand.class,
      SalvageCommand.class,
      DaemonCommand.Master.class,
      DaemonCommand.Worker.class,
      CompletionCommand.class,
      HelpCommand.class
    },
    footer = {
      "",
      "Examples:",
      "  packfs fs -put docs pack://local/docs",
      "  packfs fs -D fs.pack.volume.logs.store=s3://bucket/logs -ls pack://logs/",
      "  packfs sync pack://logs",
      "  packfs gc pack://logs --dry-run",
      "",
      "\"packfs COMMAND --help\" explains a command, with examples.",
      "Settings also come from core-site.xml, in HADOOP_CONF_DIR or else in conf/."
    })
final class Commands implements Callable<Integer> {
  /** Only an entry in the help: {@link Main} runs the shell itself. */
  @Command(
      name = "fs",
      header = "Runs Hadoop's file system shell: -ls, -put, -cat and the rest.",
      customSynopsis = "packfs fs [--verbose] [-D key=value]... -COMMAND [ARGS]",
      description = {
        "It is \"hdfs dfs\", with the same exit codes, and exits with 0 only once all",
        "that it wrote is in the bucket. \"packfs fs -usage\" lists its commands, and",
        "\"packfs fs -help ls\" explains one."
      },
      footer = {
        "",
        "Examples:",
        "  packfs fs -put docs pack://local/docs",
        "  packfs fs -D fs.pack.volume.logs.store=s3://bucket/logs -ls pack://logs/"
      })
  static final class Fs {}

  @Option(
      names = {"-h", "-help", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      hidden = true)
  boolean help;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Adds PackFS's log, and the stack trace of a failure.")
  void beVerbose(boolean verbose) {
    if (verbose) {
      Verbosity.raise();
    }
  }

  @Option(
      names = "--version",
      versionHelp = true,
      description = "Prints the versions of PackFS, its format, Java and Hadoop.")
  boolean version;

  static int run(String... args) {
    return parser().execute(args);
  }

  static CommandLine parser() {
    CommandLine parser =
        new CommandLine(new Commands())
            .setExpandAtFiles(false)
            .setHelpFactory(HelpStyle::new)
            .setParameterExceptionHandler(
                (slip, args) -> {
                  Errors.report(Slips.explain(slip));
                  return Exit.USAGE;
                })
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  Errors.report(failure);
                  return failure instanceof Misuse ? Exit.USAGE : Exit.FAILED;
                });
    parser.getCommandSpec().usageMessage().exitCodeList(Exit.meanings());
    return parser;
  }

  /** With no command. */
  @Override
  public Integer call() {
    parser().usage(System.err);
    return Exit.USAGE;
  }
}
