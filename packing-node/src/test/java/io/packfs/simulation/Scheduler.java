package io.packfs.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Runs one thread at a time, and picks the next by chance. Time passes only when every thread
 * waits, so a seed always gives the same run.
 */
final class Scheduler {
  /** Unwinds a thread whose process is dead. */
  static final class Killed extends Error {
    Killed() {
      super(null, null, false, false);
    }
  }

  /** A thread of a simulated process. */
  static final class Strand {
    final SimProcess process;
    final String name;
    final List<Strand> joiners = new ArrayList<>(0);
    boolean interrupted;
    boolean ended;
    private Runnable task;
    private Thread thread;
    private boolean waiting;
    private long waits;
    private volatile boolean hasTurn;

    private Strand(SimProcess process, String name, Runnable task) {
      this.process = process;
      this.name = name;
      this.task = task;
    }
  }

  private record Timer(long nanos, long order, Runnable action) implements Comparable<Timer> {
    @Override
    public int compareTo(Timer other) {
      return nanos == other.nanos
          ? Long.compare(order, other.order)
          : Long.compare(nanos, other.nanos);
    }
  }

  static final long FOREVER = Long.MAX_VALUE / 4;
  private static final long MOST_TURNS = 1_000_000;
  private static final Executor THREADS = threads();

  final Chance chance;
  private final Consumer<Throwable> onFault;
  private final Queue<Timer> timers = new PriorityQueue<>();
  private final List<Strand> ready = new ArrayList<>();
  private final CompletableFuture<Void> over = new CompletableFuture<>();
  private Strand current;
  private long nowNanos;
  private long timersSet;
  private long turns;
  private int alive;

  Scheduler(Chance chance, Consumer<Throwable> onFault) {
    this.chance = chance;
    this.onFault = onFault;
  }

  /** Virtual threads, where Java has them, take turns several times faster. */
  private static Executor threads() {
    try {
      return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    } catch (ReflectiveOperationException e) {
      // Not from a pool, whose threads would carry their ThreadLocals from one run to the next.
      return task -> {
        Thread thread = new Thread(task, "simulated");
        thread.setDaemon(true);
        thread.start();
      };
    }
  }

  /** Returns once every thread has ended. */
  void run() {
    give(next());
    over.join();
  }

  long nowNanos() {
    return nowNanos;
  }

  long turns() {
    return turns;
  }

  Strand current() {
    return current;
  }

  Strand start(SimProcess process, String name, Runnable task) {
    Strand strand = new Strand(process, name, task);
    process.strands.add(strand);
    ready.add(strand);
    alive++;
    return strand;
  }

  /** The action belongs to no process, and must not wait. */
  void after(long nanos, Runnable action) {
    timers.add(new Timer(nowNanos + nanos, timersSet++, action));
  }

  void wake(Strand strand) {
    if (strand.waiting) {
      strand.waiting = false;
      ready.add(strand);
    }
  }

  /** Waits for {@link #wake}, at most this long. Callers check what they were waiting for. */
  void block(long nanos) {
    Strand self = current;
    self.process.checkAlive();
    self.waiting = true;
    long wait = ++self.waits;
    if (nanos < FOREVER) {
      after(
          nanos,
          () -> {
            if (self.waits == wait) {
              wake(self);
            }
          });
    }
    passTurn(self);
  }

  /** Lets any other thread that is ready run first. */
  void preempt() {
    ready.add(current);
    passTurn(current);
  }

  private void passTurn(Strand self) {
    Strand next = next();
    if (next != self) {
      // A set flag would keep the thread from parking.
      self.interrupted |= Thread.interrupted();
      self.hasTurn = false;
      give(next);
      while (!self.hasTurn) {
        LockSupport.park();
      }
    }
    restoreInterrupt(self);
    self.process.checkAlive();
  }

  private static void restoreInterrupt(Strand self) {
    if (self.interrupted) {
      self.interrupted = false;
      Thread.currentThread().interrupt();
    }
  }

  private void give(Strand next) {
    Runnable task = next.task;
    Thread thread = next.thread;
    next.task = null;
    next.hasTurn = true;
    if (task == null) {
      LockSupport.unpark(thread);
    } else {
      THREADS.execute(() -> live(next, task));
    }
  }

  private void live(Strand self, Runnable task) {
    self.thread = Thread.currentThread();
    try {
      restoreInterrupt(self);
      self.process.checkAlive();
      task.run();
    } catch (RuntimeException | Error e) {
      if (self.process.isAlive()) {
        onFault.accept(e);
      }
    }
    Thread.interrupted();
    self.ended = true;
    self.process.strands.remove(self);
    self.joiners.forEach(this::wake);
    if (--alive == 0) {
      over.complete(null);
    } else {
      give(next());
    }
  }

  private Strand next() {
    if (++turns == MOST_TURNS) {
      onFault.accept(new AssertionError("Threads spin, or never end"));
    }
    while (true) {
      while (ready.isEmpty()) {
        fireTimer();
      }
      int index = ready.size() == 1 ? 0 : chance.below(ready.size());
      Strand strand = ready.set(index, ready.get(ready.size() - 1));
      ready.remove(ready.size() - 1);
      if (!strand.process.isPaused()) {
        current = strand;
        return strand;
      }
      strand.process.onResume(() -> ready.add(strand));
    }
  }

  private void fireTimer() {
    Timer timer = timers.poll();
    if (timer == null) {
      onFault.accept(new AssertionError("Every thread waits for ever"));
      return;
    }
    nowNanos = timer.nanos;
    try {
      timer.action.run();
    } catch (RuntimeException | Error e) {
      // The thread that happens to fire a timer could swallow this, or end and take the turn along.
      onFault.accept(e);
    }
  }
}
