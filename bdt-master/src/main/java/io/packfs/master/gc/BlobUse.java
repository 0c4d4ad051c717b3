package io.packfs.master.gc;

import io.packfs.blob.ExtentReader;
import io.packfs.config.Hint;
import io.packfs.config.StorageClass;
import io.packfs.format.BlobRow;
import io.packfs.price.Demand;
import io.packfs.price.ReadHistory;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one blob's live bytes amount to. They are added in the blob's order. */
public final class BlobUse {
  final long size;
  final long bodyBytes;
  final StorageClass storageClass;
  final boolean isCopy;
  final double ageDays;

  /** The live bytes, by their hint. */
  final Map<Optional<Hint>, Demand> demands = new LinkedHashMap<>();

  long count;
  long liveBytes;

  /** What a rewrite fetches: the live bytes, and the short gaps between them. */
  public long readBytes;

  public long gets;
  long unhashedBytes;
  boolean holdsCutBytes;

  /** Some of its bytes cannot move. */
  boolean isPinned;

  private ExtentReader.@Nullable Span span;

  public BlobUse(BlobRow row, long bodyBytes, double ageDays) {
    this.size = row.getSize();
    this.bodyBytes = bodyBytes;
    this.storageClass = row.getStorageClass();
    this.isCopy = row.getCopy();
    // Its writer's clock may be ahead.
    this.ageDays = Math.max(0, ageDays);
  }

  /** Adds bytes that are expected to stay for {@code days}. They may overlap the last ones. */
  public void add(long start, long end, Optional<Hint> hint, double days) {
    demandOf(hint).add(1, end - start, days);
    long before = span == null ? 0 : span.end;
    liveBytes += Math.max(0, end - Math.max(start, before));
    if (span != null && span.extend(start, end)) {
      readBytes += span.end - before;
    } else {
      span = new ExtentReader.Span(start, Math.max(end, before));
      readBytes += end - start;
      gets++;
    }
  }

  /** In place of {@link #add}: so many bytes, in extents of one size that one GET brings. */
  void assume(long bytes, long extentBytes, Optional<Hint> hint, double days) {
    long extents = Math.max(1, bytes / Math.max(1, extentBytes));
    demandOf(hint).add(extents, bytes / extents, days);
    liveBytes = bytes;
    readBytes = bytes;
    gets = 1;
  }

  private Demand demandOf(Optional<Hint> hint) {
    // With no hint, data counts as hot.
    return demands.computeIfAbsent(
        hint, key -> new Demand(key.map(Hint::getReadsPerDay).orElse(1.0)));
  }

  /** Call it once all bytes are added. */
  public void expect(Hint hint, ReadHistory history, double filesAgeDays) {
    Demand demand = demandOf(Optional.of(hint));
    demand.expect(history.forecast(filesAgeDays, demand.days()));
  }

  Optional<Hint> commonestHint() {
    return demands.entrySet().stream()
        .max(Comparator.comparingLong(each -> each.getValue().bytes()))
        .flatMap(Map.Entry::getKey);
  }

  public boolean isDead() {
    return demands.isEmpty();
  }

  boolean hasHoles() {
    return isDead() || liveBytes < bodyBytes || holdsCutBytes;
  }

  /** With their share of the footer. */
  long deadBytes() {
    return isDead() ? size : Math.round(size * (1 - Math.min(1, (double) liveBytes / bodyBytes)));
  }
}
