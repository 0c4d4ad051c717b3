package io.packfs.benchmarks.rig;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.ResultFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** What a workload runs its trials on. A trial that fails is recorded, and the rest go on. */
public final class Bench {
  /** What happens on one site. */
  public interface Trial {
    void run(Site site) throws IOException, InterruptedException;
  }

  public final Options options;

  private final List<String> wanted;
  private final Path scratch;
  private final ResultFile results;
  private final String rig;
  private int trials;
  private int failures;

  public Bench(Options options, List<String> wanted, Path scratch, ResultFile results)
      throws IOException, InterruptedException {
    this.options = options;
    this.wanted = wanted;
    this.scratch = scratch;
    this.results = results;
    rig = RigDescription.of(options);
  }

  public boolean wants(String workload) {
    return wanted.contains(workload);
  }

  /** Runs it on fresh servers, unless {@code --sides} leaves that side out. */
  public void trial(String name, Side side, Trial trial) throws IOException, InterruptedException {
    trial(name, side, options.writeLimit, options.readLimit, trial);
  }

  /** The same, with other limits on the requests a second. */
  public void trial(String name, Side side, int writeLimit, int readLimit, Trial trial)
      throws IOException, InterruptedException {
    if (!options.sides.contains(side)) {
      return;
    }
    trials++;
    try (Site site = new Site(trials + "-" + name + "-" + side, side, options, scratch)) {
      site.startServers(writeLimit, readLimit);
      trial.run(site);
    } catch (IOException | RuntimeException e) {
      if (Scratch.isExiting()) {
        throw new IOException("Stopped. The results so far are kept.", e);
      }
      failures++;
      System.err.println(name + " on " + side + " failed: " + e);
      results.append(Result.failed(name, side.toString(), e.toString()), rig);
    }
  }

  public void record(Result result) throws IOException {
    results.append(result, rig);
    StringBuilder line = new StringBuilder(result.workload + " " + result.variant);
    line.append(" on ").append(result.side);
    if (result.get("files") > 0) {
      line.append(
          String.format(
              Locale.ROOT,
              ": %,.0f files in %.1f s, %,.1f a second, %,.1f MiB/s, %,.0f requests",
              result.get("files"),
              result.get("seconds"),
              result.get("files") / result.get("seconds"),
              result.get("bytes") / result.get("seconds") / (1 << 20),
              result.sum("requests")));
    }
    System.err.println(line.toString().replace("  ", " "));
  }

  public int trials() {
    return trials;
  }

  public int failures() {
    return failures;
  }
}
