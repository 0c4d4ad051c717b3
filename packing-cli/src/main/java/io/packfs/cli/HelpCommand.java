package io.packfs.cli;

import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Misuse;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code packfs help}. Picocli's own has a {@code -h} that clashes with the one all inherit. */
@Command(
    name = "help",
    header = "Lists the commands, or explains one.",
    description = "\"packfs COMMAND --help\" does the same.",
    footer = {"", "Example:", "  packfs help gc"})
final class HelpCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "The one to explain.")
  String name = "";

  @Override
  public Integer call() throws Misuse {
    CommandLine packfs = Commands.parser();
    CommandLine command = name.isEmpty() ? packfs : packfs.getSubcommands().get(name);
    if (command == null) {
      throw new Misuse(Slips.unknownCommand(name, packfs));
    }
    command.usage(System.out);
    return Exit.OK;
  }
}
