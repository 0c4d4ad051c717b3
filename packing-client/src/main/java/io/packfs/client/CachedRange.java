package io.packfs.client;

import org.jspecify.annotations.Nullable;

/** The bytes of one GET: in flight, then cached, then gone. Guarded by the cache's lock. */
final class CachedRange {
  /** Doubles the window of a reader that uses all of it, and shrinks it below half. */
  private static final int CREDIT_PER_BYTE_USED = 2;

  final BlobRead.Source source;
  final long start;
  final long end;

  private boolean inFlight = true;
  private byte @Nullable [] bytes;
  private long usedBytes;
  private long creditBytes;

  CachedRange(BlobRead.Source source, long start, long end) {
    this.source = source;
    this.start = start;
    this.end = end;
  }

  int length() {
    return Math.toIntExact(end - start);
  }

  boolean inFlight() {
    return inFlight;
  }

  void arrive(byte[] fetched) {
    inFlight = false;
    bytes = fetched;
  }

  void discard() {
    inFlight = false;
    bytes = null;
  }

  /** Copies as much of the read as lies here. Returns 0 if the bytes are gone. */
  int copy(BlobRead read, byte[] into, int offset) {
    if (bytes == null) {
      return 0;
    }
    int count = overlap(read);
    System.arraycopy(bytes, (int) (read.start - start), into, offset, count);
    return count;
  }

  /** Earns credit, up to the range's size: one hot file is no sign of a scan. */
  void noteUse(BlobRead read) {
    long fresh = Math.min(overlap(read), length() - usedBytes);
    usedBytes += fresh;
    creditBytes += CREDIT_PER_BYTE_USED * fresh;
  }

  /** How far a read that follows this range may fetch ahead. */
  long creditBytes() {
    return creditBytes;
  }

  void setCreditBytes(long creditBytes) {
    this.creditBytes = creditBytes;
  }

  private int overlap(BlobRead read) {
    return (int) (Math.min(end, read.end) - read.start);
  }
}
