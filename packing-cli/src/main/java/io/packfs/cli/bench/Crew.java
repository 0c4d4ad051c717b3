package io.packfs.cli.bench;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Does numbered tasks on several threads. It interrupts none, so no request outlives it. */
final class Crew {
  interface Task {
    void run(long number) throws IOException;
  }

  private Crew() {}

  /**
   * Does the tasks from 0 on: at least one, then until there is a failure, or {@code enough}.
   *
   * @return how many were done
   */
  static long run(int threads, long most, BooleanSupplier enough, Task task) throws IOException {
    AtomicLong next = new AtomicLong();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Runnable work =
        () -> {
          try {
            while (failure.get() == null && (next.get() == 0 || !enough.getAsBoolean())) {
              long number = next.getAndIncrement();
              if (number >= most) {
                return;
              }
              task.run(number);
            }
          } catch (IOException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    CompletableFuture.allOf(
            IntStream.range(0, threads)
                .mapToObj(unused -> CompletableFuture.runAsync(work, Crew::onNewThread))
                .toArray(CompletableFuture<?>[]::new))
        .join();
    if (failure.get() != null) {
      throw new IOException(failure.get());
    }
    return Math.min(next.get(), most);
  }

  static void onNewThread(Runnable work) {
    new Thread(work, "packfs-bench").start();
  }
}
