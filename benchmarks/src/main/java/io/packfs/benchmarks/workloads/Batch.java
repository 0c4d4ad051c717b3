package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.Sizes;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Client;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Site;
import java.io.IOException;

/** Like files, which one new JVM creates and others read. Each step records its result. */
final class Batch {
  static final String TREE = "/files";
  static final int NO_TIME_LIMIT = Integer.MAX_VALUE;

  private final Bench bench;
  private final Site site;
  private final long mostFiles;
  private final long fileBytes;
  private final int threads;

  /** Once they are created, how many there are. */
  private long files;

  Batch(Bench bench, Site site, long mostFiles, long fileBytes, int threads) {
    this.bench = bench;
    this.site = site;
    this.mostFiles = mostFiles;
    this.files = mostFiles;
    this.fileBytes = fileBytes;
    this.threads = threads;
  }

  /** The usual files and threads. */
  Batch(Bench bench, Site site) {
    this(bench, site, bench.options.files, bench.options.fileBytes, bench.options.threads);
  }

  /** The time includes the last flush. The requests are all that the site has seen. */
  void create(String workload, String variant, int seconds)
      throws IOException, InterruptedException {
    if (site.side == Side.PACKFS_CLIENT) {
      site.startDaemon("master");
    } else if (site.side == Side.PACKFS_MIRRORED) {
      site.startMirroredMaster();
    }
    bench.record(create(site.client("create", 1), workload, variant, seconds));
  }

  /** Ends the client and the daemons, and leaves the recording to the caller. */
  Result create(Client client, String workload, String variant, int seconds)
      throws IOException, InterruptedException {
    Result result = result(workload, variant, seconds);
    result.with(client.measure(job(Job.Verb.CREATE, seconds), new Job(Job.Verb.CLOSE)));
    client.exit();
    site.stopDaemons();
    files = (long) result.get("files");
    return result.with(site.takeTraffic());
  }

  /** The requests include those that open and close the side. */
  void read(Job.Verb verb, String workload, String variant, int seconds)
      throws IOException, InterruptedException {
    Client client = site.client(workload, 1);
    Result result = result(workload, variant, seconds).with(client.measure(job(verb, seconds)));
    client.run(new Job(Job.Verb.CLOSE));
    client.exit();
    bench.record(result.with(site.takeTraffic()));
  }

  private Job job(Job.Verb verb, int seconds) {
    return new Job(verb, TREE).files(files, fileBytes).threads(threads).within(seconds);
  }

  private Result result(String workload, String variant, int seconds) {
    String size = Sizes.describe((double) fileBytes);
    String crew = threads == 1 ? "one thread" : threads + " threads";
    String setup =
        seconds == NO_TIME_LIMIT
            ? mostFiles + " × " + size + ", " + crew
            : size + " each, " + crew + ", up to " + seconds + " s or " + mostFiles + " files";
    return new Result(workload, site.side.toString(), variant, setup).with("threads", threads);
  }
}
