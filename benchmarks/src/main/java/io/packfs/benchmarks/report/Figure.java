package io.packfs.benchmarks.report;

import io.packfs.benchmarks.results.Result;

/** A number that follows from one run. It is NaN if the run does not give it. */
interface Figure {
  Figure FILES = named("files");
  Figure BYTES = named("bytes");
  Figure SECONDS = named("seconds");
  Figure RATE = FILES.per(SECONDS);
  Figure BANDWIDTH = BYTES.per(SECONDS).inMebibytes();
  Figure CPU_SECONDS = run -> run.sum("cpu");
  Figure REQUESTS = traffic("requests");
  Figure WRITES = traffic("requests.(PUT|POST|LIST|DELETE)");
  Figure GETS = traffic("requests.GET");
  Figure FETCHED = traffic("down").per(BYTES);
  Figure CHECKPOINT_BYTES = traffic("up.PUT.checkpoint");

  /** The journal and the checkpoints each hold every row, so the smaller is nearer the table. */
  Figure TABLE_BYTES = run -> Math.min(run.sum("up.PUT.journal"), run.sum("up.PUT.checkpoint"));

  double of(Result run);

  static Figure named(String name) {
    return run -> run.get(name);
  }

  /** The sum of the proxy's counts whose names start so. A local side has none. */
  static Figure traffic(String pattern) {
    return run -> run.sum("requests") == 0 ? Double.NaN : run.sum(pattern);
  }

  default Figure per(Figure divisor) {
    return run -> of(run) / divisor.of(run);
  }

  default Figure times(double factor) {
    return run -> of(run) * factor;
  }

  default Figure inMebibytes() {
    return times(1.0 / (1 << 20));
  }
}
