package io.packfs.cli.bench;

import static java.util.Objects.requireNonNull;

import io.packfs.cli.bench.Measurement.Step;
import io.packfs.cli.console.Errors;
import io.packfs.cli.console.Exit;
import io.packfs.cli.console.Output;
import io.packfs.cli.console.Progress;
import io.packfs.cli.console.Report;
import io.packfs.cli.console.StopSignal;
import io.packfs.cli.console.VolumeArguments;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.Tariff;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code packfs bench}: measures PackFS on the user's store, beside an object a file. */
@Command(
    name = "bench",
    header = "Measures PackFS on a volume's store, beside an object a file.",
    description = {
      "Writes and reads a large file, then creates, scans and randomly reads small",
      "ones. Writes include the last flush. Reads are cold, and their bytes checked.",
      "It works under packfs-scratch/ in the store, and deletes all that it wrote,",
      "also after Ctrl-C. The volume is not touched, and need not exist."
    },
    footer = {
      "",
      "Examples:",
      "  packfs bench -D fs.pack.volume.logs.store=s3://bucket/logs pack://logs",
      "  packfs bench pack://local --files 10000 --size 64k --threads 8 --json"
    })
public final class BenchCommand implements Callable<Integer> {
  @Mixin VolumeArguments volume = new VolumeArguments();
  @Mixin Limits limits = new Limits();
  @Mixin Output output = new Output();

  private volatile boolean stopped;

  @Override
  public Integer call() throws IOException {
    limits.check();
    Settings settings = volume.settingsOfWhole(volume.uri());
    if (settings.get(Keys.READ_ONLY)) {
      throw new IOException(
          "A benchmark writes to " + settings.store() + ". Unset " + Keys.READ_ONLY.key() + ".");
    }
    List<String> earlierRuns = Workspace.runsIn(settings);
    StopSignal stop = StopSignal.forThisThread();
    int status = Exit.FAILED;
    try {
      // On a thread of its own, as an interrupted put could land after the clean-up.
      FutureTask<Report> run = new FutureTask<>(() -> run(settings, earlierRuns));
      Crew.onNewThread(run);
      stop.interrupting(() -> await(run));
      if (!run.isDone()) {
        stopped = true;
        System.err.println("Stopping, and deleting what was written.");
      }
      output.print(await(run));
      status = Exit.OK;
    } catch (IOException e) {
      Errors.report(e);
      // A failed clean-up comes with the failure that went before it.
      Arrays.stream(e.getSuppressed()).forEach(Errors::report);
    } finally {
      stop.exitWith(status);
    }
    return status;
  }

  private Report run(Settings settings, List<String> earlierRuns) throws IOException {
    Configuration conf = volume.configuration();
    Tariff tariff = settings.get(Keys.PRICE_STANDARD);
    try (Progress progress = Progress.start("Preparing", "object");
        Workspace space = Workspace.create(settings, conf, progress)) {
      for (String name : earlierRuns) {
        Optional<Workspace> abandoned = Workspace.abandoned(settings, conf, name, progress);
        if (abandoned.isPresent()) {
          abandoned.get().close();
        } else {
          output.tell(
              Workspace.placeOf(settings, name)
                  + " is another run's. If that has ended, delete it.");
        }
      }
      space.probe();
      Map<Step, Measurement> objects =
          new Trial(space::objects, limits, tariff, progress, () -> stopped).run(limits.largeBytes);
      // PackFS takes bytes faster than a slow link can, and would then flush for minutes.
      long linkBytes = requireNonNull(objects.get(Step.LARGE_WRITE)).bytes;
      Map<Step, Measurement> packed =
          new Trial(space::packed, limits, tariff, progress, () -> stopped).run(linkBytes);
      return Comparison.of(settings, limits, packed, objects);
    }
  }

  private static Report await(Future<Report> run) throws IOException {
    try {
      return run.get();
    } catch (InterruptedException e) {
      throw new InterruptedIOException("Interrupted.");
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException ? (IOException) e.getCause() : new IOException(e);
    }
  }
}
