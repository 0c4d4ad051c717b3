package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Options;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Workload;
import java.io.IOException;
import java.util.List;

/** The most that the store gives through the proxy: large objects, in several streams. */
final class Bandwidth implements Workload {
  private static final long OBJECT_BYTES = 64 << 20;
  private static final int STREAMS = 8;

  @Override
  public List<String> names() {
    return List.of("bandwidth");
  }

  @Override
  public long diskBytes(Options options) {
    return options.largeBytes;
  }

  @Override
  public void run(Bench bench) throws IOException, InterruptedException {
    long objectBytes = Math.min(OBJECT_BYTES, bench.options.largeBytes);
    long objects = bench.options.largeBytes / objectBytes;
    bench.trial(
        "bandwidth",
        Side.RAW,
        site -> {
          Batch batch = new Batch(bench, site, objects, objectBytes, STREAMS);
          batch.create("bandwidth", "write", Batch.NO_TIME_LIMIT);
          batch.read(Job.Verb.READ_AS_WRITTEN, "bandwidth", "read", Batch.NO_TIME_LIMIT);
        });
  }
}
