package io.packfs.cli;

import io.packfs.cli.console.Errors;
import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Verbosity;
import io.packfs.cli.status.InspectCommand;
import io.packfs.cli.status.StatusCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** Parses and runs every command but {@code fs}, and prints the help. */
@Command(
    name = "packfs",
    customSynopsis = "packfs COMMAND [-D key=value]... [ARGS]",
    subcommands = {
      Commands.Fs.class,
      StatusCommand.class,
      InspectCommand.class,
      SyncCommand.class,
      GcCommand.class,
      FsckCommand.class,
      SalvageCommand.class,
      DaemonCommand.Master.class,
      DaemonCommand.Worker.class,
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
      "Settings also come from core-site.xml, in HADOOP_CONF_DIR or else in conf/."
    })
final class Commands {
  /** Only an entry in the help: {@link Main} runs the shell itself. */
  @Command(
      name = "fs",
      description = "Hadoop's file system shell. \"packfs fs -help\" lists what it does.")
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

  static int run(String... args) {
    CommandLine parser =
        new CommandLine(new Commands())
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(Commands::explain)
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  Errors.report(failure);
                  return Exit.FAILED;
                });
    parser
        .getCommandSpec()
        .usageMessage()
        .exitCodeListHeading("%nExit codes:%n")
        .exitCodeList(Exit.meanings());
    if (args.length == 0) {
      parser.usage(System.err);
      return Exit.USAGE;
    }
    return parser.execute(args);
  }

  private static int explain(ParameterException slip, String[] args) {
    CommandLine command = slip.getCommandLine();
    if (command.getParent() != null) {
      Errors.report(
          String.format(
              "%s. See \"packfs help %s\".",
              String.valueOf(slip.getMessage()).replaceFirst("\\.$", ""),
              command.getCommandName()));
    } else if (command.getSubcommands().containsKey(args[0])) {
      Errors.report(slip.getMessage() + " \"packfs help\" lists the commands.");
    } else {
      String advice =
          args[0].startsWith("-")
              ? "Options follow the command, as in \"packfs fs " + args[0] + " ...\"."
              : "\"packfs help\" lists the commands.";
      Errors.report("Unknown command \"" + args[0] + "\". " + advice);
    }
    return Exit.USAGE;
  }
}
