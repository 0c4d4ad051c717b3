package io.packfs.benchmarks.rig;

import java.util.Locale;
import picocli.CommandLine.Option;

/** What S3 charges for requests. Deletes are free. */
public final class Prices {
  @Option(
      names = "--put-price",
      defaultValue = "0.005",
      paramLabel = "USD",
      converter = Values.Price.class,
      description = "US dollars for 1,000 PUT, POST or LIST requests.")
  private double putPrice;

  @Option(
      names = "--get-price",
      paramLabel = "USD",
      defaultValue = "0.0004",
      converter = Values.Price.class,
      description = "US dollars for 1,000 GET or HEAD requests.")
  private double getPrice;

  public double dollars(double puts, double gets) {
    return (puts * putPrice + gets * getPrice) / 1000;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT, "1,000 PUTs cost $%.4f, and 1,000 GETs $%.4f.", putPrice, getPrice);
  }
}
