package io.packfs.cli.bench;

import io.packfs.config.Tariff;
import io.packfs.metrics.Request;
import io.packfs.metrics.RequestCounts;

/** Requests and their price. */
@SuppressWarnings("LongDoubleConversion") // Counts are far below 2^53.
final class Bill {
  final long requests;
  final double dollars;

  private Bill(long requests, double dollars) {
    this.requests = requests;
    this.dollars = dollars;
  }

  /** As S3 bills them: a listing as a PUT, a HEAD as a GET, and a delete not at all. */
  static Bill of(RequestCounts counts, Tariff tariff) {
    long puts = counts.count(Request.PUT) + counts.count(Request.LIST);
    long gets = counts.count(Request.GET) + counts.count(Request.STAT);
    return new Bill(
        counts.total(), tariff.putting(puts) + tariff.reading(counts.bytesRead(), gets));
  }

  Bill since(Bill earlier) {
    return new Bill(requests - earlier.requests, dollars - earlier.dollars);
  }
}
