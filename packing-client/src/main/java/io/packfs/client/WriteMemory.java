package io.packfs.client;

import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import java.io.IOException;
import java.time.Duration;

/** The heap that all output streams of a process may fill, uploads under way included. */
public final class WriteMemory {
  private static final Duration RECHECK = Duration.ofMinutes(1);

  private final Monitor monitor;
  private long free;
  private int uploads;

  public WriteMemory(long capacityBytes, Environment env) {
    this.monitor = new Monitor(env);
    this.free = capacityBytes;
  }

  /**
   * Waits while uploads, which all end, may free enough. Returns false if only open streams hold
   * the memory: they may never free it, so the caller must empty its own buffer instead.
   */
  boolean reserve(long bytes) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      while (free < bytes && uploads > 0) {
        monitor.awaitSignal(RECHECK);
      }
      if (free < bytes) {
        return false;
      }
      free -= bytes;
      return true;
    }
  }

  void release(long bytes) {
    if (bytes > 0) {
      try (Monitor.Held held = monitor.enter()) {
        free += bytes;
        monitor.signalAll();
      }
    }
  }

  void uploadStarted() {
    try (Monitor.Held held = monitor.enter()) {
      uploads++;
    }
  }

  void uploadEnded(long reservedBytes) {
    try (Monitor.Held held = monitor.enter()) {
      uploads--;
      free += reservedBytes;
      monitor.signalAll();
    }
  }
}
