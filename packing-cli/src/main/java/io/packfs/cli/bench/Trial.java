package io.packfs.cli.bench;

import io.packfs.cli.bench.Measurement.Step;
import io.packfs.cli.console.Progress;
import io.packfs.config.Tariff;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.EnumMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The five steps, on one layout. Each opens it anew, so that every read is cold. */
final class Trial {
  /** Two layouts, with five steps each. */
  private static final int STEPS_A_RUN = 10;

  /** Many more would fill the cache, and the reads would no longer be cold. */
  private static final int MOST_RANDOM_READS = 2000;

  interface Opener {
    Layout open(boolean toWrite) throws IOException;
  }

  private interface Work {
    /** Returns the bytes that it moved. */
    long run(Layout layout, long number) throws IOException;
  }

  private final Opener opener;
  private final Limits limits;
  private final Tariff tariff;
  private final Progress progress;
  private final BooleanSupplier stopped;
  private final Contents contents = new Contents();
  private final Map<Step, Measurement> results = new EnumMap<>(Step.class);

  Trial(Opener opener, Limits limits, Tariff tariff, Progress progress, BooleanSupplier stopped) {
    this.opener = opener;
    this.limits = limits;
    this.tariff = tariff;
    this.progress = progress;
    this.stopped = stopped;
  }

  /** Neither kind of file goes beyond {@code mostBytes}. */
  Map<Step, Measurement> run(long mostBytes) throws IOException {
    runLarge(mostBytes);
    runSmall(limits.files == null ? Math.max(1, mostBytes / limits.fileBytes) : limits.files);
    return results;
  }

  private void runLarge(long mostBytes) throws IOException {
    Work write =
        (layout, part) -> {
          int length = partLength(part, mostBytes);
          layout.writePart(part, contents.of(part, length));
          return length;
        };
    long bytes = measure(Step.LARGE_WRITE, partsOf(mostBytes), mostBytes, write).bytes;
    Work read =
        (layout, part) -> {
          int length = partLength(part, bytes);
          contents.check(part, length, layout.readPart(part, length), layout);
          return length;
        };
    measure(Step.LARGE_READ, partsOf(bytes), bytes, read);
  }

  private void runSmall(long mostFiles) throws IOException {
    int length = (int) limits.fileBytes;
    Work write =
        (layout, file) -> {
          layout.writeFile(file, contents.of(file, length));
          return length;
        };
    long files = measure(Step.CREATE, mostFiles, mostFiles * length, write).files;
    Work read =
        (layout, file) -> {
          contents.check(file, length, layout.readFile(file), layout);
          return length;
        };
    measure(Step.SCAN, files, files * length, read);
    long[] sample =
        new SplittableRandom()
            .longs(0, files)
            .distinct()
            .limit(Math.min(files, MOST_RANDOM_READS))
            .toArray();
    measure(
        Step.RANDOM_READ,
        sample.length,
        (long) sample.length * length,
        (layout, turn) -> read.run(layout, sample[(int) turn]));
  }

  private Measurement measure(Step step, long most, long mostBytes, Work work) throws IOException {
    checkNotStopped();
    try (Layout layout = opener.open(step.writes())) {
      progress.step(step.title() + " (" + layout.name() + ")", Progress.BYTES);
      long nanos = limits.time().map(all -> all.toNanos() / STEPS_A_RUN).orElse(Long.MAX_VALUE);
      // With a time limit, the total would promise more than the step may do.
      progress.expect(limits.time().isEmpty() ? mostBytes : 0);
      AtomicLong bytes = new AtomicLong();
      Bill before = Bill.of(layout.requests(), tariff);
      long start = System.nanoTime();
      long done =
          Crew.run(
              step.isLarge() ? layout.partThreads() : limits.threads,
              most,
              () -> stopped.getAsBoolean() || System.nanoTime() - start > nanos,
              number -> {
                long moved = work.run(layout, number);
                bytes.addAndGet(moved);
                progress.advance(moved);
              });
      checkNotStopped();
      if (step.writes()) {
        progress.note("flushing");
        layout.flush();
      }
      long took = System.nanoTime() - start;
      Bill bill = Bill.of(layout.requests(), tariff).since(before);
      Measurement result =
          new Measurement(step, layout.name(), step.isLarge() ? 1 : done, bytes.get(), took, bill);
      results.put(step, result);
      return result;
    }
  }

  private void checkNotStopped() throws InterruptedIOException {
    if (stopped.getAsBoolean()) {
      throw new InterruptedIOException("Stopped before the end, so there are no figures.");
    }
  }

  private static long partsOf(long bytes) {
    return (bytes + Contents.PART_BYTES - 1) / Contents.PART_BYTES;
  }

  private static int partLength(long part, long fileBytes) {
    return (int) Math.min(Contents.PART_BYTES, fileBytes - part * Contents.PART_BYTES);
  }
}
