package io.packfs.env;

import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.table.Disk;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;

/** Time, chance, threads and the disk: all that differs between two runs of the same calls. */
public interface Environment {
  /** A thread that was started. */
  interface Running {
    /** Interrupts the thread and waits for its end, whatever happens to the caller. */
    void stop();
  }

  /** What a thread does. */
  interface Work {
    void run() throws IOException;

    /** For what takes only work with a result. */
    default Task<Boolean> asTask() {
      return () -> {
        run();
        return true;
      };
    }
  }

  long wallMillis();

  long monotonicNanos();

  /** Unpredictable enough to serve as an identity. */
  long randomLong();

  /** Throws, with the thread's flag still set, if the thread is interrupted. */
  void sleep(Duration duration) throws InterruptedIOException;

  /** Runs {@code task} on a new thread that does not keep the JVM alive. */
  Running start(String name, Runnable task);

  /**
   * As {@link #start}, for work whose every failure someone must hear of. If {@code onFailure} runs
   * out of memory, it is called again until it returns.
   */
  default Running startWork(String name, Work work, Consumer<PackException> onFailure) {
    return start(name, Faults.reporting(this, name, work, onFailure));
  }

  /**
   * Runs a chore after each pause, until the thread is stopped. No failure ends the thread, so the
   * chore must hold no state that a round which broke off could leave half changed. It tells of its
   * own I/O failures.
   */
  default Running startChore(String name, Duration pause, Work chore) {
    return start(name, () -> Faults.repeat(this, name, pause, chore));
  }

  /** Logs an unchecked failure that has been dealt with. It needs no memory to return. */
  default void reportFault(String where, Throwable fault) {
    Faults.log(where, fault);
  }

  /** Throws {@code IllegalStateException} if the JVM is already exiting. */
  default void atExit(String name, Runnable task) {
    Runtime.getRuntime().addShutdownHook(new Thread(task, name));
  }

  /** A reentrant lock. Waits on its conditions follow this environment's time. */
  Lock newLock();

  default Disk disk() {
    return Disk.local();
  }

  /** The class that this process was started with, or empty if the JVM does not tell. */
  default String mainClass() {
    return System.getProperty("sun.java.command", "").split(" ", 2)[0];
  }

  default String hostName() throws IOException {
    // The kernel answers at once, where the resolver can take seconds.
    Path kernel = Path.of("/proc/sys/kernel/hostname");
    return Files.isReadable(kernel)
        ? Files.readString(kernel).trim()
        : InetAddress.getLocalHost().getHostName();
  }

  /** A size or count at which rare work begins. A simulation lowers it, to make that common. */
  default int threshold(int usual) {
    return usual;
  }

  static Environment system() {
    return SystemEnvironment.INSTANCE;
  }
}
