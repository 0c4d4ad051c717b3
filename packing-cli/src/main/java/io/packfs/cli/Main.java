package io.packfs.cli;

import java.util.Arrays;

/** Picks the command that the first argument names. */
public final class Main {
  private static final int BAD_USAGE = 2;
  private static final String USAGE =
      String.join(
          System.lineSeparator(),
          "Usage: packfs COMMAND [-D key=value]... [ARGS]",
          "",
          "Commands:",
          "  fs     Hadoop's file system shell. \"packfs fs -help\" lists what it does.",
          "  help   Prints this text.",
          "",
          "Examples:",
          "  packfs fs -put docs pack://local/docs",
          "  packfs fs -D fs.pack.volume.logs.store=s3://bucket/logs -ls pack://logs/",
          "",
          "Settings also come from core-site.xml, in HADOOP_CONF_DIR or else in conf/.");

  private Main() {}

  public static void main(String[] args) {
    System.exit(run(args));
  }

  static int run(String... args) {
    if (args.length == 0) {
      System.err.println(USAGE);
      return BAD_USAGE;
    }
    switch (args[0]) {
      case "fs":
        return ShellCommand.run(Arrays.copyOfRange(args, 1, args.length));
      case "help":
      case "-help":
      case "--help":
      case "-h":
        System.out.println(USAGE);
        return 0;
      default:
        String advice =
            args[0].startsWith("-")
                ? "Options follow the command, as in \"packfs fs " + args[0] + " ...\"."
                : "\"packfs help\" lists the commands.";
        System.err.println("packfs: Unknown command \"" + args[0] + "\". " + advice);
        return BAD_USAGE;
    }
  }
}
