package io.packfs.cli;

import io.packfs.cli.console.Errors;
import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Terminal;
import io.packfs.cli.console.VolumeArguments;
import io.packfs.client.PackClient;
import io.packfs.host.Volumes;
import io.packfs.protocol.LossReport;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code packfs sync}: a barrier over all workers, and an account of what it could not save. */
@Command(
    name = "sync",
    description = "Waits until all closed files are in the bucket. Fails if any are lost.")
final class SyncCommand implements Callable<Integer> {
  @Mixin VolumeArguments volume = new VolumeArguments();

  @Option(
      names = "--accept-loss",
      description = "Lets commits go on without what is lost. Stop the running jobs first.")
  boolean accept;

  @Override
  public Integer call() throws IOException {
    LossReport losses;
    try (PackClient client = Volumes.connectToExisting(volume.settings())) {
      client.sync();
      losses = client.losses(accept);
      if (accept) {
        client.sync(); // The acceptance must outlive this master too.
      }
    }
    if (losses.getLostFiles() == 0 && !losses.getUncleanTakeover()) {
      return Exit.OK;
    }
    if (accept) {
      describe(losses, System.out);
      System.out.println("Accepted: commits go on without what is lost.");
      return Exit.OK;
    }
    describe(losses, System.err);
    Errors.report(
        "Not everything has reached the bucket. To go on without it, stop the jobs that were"
            + " running, then run \"packfs sync "
            + volume.uri()
            + " --accept-loss\".");
    return Exit.FAILED;
  }

  private static void describe(LossReport losses, PrintStream out) {
    if (losses.getUncleanTakeover()) {
      out.println(
          "A master was lost, and with it perhaps the changes since its last barrier. Files that"
              + " survived may be under /lost+found.");
    }
    long count = losses.getLostFiles();
    if (count > 0) {
      out.printf(
          "%d %s lost, until the worker that buffered %s restarts on its state directory:%n",
          count, count == 1 ? "file is" : "files are", count == 1 ? "it" : "them");
      // By index, because the list's type has another name in the shaded jar.
      for (int i = 0; i < losses.getSomePathsCount(); i++) {
        out.println("  " + Terminal.escape(losses.getSomePaths(i)));
      }
      if (count > losses.getSomePathsCount()) {
        out.println("  and " + (count - losses.getSomePathsCount()) + " more");
      }
    }
  }
}
