package io.packfs.benchmarks.results;

import java.util.List;

/** The median and range of some figures. All are NaN if there are none. */
public final class Spread {
  public final double median;
  public final double least;
  public final double most;

  public Spread(List<Double> figures) {
    double[] sorted =
        figures.isEmpty()
            ? new double[] {Double.NaN}
            : figures.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    median = (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    least = sorted[0];
    most = sorted[sorted.length - 1];
  }
}
