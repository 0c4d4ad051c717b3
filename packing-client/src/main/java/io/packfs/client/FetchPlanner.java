package io.packfs.client;

import io.packfs.blob.Checksums;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides what the cache fetches, and reserves it. Not thread-safe.
 *
 * <p>A blob's ranges are its history, so any number of scans can share it. A read gets more than it
 * asked for in five ways:
 *
 * <ul>
 *   <li>Using a range earns credit, which a read just past its end spends on a longer GET.
 *   <li>Reads that crowd into one piece of a blob, in any order, get the whole piece.
 *   <li>When nearly every miss lies a step past an earlier GET, each gets a long one at once.
 *   <li>While guesses at small files pay off, any miss of one gets its neighbours too.
 *   <li>A scan that has come some way is fetched ahead in the background, as far again. One that
 *       reads a blob to its end brings its pace to the start of the next.
 * </ul>
 */
final class FetchPlanner {
  /** The largest GET of bytes that a reader has asked for. */
  private static final int MAX_FETCH_BYTES = 16 << 20;

  /** The largest GET on a guess. With its header, the array fills whole regions of the heap. */
  static final int PIECE_BYTES = (4 << 20) - 64;

  /** The same, for a reader that has come far, in files that are not small. */
  static final int LONG_PIECE_BYTES = 16 << 20;

  /** A shorter scan is not fetched in the background. */
  static final int LONG_SCAN_BYTES = 2 << 20;

  private static final int MAX_SCAN_AHEAD_BYTES = 32 << 20;
  private static final int MAX_AHEAD_BYTES = 4 * LONG_PIECE_BYTES;

  /** A read that follows a range which has lain idle for longer does so by chance. */
  private static final int MAX_IDLE_BYTES = 8 << 20;

  /** A longer read may be a block of a large file, which says nothing about small ones. */
  private static final int SMALL_READ_BYTES = Checksums.BLOCK_BYTES / 2;

  private final CachedRanges ranges;
  private final RecentMisses misses;
  private final long capacityBytes;
  private final long pieceBytes;

  /** The largest guess that a reader waits for. Those of 32 readers fit in half of 128 MiB. */
  private final long stepBytes;

  private final long longScanBytes;

  /** Twice what was asked for lately, less what was fetched. Crowds get no more than this. */
  private long allowanceBytes;

  /**
   * Twice what small reads found already fetched, less what was guessed for them. Scans keep it
   * high, and random reads soon spend it.
   */
  private long trustBytes;

  /** How far the last scan to finish a blob had come, until another blob's start takes it up. */
  private long finishedScanBytes;

  FetchPlanner(CachedRanges ranges, long capacityBytes) {
    this.ranges = ranges;
    this.capacityBytes = capacityBytes;
    this.pieceBytes = Math.max(1, Math.min(PIECE_BYTES, capacityBytes / 8));
    this.stepBytes = pieceBytes / 2 - pieceBytes / 128;
    this.misses = new RecentMisses(pieceBytes);
    this.longScanBytes = Math.min(LONG_SCAN_BYTES, pieceBytes);
  }

  /** Plans a GET for a read that found nothing and has room. */
  CachedRange forMiss(BlobRead read) {
    if (!read.mayReadAhead) {
      return reserve(untilNext(read, read.start, read.wantedEnd));
    }
    CachedRange range = guess(read, misses.classify(read));
    misses.fetched(read, range);
    if (isSmall(read)) {
      trustBytes = Math.max(0, trustBytes - Math.max(0, range.length() - read.length()));
    }
    return reserve(range);
  }

  private CachedRange guess(BlobRead read, RecentMisses.Pattern pattern) {
    CachedRange previous = valueOf(ranges.of(read.source).lowerEntry(read.start));
    if (read.start == 0 && !isSmall(read) && finishedScanBytes >= LONG_PIECE_BYTES) {
      CachedRange range = untilNext(read, 0, Math.max(read.wantedEnd, pieceBytes));
      range.behindBytes = finishedScanBytes;
      finishedScanBytes = 0;
      return range;
    }
    if (pattern == RecentMisses.Pattern.MARCH) {
      long end = Math.max(read.wantedEnd, read.start + stepBytes);
      CachedRange range =
          around(read.source, read.start, read.start, Math.min(end, read.start + limitBytes(read)));
      range.behindBytes = previous == null ? 0 : previous.behindBytes + previous.usedBytes;
      return range;
    }
    boolean trusted = isSmall(read) && Math.min(trustBytes, ranges.spareBytes()) >= 2 * stepBytes;
    if (previous != null && continuesScan(read, previous)) {
      return following(read, previous, trusted ? stepBytes : 0);
    }
    if (pattern == RecentMisses.Pattern.CROWD
        && Math.min(allowanceBytes, ranges.spareBytes()) >= pieceBytes) {
      long start = read.start - read.start % pieceBytes;
      CachedRange range = around(read.source, read.start, start, start + pieceBytes);
      range.behindBytes = pieceBytes;
      return range;
    }
    if (trusted && stepBytes > SMALL_READ_BYTES) {
      long start = read.start - read.start % stepBytes;
      return around(read.source, read.start, start, Math.max(read.end, start + stepBytes));
    }
    return untilNext(read, read.start, read.wantedEnd);
  }

  private static boolean isSmall(BlobRead read) {
    return read.mayReadAhead && read.length() <= SMALL_READ_BYTES;
  }

