package io.packfs.cli.console;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Turns SIGTERM and SIGINT into an interrupt, and lets the interrupted thread pick the status. */
public final class StopSignal {
  /** Work that goes on until it is interrupted. */
  public interface Service {
    void run() throws IOException;
  }

  private final Thread thread = Thread.currentThread();
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private boolean received;
  private boolean interruptible;

  private StopSignal() {}

  /** From now on, the JVM does not exit before {@link #exitWith}. */
  public static StopSignal forThisThread() {
    StopSignal signal = new StopSignal();
    Runtime.getRuntime().addShutdownHook(new Thread(signal::onShutdown, "packfs-stop"));
    return signal;
  }

  /** Runs the service until a signal. No interrupt reaches what the thread does afterwards. */
  public void interrupting(Service service) throws IOException {
    try {
      if (allowInterrupt(true)) {
        service.run();
      }
    } catch (IOException e) {
      if (allowInterrupt(false)) {
        throw e;
      }
    } finally {
      allowInterrupt(false);
      Thread.interrupted();
    }
  }

  public void exitWith(int code) {
    status.complete(code);
  }

  /** Returns whether the signal is yet to come. */
  private synchronized boolean allowInterrupt(boolean allowed) {
    interruptible = allowed;
    return !received;
  }

  private void onShutdown() {
    if (status.isDone()) {
      return;
    }
    synchronized (this) {
      received = true;
      if (interruptible) {
        thread.interrupt();
      }
    }
    // A JVM that a signal stops would otherwise exit with 128 plus its number.
    Runtime.getRuntime().halt(status.join());
  }
}
