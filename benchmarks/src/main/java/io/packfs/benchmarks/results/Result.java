package io.packfs.benchmarks.results;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The figures of one run of one workload on one side. */
public final class Result {
  public final String workload;
  public final String side;

  /** The point of a sweep, or the step of a workload. Often empty. */
  public final String variant;

  /** The sizes and times, in words. Runs are pooled only if this and the rig are the same. */
  public final String setup;

  private final Map<String, Double> figures = new TreeMap<>();
  String rig = "";
  String failure = "";

  public Result(String workload, String side, String variant, String setup) {
    this.workload = workload;
    this.side = side;
    this.variant = variant;
    this.setup = setup;
  }

  public static Result failed(String workload, String side, String why) {
    Result result = new Result(workload, side, "", "");
    result.failure = why;
    return result;
  }

  public Result with(String name, double figure) {
    figures.put(name, figure);
    return this;
  }

  public Result with(Map<String, Double> more) {
    figures.putAll(more);
    return this;
  }

  /** Not a number, if it was not measured. */
  public double get(String name) {
    return figures.getOrDefault(name, Double.NaN);
  }

  /** Of the figures whose names start with a match of the pattern. */
  public double sum(String pattern) {
    Pattern start = Pattern.compile(pattern);
    return figures.entrySet().stream()
        .filter(figure -> start.matcher(figure.getKey()).lookingAt())
        .mapToDouble(Map.Entry::getValue)
        .sum();
  }

  public String rig() {
    return rig;
  }

  /** Empty, unless the trial failed. */
  public String failure() {
    return failure;
  }
}
