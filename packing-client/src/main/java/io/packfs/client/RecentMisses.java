package io.packfs.client;

import java.util.ArrayDeque;
import java.util.Deque;

/** Where the latest misses were, to tell a pattern from chance. Not thread-safe. */
final class RecentMisses {
  private static final int REMEMBERED = 64;

  /** Random reads of 128 MiB put this many in one piece less than once in 100,000 reads. */
  private static final int CROWD = 12;

  /** Skipping this much costs far less than a GET. */
  private static final int MAX_STEP_BYTES = 128 << 10;

  /** Of the last 32 misses, how many must have been steps. */
  private static final int MARCH = 28;

  /** What a miss is part of. */
  enum Pattern {
    NONE,
    /** Many misses lie in its piece of the blob, in any order. */
    CROWD,
    /** It lies a step past an earlier GET, as nearly all do: scans that skip, or many at once. */
    MARCH
  }

  private static final class Miss {
    final BlobRead.Source source;
    final long piece;
    final long fetchedEnd;
    boolean followed;

    Miss(BlobRead.Source source, long piece, long fetchedEnd) {
      this.source = source;
      this.piece = piece;
      this.fetchedEnd = fetchedEnd;
    }
  }

  private final Deque<Miss> misses = new ArrayDeque<>();
  private final long pieceBytes;

  /** A bit for each of the last 32 misses. */
  private int steps;

  RecentMisses(long pieceBytes) {
    this.pieceBytes = pieceBytes;
  }

  /** Judges a miss. {@link #fetched} must follow. */
  Pattern classify(BlobRead read) {
    long piece = read.start / pieceBytes;
    long maxGap = Math.min(MAX_STEP_BYTES, pieceBytes / 16);
    int neighbours = 1;
    boolean isStep = false;
    for (Miss miss : misses) {
      long gap = read.start - miss.fetchedEnd;
      boolean leadsHere = !isStep && !miss.followed && gap >= 0 && gap <= maxGap;
      if ((leadsHere || miss.piece == piece) && miss.source.equals(read.source)) {
        neighbours += miss.piece == piece ? 1 : 0;
        miss.followed |= leadsHere;
        isStep |= leadsHere;
      }
    }
    steps = steps << 1 | (isStep ? 1 : 0);
    if (isStep && Integer.bitCount(steps) >= MARCH) {
      return Pattern.MARCH;
    }
    return neighbours >= CROWD ? Pattern.CROWD : Pattern.NONE;
  }

  void fetched(BlobRead read, CachedRange range) {
    if (misses.size() == REMEMBERED) {
      misses.removeLast();
    }
    misses.addFirst(new Miss(read.source, read.start / pieceBytes, range.end));
  }
}
