package io.packfs.cli.transfer;

import io.packfs.error.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/** Threads that take jobs from one queue, in its order. One failure, or an interrupt, stops all. */
final class Crew {
  /** Called by one thread at a time. */
  interface Jobs {
    @Nullable Job next() throws IOException;
  }

  private final int size;
  private volatile boolean stopping;

  Crew(int size) {
    this.size = size;
  }

  /** While it is, what fails says nothing about the files. */
  boolean isStopping() {
    return stopping;
  }

  /** Returns whether there was a job. No thread works on once it has returned or thrown. */
  boolean run(Jobs jobs, Failures.Action<Job> action) throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(size);
    CompletionService<Boolean> ends = new ExecutorCompletionService<>(threads);
    try {
      for (int i = 0; i < size; i++) {
        var unused = ends.submit(() -> work(jobs, action));
      }
      boolean any = false;
      for (int i = 0; i < size; i++) {
        any |= ends.take().get();
      }
      return any;
    } catch (InterruptedException e) {
      stopping = true;
      throw new InterruptedIOException("Stopped");
    } catch (ExecutionException e) {
      stopping = true;
      return FutureIO.<Boolean>raiseInnerCause(e);
    } finally {
      threads.shutdownNow();
      awaitEnd(threads);
    }
  }

  private boolean work(Jobs jobs, Failures.Action<Job> action) throws IOException {
    boolean any = false;
    for (Job job = take(jobs); job != null; job = take(jobs)) {
      any = true;
      action.apply(job);
    }
    return any;
  }

  private synchronized @Nullable Job take(Jobs jobs) throws IOException {
    return stopping ? null : jobs.next();
  }

  private static void awaitEnd(ExecutorService threads) {
    boolean interrupted = false;
    while (!threads.isTerminated()) {
      try {
        threads.awaitTermination(1, TimeUnit.DAYS);
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
