package io.packfs.client;

import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The heap that all output streams of a process may fill, uploads under way included. The pages of
 * an uploaded slice are used again: they live long enough for the collector to copy them.
 */
public final class WriteMemory {
  /** Below the size at which the collector treats an array specially. */
  static final int LARGEST_PAGE_BYTES = 256 * 1024;

  private static final Duration RECHECK = Duration.ofMinutes(1);

  private final Monitor monitor;
  private final long capacityBytes;

  /** They count as free, and are let go once nothing is being written. */
  private final Deque<byte[]> sparePages = new ArrayDeque<>();

  private long free;
  private int uploads;

  public WriteMemory(long capacityBytes, Environment env) {
    this.monitor = new Monitor(env);
    this.capacityBytes = capacityBytes;
    this.free = capacityBytes;
  }

  /**
   * Waits while uploads, which all end, may free enough. Returns null if only open streams hold the
   * memory: they may never free it, so the caller must empty its own buffer instead.
   */
  byte @Nullable [] reservePage(int bytes) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      while (free < bytes && uploads > 0) {
        monitor.awaitSignal(RECHECK);
      }
      if (free < bytes) {
        return null;
      }
      free -= bytes;
      byte[] spare = bytes == LARGEST_PAGE_BYTES ? sparePages.poll() : null;
      if (spare != null) {
        return spare;
      }
      dropSurplusPages();
    }
    return new byte[bytes];
  }

  void release(long bytes) {
    if (bytes > 0) {
      try (Monitor.Held held = monitor.enter()) {
        free += bytes;
        dropSurplusPages();
        monitor.signalAll();
      }
    }
  }

  void uploadStarted() {
    try (Monitor.Held held = monitor.enter()) {
      uploads++;
    }
  }

  /** Nothing may read the pages any more. */
  void uploadEnded(long reservedBytes, List<byte[]> largestPages) {
    try (Monitor.Held held = monitor.enter()) {
      uploads--;
      free += reservedBytes;
      sparePages.addAll(largestPages);
      dropSurplusPages();
      monitor.signalAll();
    }
  }

  private void dropSurplusPages() {
    long kept = free == capacityBytes ? 0 : free / LARGEST_PAGE_BYTES;
    while (sparePages.size() > kept) {
      sparePages.remove();
    }
  }
}
