package io.packfs.benchmarks.report;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.results.Spread;
import io.packfs.benchmarks.rig.Side;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runs of one workload and variant on one side. There may be none. */
final class Runs {
  private static final Map<String, String> SPARK_SIDES =
      Map.of("s3a-classic", "S3A, classic committer", "s3a-magic", "S3A, magic committer");

  final List<Result> all;

  Runs(List<Result> all) {
    this.all = all;
  }

  Spread spread(Figure figure) {
    return new Spread(all.stream().map(figure::of).collect(Collectors.toList()));
  }

  double median(Figure figure) {
    return spread(figure).median;
  }

  /** NaN, if either was not measured. */
  double against(Runs peer, Figure figure) {
    return median(figure) / peer.median(figure);
  }

  /** Whether a run was given up at its time limit. Its figures are then lower bounds. */
  boolean ranOver() {
    return all.stream().anyMatch(run -> run.get("over") > 0);
  }

  Result first() {
    return all.get(0);
  }

  String sideTitle() {
    String side = first().side;
    return Stream.of(Side.values())
        .filter(known -> known.toString().equals(side))
        .map(known -> known.title)
        .findAny()
        .orElse(SPARK_SIDES.getOrDefault(side, side));
  }
}
