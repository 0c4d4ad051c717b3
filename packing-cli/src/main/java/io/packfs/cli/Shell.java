package io.packfs.cli;

import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.shell.Command;
import org.apache.hadoop.fs.shell.CommandFactory;
import org.apache.hadoop.fs.shell.FsCommand;

/** Hadoop's shell and its commands, without the stack traces and the page of usage on each slip. */
final class Shell extends FsShell {
  /** The status that Hadoop's shell gives. */
  private static final int BAD_USAGE = -1;

  Shell(Configuration conf) {
    super(conf);
  }

  @Override
  protected void registerCommands(CommandFactory factory) {
    factory.registerCommands(FsCommand.class);
  }

  @Override
  protected String getUsagePrefix() {
    return "Usage: packfs fs [-D key=value]...";
  }

  @Override
  public int run(String[] args) {
    if (args.length == 0) {
      return super.run(args);
    }
    init();
    Command command = commandFactory.getInstance(args[0]);
    if (command == null) {
      System.err.println(args[0] + ": Unknown command. " + adviceOn(args[0]));
      return BAD_USAGE;
    }
    try {
      return command.run(Arrays.copyOfRange(args, 1, args.length));
    } catch (IllegalArgumentException e) {
      System.err.println(args[0] + ": " + e.getMessage());
      System.err.println(getUsagePrefix() + " " + command.getUsage());
      return BAD_USAGE;
    } catch (UnsupportedOperationException e) {
      System.err.println(args[0] + ": " + e.getMessage());
      return 1;
    }
  }

  private String adviceOn(String unknown) {
    return commandFactory.getInstance("-" + unknown) == null
        ? "\"packfs fs -usage\" lists the commands."
        : "Did you mean -" + unknown + "?";
  }
}