  /** Notes a read of a range, and plans at most {@code limit} GETs for the background. */
  List<CachedRange> afterUse(CachedRange range, BlobRead read, int limit) {
    long usedBefore = range.usedBytes;
    ranges.use(range, range.overlap(read));
    // The first read of a range would have cost a GET without any guess.
    if (usedBefore > 0 && isSmall(read)) {
      trustBytes = Math.min(capacityBytes, trustBytes + 2 * (range.usedBytes - usedBefore));
    }
    allowanceBytes = Math.min(capacityBytes / 2, allowanceBytes + 2L * range.overlap(read));
    if (!read.mayReadAhead || range.behindBytes < longScanBytes) {
      return List.of();
    }
    long runBytes = range.behindBytes + range.length();
    long bodyEnd = range.source.id.getFooterOffset();
    if (read.end == bodyEnd) {
      finishedScanBytes = runBytes;
    }
    if (!range.leadsOn()) {
      return List.of();
    }

    boolean far = !isSmall(read) && runBytes >= MAX_AHEAD_BYTES;
    long aheadBytes = far ? runBytes : Math.min(runBytes, MAX_SCAN_AHEAD_BYTES);
    long soonEnd = range.end + Math.min(aheadBytes, maxAheadBytes());
    BlobRead soon =
        new BlobRead(range.source, range.end, Math.min(soonEnd, bodyEnd), bodyEnd, true);
    List<CachedRange> planned = expect(soon, far, limit);
    for (CachedRange next : ranges.of(range.source).subMap(range.end, soonEnd).values()) {
      next.behindBytes = Math.max(next.behindBytes, runBytes + next.start - range.end);
    }
    return planned;
  }

  long maxAheadBytes() {
    return Math.min(MAX_AHEAD_BYTES, capacityBytes / 4);
  }

  /** Plans at most {@code limit} background GETs for a read to come, within its wanted end. */
  List<CachedRange> expect(BlobRead soon, boolean far, int limit) {
    // Longer GETs cost both ends less, but fewer of them fit in flight. A power of two divides
    // a slice evenly, so each GET can fill the array of one before it.
    long longBytes = Long.highestOneBit(maxAheadBytes() / 4);
    return ahead(soon, far ? Math.max(pieceBytes, longBytes) : pieceBytes, limit);
  }

  private List<CachedRange> ahead(BlobRead soon, long getBytes, int limit) {
    List<CachedRange> planned = new ArrayList<>();
    long next = soon.start;
    while (next < soon.end && planned.size() < limit && ranges.spareEarlyBytes() >= getBytes) {
      CachedRange range = ranges.find(soon.source, next);
      if (range == null) {
        range = around(soon.source, next, next, Math.min(next + getBytes, soon.wantedEnd));
        range.early = true;
        planned.add(reserve(range));
      }
      next = range.end;
    }
    return planned;
  }

  private boolean continuesScan(BlobRead read, CachedRange previous) {
    return read.start - previous.end <= previous.creditBytes / 2
        && ranges.idleBytes(previous) <= MAX_IDLE_BYTES;
  }

  private CachedRange following(BlobRead read, CachedRange previous, long leastBytes) {
    // Threads that scan together arrive out of order: the gap is about to be asked for.
    long start = read.end - previous.end <= limitBytes(read) ? previous.end : read.start;
    long guessedEnd =
        start + Math.max(leastBytes, Math.min(stepBytes, read.length() + previous.creditBytes));
    CachedRange range = untilNext(read, start, Math.max(read.wantedEnd, guessedEnd));
    range.behindBytes = previous.behindBytes + previous.usedBytes;
    previous.creditBytes = 0;
    return range;
  }

  private CachedRange untilNext(BlobRead read, long start, long wantedEnd) {
    long end =
        Math.min(wantedEnd, Math.min(start + limitBytes(read), read.source.id.getFooterOffset()));
    CachedRange next = valueOf(ranges.of(read.source).higherEntry(read.start));
    if (next != null && next.start < end) {
      // The scan will go on from the end of the range that is in its way.
      next.creditBytes = Math.max(next.creditBytes, end - next.start);
      end = next.start;
    }
    return new CachedRange(read.source, start, end);
  }

  /**
   * The widest range around a missing byte, within bounds. It takes in small ranges, because
   * fetching them again costs less than a GET for each gap between them.
   */
  private CachedRange around(BlobRead.Source source, long missing, long from, long to) {
    long start = from;
    long end = Math.min(to, source.id.getFooterOffset());
    NavigableMap<Long, CachedRange> known = ranges.of(source);
    Long first = known.floorKey(from);
    for (CachedRange range : known.subMap(first == null ? from : first, end).values()) {
      if (range.start < from || range.end > to || range.length() > pieceBytes / 16) {
        if (range.start > missing) {
          end = range.start;
          break;
        }
        start = Math.max(start, range.end);
      }
    }
    return new CachedRange(source, start, end);
  }

  private long limitBytes(BlobRead read) {
    long largestBytes = Math.min(MAX_FETCH_BYTES, capacityBytes / 4);
    return Math.max(read.length(), Math.min(largestBytes, ranges.spareBytes()));
  }

  private CachedRange reserve(CachedRange range) {
    ranges.reserve(range);
    allowanceBytes = Math.max(0, allowanceBytes - range.length());
    return range;
  }

  private static @Nullable CachedRange valueOf(Map.@Nullable Entry<Long, CachedRange> entry) {
    return entry == null ? null : entry.getValue();
  }
}
