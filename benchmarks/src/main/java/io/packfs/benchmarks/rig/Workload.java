package io.packfs.benchmarks.rig;

import java.io.IOException;
import java.util.List;

/** One or more named measurements that share their data. */
public interface Workload {
  /** As typed after {@code --workloads}. */
  List<String> names();

  /** How many times {@link #run} is called. */
  default int runs(Options options) {
    return options.runs;
  }

  /** The least free disk that a run needs. It is checked before anything runs. */
  default long diskBytes(Options options) {
    return 0;
  }

  /** One run: a {@link Bench#trial} of each side in turn. */
  void run(Bench bench) throws IOException, InterruptedException;
}
