package io.packfs.programs.alluxio;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that work through numbered items. */
final class Crew {
  /** What to do with one item. */
  interface Task {
    void run(int number) throws Exception;
  }

  private Crew() {}

  /** Does the items from 0 up, with no gap, until the count or the time is up. Returns how many. */
  static int run(int threads, int count, Duration limit, Task task)
      throws InterruptedException, ExecutionException {
    long startNanos = System.nanoTime();
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> member =
        () -> {
          while (System.nanoTime() - startNanos < limit.toNanos()) {
            int number = next.getAndIncrement();
            if (number >= count) {
              break;
            }
            task.run(number);
          }
          return true;
        };
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Boolean> outcome : pool.invokeAll(Collections.nCopies(threads, member))) {
        outcome.get();
      }
    } finally {
      pool.shutdownNow();
    }
    return Math.min(next.get(), count);
  }
}
