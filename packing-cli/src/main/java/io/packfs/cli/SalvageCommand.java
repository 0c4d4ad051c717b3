package io.packfs.cli;

import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Terminal;
import io.packfs.cli.console.VolumeArguments;
import io.packfs.host.Repairs;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code packfs salvage}: rebuilds a volume in a new store. */
@Command(
    name = "salvage",
    description = "Copies what is left of a damaged volume to a new one. It only reads the old.",
    footer = {
      "",
      "Example:",
      "  packfs salvage -D fs.pack.volume.new.store=s3://b/new pack://old pack://new",
      "",
      "Exits with 0 if the copy is exact, 3 if it may differ, and 1 if it is unfinished."
    })
final class SalvageCommand implements Callable<Integer> {
  @Mixin VolumeArguments volume = new VolumeArguments();

  @Parameters(index = "1", paramLabel = "NEW", description = "A volume whose store is empty.")
  String target = "";

  @Override
  public Integer call() throws IOException {
    return Repairs.salvage(
            volume.settingsOfWhole(volume.uri()), volume.settingsOfWhole(target), Terminal::println)
        ? Exit.OK
        : Exit.FOUND_PROBLEMS;
  }
}
