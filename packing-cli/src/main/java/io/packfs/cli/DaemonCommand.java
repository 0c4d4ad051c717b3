package io.packfs.cli;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.gateway.Gateway;
import io.packfs.node.Daemon;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs a daemon in the foreground, until a signal stops it. */
abstract class DaemonCommand extends VolumeCommand {
  @Command(
      name = "master",
      header = "Serves a volume's names, or stands by while another does.",
      description = {
        "It runs in the foreground. On SIGTERM it puts everything in the bucket and",
        "releases the volume. A volume works without one: any process can host it."
      },
      footer = {"", "Example:", "  packfs master -D fs.pack.port=7400 pack://logs"})
  static final class Master extends DaemonCommand {
    @Override
    Daemon open(Settings settings) throws IOException {
      return Daemon.master(located(settings));
    }
  }

  @Command(
      name = "worker",
      header = "Buffers and packs the files that this node writes.",
      description = {
        "It runs in the foreground. On SIGTERM it pushes what it holds, and signs off."
      },
      footer = {"", "Example:", "  packfs worker -D fs.pack.state.dir=/var/lib/packfs pack://logs"})
  static final class Worker extends DaemonCommand {
    @Override
    Daemon open(Settings settings) throws IOException {
      return Daemon.worker(located(settings));
    }
  }

  @Command(
      name = "gateway",
      header = "Serves volumes to S3's clients, each as a bucket.",
      description = {
        "It runs in the foreground, and prints how to connect. A write is in the",
        "volume's store before it is answered. Any number may serve one volume."
      },
      footer = {
        "",
        "Example:",
        "  packfs gateway -D fs.pack.gateway.port=9000 pack://logs pack://tables"
      })
  static final class S3 extends DaemonCommand {
    @Parameters(index = "1..*", paramLabel = "URI", description = "More volumes.")
    List<String> others = new ArrayList<>();

    @Override
    Daemon open(Settings first) throws IOException {
      List<Settings> all = new ArrayList<>(List.of(settingsOfWhole(uri)));
      for (String other : others) {
        all.add(settingsOfWhole(other));
      }
      return new Gateway(all);
    }
  }

  abstract Daemon open(Settings settings) throws IOException;

  Settings located(Settings given) throws IOException {
    Topology.locationOf(given, options.configuration())
        .ifPresent(found -> options.overrides.put(Keys.LOCATION.key(given.volume()), found));
    return settingsOf(uri);
  }

  @Override
  public Integer call() throws IOException {
    Settings settings = settingsOf(uri);
    return StopSignal.guard(stop -> serve(settings, stop));
  }

  private int serve(Settings settings, StopSignal stop) throws IOException {
    try (Daemon daemon = open(settings)) {
      stop.interrupting(
          () -> {
            daemon.run(DaemonCommand::tell);
            return true;
          });
      tell("Stopping");
    }
    tell("Stopped");
    return Exit.OK;
  }

  private static void tell(String news) {
    System.out.println(Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + news);
  }
}
