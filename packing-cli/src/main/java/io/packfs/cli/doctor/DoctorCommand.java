package io.packfs.cli.doctor;

import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Output;
import io.packfs.cli.console.VolumeArguments;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code packfs doctor}: says what stands between this machine and a volume. */
@Command(
    name = "doctor",
    header = "Checks that a volume can be used from here.",
    description = {
      "Tries the settings, the credentials, each permission, put-if-absent, the state directory"
          + " and the way to the master, and says how to mend what fails. It creates no volume.",
      "It exits with 0 if no check failed, and 3 if one did."
    },
    footer = {
      "",
      "Examples:",
      "  packfs doctor pack://local",
      "  packfs doctor -D fs.pack.read.only=true pack://logs --json"
    })
public final class DoctorCommand implements Callable<Integer> {
  @Mixin VolumeArguments volume = new VolumeArguments();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws IOException {
    Findings findings = examine();
    output.print(findings.report());
    return findings.allPassed() ? Exit.OK : Exit.FOUND_PROBLEMS;
  }

  private Findings examine() throws IOException {
    Settings settings;
    try {
      settings = volume.settingsOfWhole(volume.uri());
    } catch (PackException e) {
      Findings findings = new Findings();
      String.valueOf(e.getMessage()).lines().forEach(problem -> findings.fail("settings", problem));
      return findings;
    }
    return Doctor.examine(settings, volume.configuration());
  }
}
