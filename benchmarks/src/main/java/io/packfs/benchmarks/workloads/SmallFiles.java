package io.packfs.benchmarks.workloads;

import io.packfs.benchmarks.load.Job;
import io.packfs.benchmarks.rig.Bench;
import io.packfs.benchmarks.rig.Side;
import io.packfs.benchmarks.rig.Site;
import io.packfs.benchmarks.rig.Workload;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Creates on every side, and cold reads of what they wrote. */
final class SmallFiles implements Workload {
  /** The other sides differ from PackFS only in how they write. */
  private static final Set<Side> SCANNED =
      EnumSet.complementOf(
          EnumSet.of(Side.PACKFS_CLIENT, Side.PACKFS_MIRRORED, Side.PACKFS_STRICT, Side.BARE));

  private static final Set<Side> READ_EVERY_WAY = EnumSet.of(Side.PACKFS, Side.S3A_TUNED);

  @Override
  public List<String> names() {
    return List.of("create", "scan-listed", "scan-written", "random");
  }

  @Override
  public void run(Bench bench) throws IOException, InterruptedException {
    for (Side side : EnumSet.complementOf(EnumSet.of(Side.RAW, Side.GATEWAY))) {
      Map<String, Job.Verb> reads = reads(side);
      reads.keySet().removeIf(name -> !bench.wants(name));
      if (bench.wants("create") || !reads.isEmpty()) {
        bench.trial("create", side, site -> createAndRead(bench, site, reads));
      }
    }
  }

  private static Map<String, Job.Verb> reads(Side side) {
    Map<String, Job.Verb> reads = new LinkedHashMap<>();
    if (SCANNED.contains(side)) {
      reads.put("scan-listed", Job.Verb.READ_AS_LISTED);
    }
    if (READ_EVERY_WAY.contains(side)) {
      reads.put("scan-written", Job.Verb.READ_AS_WRITTEN);
      reads.put("random", Job.Verb.READ_AT_RANDOM);
    }
    return reads;
  }

  private static void createAndRead(Bench bench, Site site, Map<String, Job.Verb> reads)
      throws IOException, InterruptedException {
    Batch batch = new Batch(bench, site);
    batch.create("create", "", bench.options.seconds);
    for (Map.Entry<String, Job.Verb> read : reads.entrySet()) {
      batch.read(read.getValue(), read.getKey(), "", bench.options.halfSeconds());
    }
  }
}
