package io.packfs.cli;

import io.packfs.config.Encryption;
import io.packfs.config.Keys;
import io.packfs.config.Keys.Hosting;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import io.packfs.format.Holder;
import io.packfs.format.VolumeIdentity;
import io.packfs.node.Observer;
import io.packfs.protocol.Activity;
import io.packfs.protocol.MirrorText;
import io.packfs.protocol.Mirroring;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;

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
final class DoctorCommand extends VolumeCommand.Reporting {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  @Override
  public Integer call() throws IOException {
    DoctorReport findings = new DoctorReport();
    try {
      examine(settingsOfWhole(uri), options.configuration(), findings);
    } catch (PackException e) {
      String.valueOf(e.getMessage()).lines().forEach(problem -> findings.fail("settings", problem));
    }
    output.print(findings.report());
    return findings.allPassed() ? Exit.OK : Exit.FOUND_PROBLEMS;
  }

  /** Runs the checks in order, and leaves out those that an earlier failure makes pointless. */
  static void examine(Settings settings, Configuration conf, DoctorReport findings) {
    try {
      Observer.checkPolicy(settings);
    } catch (IOException e) {
      findings.fail("settings", e);
      return;
    }
    findings.pass("settings", describe(settings));
    Settings impatient = settings.withTimeoutOfAtMost(PATIENCE);
    Optional<VolumeIdentity> volume = StoreChecks.run(impatient, conf, findings);
    boolean hasState = new StateChecks(settings, findings).run(volume);
    if (hasState && volume.isPresent() && !settings.get(Keys.READ_ONLY)) {
      checkMaster(impatient, findings);
    }
  }

  private static String describe(Settings settings) {
    StringBuilder text = new StringBuilder("The store is " + settings.store());
    if (settings.store().getScheme().equals("s3")) {
      text.append(" at ").append(settings.find(Keys.S3_ENDPOINT).orElse("AWS"));
      settings
          .find(Keys.S3_PROXY_HOST)
          .ifPresent(host -> text.append(", through the proxy " + host));
      if (settings.get(Keys.S3_ENCRYPTION_ALGORITHM) != Encryption.NONE) {
        text.append(", with ").append(settings.get(Keys.S3_ENCRYPTION_ALGORITHM));
      }
    }
    return text + (settings.get(Keys.READ_ONLY) ? ", read-only." : ".");
  }

  /** Finds who holds the volume, and calls it. */
  private static void checkMaster(Settings settings, DoctorReport findings) {
    String uri = "pack://" + settings.volume();
    try (Observer observer = Observer.of(settings)) {
      Optional<String> holder = observer.holder().map(DoctorCommand::describe);
      Optional<PackException> silence = observer.silence();
      if ((holder.isEmpty() || observer.isUnhostedCopy())
          && settings.get(Keys.HOST) == Hosting.NEVER) {
        findings.fail(
            "master",
            "There is none, and fs.pack.host is never. Start \"packfs master " + uri + "\".");
      } else if (holder.isEmpty()) {
        findings.pass("master", "None runs. The next process to use the volume hosts it.");
      } else if (observer.isUnhostedCopy()) {
        findings.pass(
            "master",
            silence.orElseThrow().getMessage() + " The next process to use the copy hosts it.");
      } else if (silence.isEmpty()) {
        findings.pass("master", holder.get() + " answers.");
        long lost = observer.activity().map(Activity::getLostFiles).orElse(0L);
        if (lost > 0) {
          findings.warn(
              "master",
              String.format(
                  "It counts %s. \"packfs fsck %s\" names them.",
                  Amounts.count(lost, "lost file"), uri));
        }
        observer.activity().ifPresent(activity -> checkMirrors(activity.getMirroring(), findings));
      } else if (silence.get().callsForAnotherPeer()) {
        findings.fail(
            "master",
            String.format(
                "%s does not answer. %s If it has ended, \"packfs sync %s\" takes over.",
                holder.get(), silence.get().getMessage(), uri));
      } else {
        findings.fail("master", holder.get() + " cannot be asked. " + silence.get().getMessage());
      }
    } catch (IOException e) {
      findings.fail("master", e);
    }
  }

  private static void checkMirrors(Mirroring state, DoctorReport findings) {
    if (MirrorText.needsAttention(state)) {
      findings.warn("mirrors", MirrorText.of(state));
    } else {
      findings.pass("mirrors", MirrorText.of(state));
    }
  }

  private static String describe(Holder holder) {
    return String.format(
        "Process %s on %s, at %s:%s,",
        holder.getPid(), holder.getHost(), holder.getAddress(), holder.getPort());
  }
}
