package io.packfs.cli;

import io.packfs.rpc.Transport;
import java.util.Arrays;

/** Picks the command that the first argument names. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    int status = run(args);
    if (args.length > 0 && args[0].equals("fs")) {
      Transport.endThreads(); // The shell has ended its volumes.
    }
    System.exit(status);
  }

  static int run(String... args) {
    // The shell parses its own arguments, and should not wait for a second parser to load.
    if (args.length > 0 && args[0].equals("fs")) {
      return ShellCommand.run(Arrays.copyOfRange(args, 1, args.length));
    }
    return Commands.run(args);
  }
}
