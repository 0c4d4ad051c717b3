package io.packfs.client;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The cache's rules: what to fetch, and what to evict. Not thread-safe.
 *
 * <p>A blob's ranges never overlap, and they are its only history. Using a range earns credit,
 * which a read just past its end spends on reading ahead. So any number of scans can share a blob,
 * and what is fetched in vain stays in proportion to what was used.
 */
final class CachedRanges {
  static final int MAX_FETCH_BYTES = 16 << 20;

  /** Charged to each range, for its own and its blob's entries in the maps. */
  private static final int BOOKKEEPING_BYTES = 512;

  private final long capacityBytes;
  private final long maxFetchBytes;
  private final Map<BlobRead.Source, NavigableMap<Long, CachedRange>> blobs = new HashMap<>();
  private final Set<CachedRange> leastRecentFirst = new LinkedHashSet<>();
  private long heldBytes;
  private long inFlightBytes;

  CachedRanges(long capacityBytes) {
    this.capacityBytes = capacityBytes;
    this.maxFetchBytes = Math.min(MAX_FETCH_BYTES, capacityBytes / 4);
  }

  /** Cached and in flight, with bookkeeping. */
  long heldBytes() {
    return heldBytes;
  }

  boolean couldEverHold(BlobRead read) {
    return read.length() + BOOKKEEPING_BYTES <= capacityBytes;
  }

  boolean hasRoomFor(BlobRead read) {
    return inFlightBytes + read.length() + BOOKKEEPING_BYTES <= capacityBytes;
  }

  /** The range, cached or in flight, that holds the read's first byte. */
  @Nullable CachedRange find(BlobRead read) {
    NavigableMap<Long, CachedRange> ranges = blobs.get(read.source);
    CachedRange range = ranges == null ? null : valueOf(ranges.floorEntry(read.start));
    if (range == null || range.end <= read.start) {
      return null;
    }
    if (leastRecentFirst.remove(range)) {
      leastRecentFirst.add(range);
    }
    return range;
  }

  /** Plans a GET for a read that found nothing and has room, and counts it as in flight. */
  CachedRange reserve(BlobRead read) {
    NavigableMap<Long, CachedRange> ranges =
        blobs.computeIfAbsent(read.source, source -> new TreeMap<>());
    CachedRange range =
        plan(read, valueOf(ranges.lowerEntry(read.start)), valueOf(ranges.higherEntry(read.start)));
    ranges.put(range.start, range);
    heldBytes += cost(range);
    inFlightBytes += cost(range);
    while (heldBytes > capacityBytes) {
      remove(leastRecentFirst.iterator().next());
    }
    return range;
  }

  void arrive(CachedRange range, byte[] bytes) {
    inFlightBytes -= cost(range);
    range.arrive(bytes);
    leastRecentFirst.add(range);
  }

  void remove(CachedRange range) {
    heldBytes -= cost(range);
    if (range.inFlight()) {
      inFlightBytes -= cost(range);
    }
    range.discard();
    leastRecentFirst.remove(range);
    blobs.computeIfPresent(
        range.source,
        (source, ranges) -> {
          ranges.remove(range.start);
          return ranges.isEmpty() ? null : ranges;
        });
  }

  /** Removes the cached ranges that hold any byte of the read. */
  void removeOverlapping(BlobRead read) {
    NavigableMap<Long, CachedRange> ranges = blobs.get(read.source);
    if (ranges == null) {
      return;
    }
    Long first = ranges.floorKey(read.start);
    for (CachedRange range :
        List.copyOf(ranges.subMap(first == null ? read.start : first, read.end).values())) {
      if (range.end > read.start && !range.inFlight()) {
        remove(range);
      }
    }
  }

  private CachedRange plan(
      BlobRead read, @Nullable CachedRange previous, @Nullable CachedRange next) {
    // Half of the cache stays free of large GETs, so that they cannot hold up small ones.
    long spareBytes = capacityBytes / 2 - inFlightBytes - BOOKKEEPING_BYTES;
    long limitBytes = Math.max(read.length(), Math.min(maxFetchBytes, spareBytes));
    long start = read.start;
    long end = read.wantedEnd;
    if (previous != null && continuesScan(read, previous)) {
      // Threads that scan together arrive out of order: the gap is about to be asked for.
      if (read.end - previous.end <= limitBytes) {
        start = previous.end;
      }
      end = Math.max(end, start + read.length() + previous.creditBytes());
      previous.setCreditBytes(0);
    }
    end = Math.min(end, Math.min(start + limitBytes, read.source.id.getFooterOffset()));
    if (next != null && next.start < end) {
      // The scan will go on from the end of the range that is in its way.
      next.setCreditBytes(Math.max(next.creditBytes(), end - next.start));
      end = next.start;
    }
    return new CachedRange(read.source, start, end);
  }

  private static boolean continuesScan(BlobRead read, CachedRange previous) {
    return read.mayReadAhead && read.start - previous.end <= previous.creditBytes() / 2;
  }

  private static long cost(CachedRange range) {
    return (long) range.length() + BOOKKEEPING_BYTES;
  }

  private static @Nullable CachedRange valueOf(Map.@Nullable Entry<Long, CachedRange> entry) {
    return entry == null ? null : entry.getValue();
  }
}
