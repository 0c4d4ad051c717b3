package io.packfs.cli;

import io.packfs.cli.console.Exit;
import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code packfs completion}. */
@Command(
    name = "completion",
    header = "Prints a script that completes commands and options.",
    description = "It works in bash and in zsh. Put the example in ~/.bashrc or ~/.zshrc.",
    footer = {"", "Example:", "  source <(packfs completion)"})
final class CompletionCommand implements Callable<Integer> {
  @Override
  public Integer call() {
    System.out.print(AutoComplete.bash("packfs", Commands.parser()));
    return Exit.OK;
  }
}
