package io.packfs.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** The JVM under test: one phase on one side. */
final class Workload {
  static final String TIMING_FILE = "timing";

  private final Phase phase;
  private final Options options;
  private final AtomicLong nextNumber = new AtomicLong();

  private Workload(Phase phase, Options options) {
    this.phase = phase;
    this.options = options;
  }

  /** Takes SIDE PHASE ENDPOINT DIRECTORY, then the options. */
  public static void main(String[] args) throws Exception {
    Options options = new Options(List.of(args).subList(4, args.length));
    Path dir = Path.of(args[3]);
    new Workload(Phase.valueOf(args[1]), options)
        .run(Side.named(args[0]), args[2], dir.resolve("local"))
        .save(dir.resolve(TIMING_FILE));
  }

  private Timing run(Side side, String endpoint, Path localDir)
      throws IOException, InterruptedException, ExecutionException {
    long launchNanos = System.nanoTime();
    Configuration conf = side.configuration(endpoint, localDir);
    if (side.needsHost(phase)) {
      conf.set("fs.pack.host", "never");
    }
    long startNanos;
    long files = 0;
    ExecutorService threads = Executors.newFixedThreadPool(options.threads);
    try (FileSystem fs = FileSystem.get(side.root(), conf)) {
      startNanos = System.nanoTime();
      CompletionService<Long> counts = new ExecutorCompletionService<>(threads);
      for (int i = 0; i < options.threads; i++) {
        var unused = counts.submit(() -> work(fs, startNanos));
      }
      for (int i = 0; i < options.threads; i++) {
        files += counts.take().get();
      }
    } finally {
      threads.shutdownNow();
    }
    return new Timing(
        files, (startNanos - launchNanos) / 1e9, (System.nanoTime() - startNanos) / 1e9);
  }

  /** Every number taken below the limit is done, so the files have no gaps. */
  private long work(FileSystem fs, long startNanos) throws IOException {
    long limitNanos =
        phase == Phase.CREATE ? TimeUnit.SECONDS.toNanos(options.seconds) : Long.MAX_VALUE;
    byte[] content = new byte[options.fileBytes];
    byte[] scratch = new byte[options.fileBytes];
    long done = 0;
    do {
      long number = nextNumber.getAndIncrement();
      if (number >= options.files) {
        break;
      }
      Phase.generate(number, content);
      phase.apply(fs, number, content, scratch);
      done++;
    } while (System.nanoTime() - startNanos < limitNanos);
    return done;
  }
}
