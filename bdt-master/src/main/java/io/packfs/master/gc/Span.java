package io.packfs.master.gc;

/** The pieces of one blob that one GET reads, with the short gaps between them. */
final class Span {
  private static final long LONGEST_GAP_BYTES = 256 * 1024;
  private static final long LONGEST_BYTES = 8 << 20;

  final long start;
  long end;

  Span(long start, long end) {
    this.start = start;
    this.end = end;
  }

  /** Takes in a range that starts no earlier than the last one, if that pays. */
  boolean extend(long from, long to) {
    if (from < start
        || from - end > LONGEST_GAP_BYTES
        || to - start > Math.max(LONGEST_BYTES, end - start)) {
      return false;
    }
    end = Math.max(end, to);
    return true;
  }
}
