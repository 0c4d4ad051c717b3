package io.packfs.env;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.locks.Lock;

/** Time, chance and threads: all that differs between two runs of the same calls. */
public interface Environment {
  /** A thread that was started. */
  interface Running {
    /** Interrupts the thread and waits for its end, whatever happens to the caller. */
    void stop();
  }

  long wallMillis();

  long monotonicNanos();

  /** Unpredictable enough to serve as an identity. */
  long randomLong();

  /** Throws, with the thread's flag still set, if the thread is interrupted. */
  void sleep(Duration duration) throws InterruptedIOException;

  /** Runs {@code task} on a new thread that does not keep the JVM alive. */
  Running start(String name, Runnable task);

  /** A reentrant lock. Waits on its conditions follow this environment's time. */
  Lock newLock();

  static Environment system() {
    return SystemEnvironment.INSTANCE;
  }
}
