package io.packfs.cli;

import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Terminal;
import io.packfs.cli.console.VolumeArguments;
import io.packfs.host.Repairs;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code packfs fsck}: names what is lost or damaged. */
@Command(
    name = "fsck",
    description = "Checks a volume against its store, and names lost and damaged files.",
    footer = {"", "Exits with 0 if all is well, 3 if not, and 1 if it could not check."})
final class FsckCommand implements Callable<Integer> {
  @Mixin VolumeArguments volume = new VolumeArguments();

  @Option(names = "--deep", description = "Also reads every byte, and checks every checksum.")
  boolean deep;

  @Option(names = "--cut-lost", description = "Cuts lost files to their intact start, if any.")
  boolean cutLost;

  @Option(names = "--delete-lost", description = "Deletes lost files that have no intact start.")
  boolean deleteLost;

  @Override
  public Integer call() throws IOException {
    Set<Repairs.Option> options = EnumSet.noneOf(Repairs.Option.class);
    if (deep) {
      options.add(Repairs.Option.DEEP);
    }
    if (cutLost) {
      options.add(Repairs.Option.CUT_LOST);
    }
    if (deleteLost) {
      options.add(Repairs.Option.DELETE_LOST);
    }
    return Repairs.fsck(volume.settingsOfWhole(volume.uri()), options, Terminal::println)
        ? Exit.OK
        : Exit.FOUND_PROBLEMS;
  }
}
