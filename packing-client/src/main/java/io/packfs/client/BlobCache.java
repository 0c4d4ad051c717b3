package io.packfs.client;

import io.packfs.blob.BlobNames;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.time.Duration;

/**
 * Ranges of blobs, shared by all volumes of a process. Readers share GETs that are in flight, and
 * those count against the capacity too. The bytes are not checked here.
 */
public final class BlobCache {
  private static final Duration RECHECK_INTERVAL = Duration.ofMinutes(1);

  private final Monitor monitor;
  private final CachedRanges ranges;

  public BlobCache(long capacityBytes, Environment env) {
    if (capacityBytes < 0) {
      throw new IllegalArgumentException("Negative cache size: " + capacityBytes);
    }
    this.monitor = new Monitor(env);
    this.ranges = new CachedRanges(capacityBytes);
  }

  /** Returns the bytes, which must lie in the blob's body, or fails as the store's get does. */
  byte[] read(BlobRead read) throws IOException {
    if (!ranges.couldEverHold(read)) {
      return get(read.source, read.start, read.length());
    }
    byte[] bytes = new byte[read.length()];
    BlobRead rest = read;
    while (rest.length() > 0) {
      int count = copySome(rest, bytes, bytes.length - rest.length());
      // After a shared GET has failed, each reader tries for itself, and all at once.
      rest = count == 0 ? rest.exact() : rest.after(count);
    }
    return bytes;
  }

  /** Drops bytes that failed their check, so that the next read goes to the store. */
  void forget(BlobRead read) {
    try (Monitor.Held held = monitor.enter()) {
      ranges.removeOverlapping(read);
    }
  }

  long heldBytes() {
    try (Monitor.Held held = monitor.enter()) {
      return ranges.heldBytes();
    }
  }

  /** Returns 0 if the range that was to serve the read came to nothing. */
  private int copySome(BlobRead read, byte[] into, int offset) throws IOException {
    CachedRange reserved;
    try (Monitor.Held held = monitor.enter()) {
      await(() -> ranges.hasRoomFor(read) || ranges.find(read) != null);
      CachedRange found = ranges.find(read);
      if (found != null) {
        found.noteUse(read);
        await(() -> !found.inFlight());
        return found.copy(read, into, offset);
      }
      reserved = ranges.reserve(read);
      reserved.noteUse(read);
    }
    try {
      return fetch(reserved, read, into, offset);
    } catch (PackException e) {
      // A blob that is cut short may still hold all of this read.
      if (e.kind() == Kind.DAMAGED && reserved.end > read.end) {
        return 0;
      }
      throw e;
    }
  }

  private int fetch(CachedRange range, BlobRead read, byte[] into, int offset) throws IOException {
    byte[] bytes = null;
    int count;
    try {
      bytes = get(range.source, range.start, range.length());
    } finally {
      try (Monitor.Held held = monitor.enter()) {
        if (bytes == null) {
          ranges.remove(range);
        } else {
          ranges.arrive(range, bytes);
        }
        monitor.signalAll();
        count = range.copy(read, into, offset);
      }
    }
    return count;
  }

  /** Needs no deadline of its own: it waits only for GETs, and the store bounds those. */
  private void await(Monitor.Goal goal) throws IOException {
    boolean reached;
    do {
      reached = monitor.await(RECHECK_INTERVAL, goal);
    } while (!reached);
  }

  private static byte[] get(BlobRead.Source source, long start, int length) throws IOException {
    return source.store.get(BlobNames.key(source.id), start, length);
  }
}
