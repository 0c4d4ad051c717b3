package io.packfs.cli.console;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Shows long work on standard error: as a bar on a terminal, and else as a line now and then. Short
 * work shows nothing. Any thread may call any method, and none but {@link #close} waits.
 */
public final class Progress implements AutoCloseable {
  /** The unit of a step that counts bytes. */
  public static final String BYTES = "byte";

  private static final Duration QUIET = Duration.ofSeconds(1);
  private static final Duration BETWEEN_BARS = Duration.ofMillis(200);
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  private final CountDownLatch closed = new CountDownLatch(1);
  private final CompletableFuture<Boolean> erased = new CompletableFuture<>();
  private volatile Meter meter;

  private Progress(String title, String unit) {
    meter = new Meter(title, unit, System.nanoTime());
  }

  /** Begins the first {@link #step}. */
  public static Progress start(String title, String unit) {
    return start(title, unit, QUIET, BETWEEN_LINES);
  }

  static Progress start(String title, String unit, Duration quiet, Duration betweenLines) {
    Progress progress = new Progress(title, unit);
    Thread display = new Thread(() -> progress.display(quiet, betweenLines), "packfs-progress");
    display.setDaemon(true);
    display.start();
    return progress;
  }

  /** Counts from 0 again, with no total. The unit is {@link #BYTES}, or a noun such as "file". */
  public void step(String title, String unit) {
    meter = new Meter(title, unit, System.nanoTime());
  }

  /** Adds to the step's total. */
  public void expect(long more) {
    meter.total.addAndGet(more);
  }

  public void advance(long more) {
    meter.done.addAndGet(more);
  }

  /** For work that is counted elsewhere. A total of 0 is unknown. */
  public void set(long done, long total) {
    meter.total.set(total);
    meter.done.set(done);
  }

  /** A few words to end the line with, until the next step. */
  public void note(String note) {
    meter.note = note;
  }

  @Override
  public void close() {
    closed.countDown();
    erased.join();
  }

  private void display(Duration quiet, Duration betweenLines) {
    try {
      if (goesOnAfter(quiet)) {
        StatusLine.open().ifPresentOrElse(this::drawBars, () -> printLines(betweenLines));
      }
    } finally {
      erased.complete(true);
    }
  }

  private void drawBars(StatusLine line) {
    try (line) {
      do {
        line.draw(meter.describe(System.nanoTime(), true));
      } while (goesOnAfter(BETWEEN_BARS));
    }
  }

  private void printLines(Duration interval) {
    while (goesOnAfter(interval)) {
      System.err.println(meter.describe(System.nanoTime(), false));
    }
  }

  private boolean goesOnAfter(Duration wait) {
    try {
      return !closed.await(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
