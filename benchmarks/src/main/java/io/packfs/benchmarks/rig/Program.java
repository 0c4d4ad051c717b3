package io.packfs.benchmarks.rig;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/**
 * Runs a benchmark's command: status 2 for a bad option, and 1 with a plain message for a fault.
 */
public final class Program {
  private Program() {}

  public static int run(Callable<Integer> command, String... args) {
    return new CommandLine(command)
        .setUsageHelpWidth(100)
        .setOverwrittenOptionsAllowed(true)
        .setParameterExceptionHandler(
            (problem, arguments) -> {
              System.err.println(problem.getMessage() + "\nSee --help.");
              return CommandLine.ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (fault, commandLine, parsed) -> {
              if (!(fault instanceof IOException)) {
                throw fault;
              }
              System.err.println(fault.getMessage());
              return CommandLine.ExitCode.SOFTWARE;
            })
        .execute(args);
  }
}
