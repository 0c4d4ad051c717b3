package io.packfs.benchmarks.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Syncable;

/** The threads that create or read one job's files. */
final class Crew {
  private final Storage storage;
  private final Job job;
  private final long deadlineNanos;

  Crew(Storage storage, Job job) {
    this.storage = storage;
    this.job = job;
    deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(job.seconds);
  }

  /** Returns how many files were done. */
  long run() throws IOException, InterruptedException, ExecutionException {
    Order order = order();
    ExecutorService threads = Executors.newFixedThreadPool(job.threads);
    try {
      CompletionService<Long> counts = new ExecutorCompletionService<>(threads);
      for (int i = 0; i < job.threads; i++) {
        var unused = counts.submit(() -> work(order));
      }
      long files = 0;
      for (int i = 0; i < job.threads; i++) {
        files += counts.take().get();
      }
      return files;
    } finally {
      threads.shutdown();
    }
  }

  private Order order() throws IOException {
    switch (job.verb) {
      case READ_AS_LISTED:
        return new ListingOrder(storage, job.tree, job.files);
      case READ_AT_RANDOM:
        return Order.shuffled(job.first, job.files);
      default:
        return Order.ascending(job.first, job.files);
    }
  }

  /** Every number taken is done, so the files of a timed job have no gaps. */
  private long work(Order order) throws IOException {
    Content content = new Content(job.fileBytes);
    long done = 0;
    do {
      long number = order.next();
      if (number == Order.END) {
        break;
      }
      if (job.verb == Job.Verb.CREATE || job.verb == Job.Verb.CREATE_DURABLY) {
        create(number, content);
      } else {
        read(number, content);
      }
      done++;
    } while (System.nanoTime() - deadlineNanos < 0);
    return done;
  }

  private void create(long number, Content content) throws IOException {
    try (OutputStream out = storage.create(Layout.path(job.tree, number), job.fileBytes)) {
      content.write(number, out);
      if (job.verb == Job.Verb.CREATE_DURABLY) {
        ((Syncable) out).hsync();
      }
    }
  }

  private void read(long number, Content content) throws IOException {
    String path = Layout.path(job.tree, number);
    try (InputStream in = storage.open(path)) {
      if (!content.matches(number, in)) {
        throw new IOException(path + " does not hold what was written");
      }
    }
  }
}
