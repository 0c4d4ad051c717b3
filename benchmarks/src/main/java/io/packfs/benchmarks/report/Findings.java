package io.packfs.benchmarks.report;

import static java.util.Objects.requireNonNull;

import io.packfs.benchmarks.results.Result;
import io.packfs.benchmarks.rig.Side;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The results that count: for each measurement, those made in the same way as its newest. */
final class Findings {
  final List<Result> counted = new ArrayList<>();
  final List<Result> failures = new ArrayList<>();
  final int superseded;

  Findings(List<Result> results) {
    Map<List<String>, Result> newest = new HashMap<>();
    for (Result result : results) {
      if (result.failure().isEmpty()) {
        counted.add(result);
        newest.put(measurement(result), result);
      } else {
        failures.add(result);
      }
    }
    counted.removeIf(result -> !isAlike(result, requireNonNull(newest.get(measurement(result)))));
    superseded = results.size() - failures.size() - counted.size();
  }

  Runs of(String workload, Side side) {
    return of(workload, side.toString(), "");
  }

  Runs of(String workload, Side side, String variant) {
    return of(workload, side.toString(), variant);
  }

  Runs of(String workload, String side, String variant) {
    List<Result> runs = new ArrayList<>(counted);
    runs.removeIf(
        run -> !measurement(run).equals(List.of(workload, variant)) || !run.side.equals(side));
    return new Runs(runs);
  }

  /** Each variant and side that was measured, in the order of their first runs. */
  List<Runs> rows(String workload) {
    return counted.stream()
        .filter(run -> run.workload.equals(workload))
        .map(run -> List.of(run.side, run.variant))
        .distinct()
        .map(row -> of(workload, row.get(0), row.get(1)))
        .collect(Collectors.toList());
  }

  List<Runs> rows(String workload, String variant) {
    List<Runs> rows = new ArrayList<>(rows(workload));
    rows.removeIf(row -> !row.first().variant.equals(variant));
    return rows;
  }

  private static List<String> measurement(Result result) {
    return List.of(result.workload, result.variant);
  }

  private static boolean isAlike(Result one, Result other) {
    return one.setup.equals(other.setup) && one.rig().equals(other.rig());
  }
}
