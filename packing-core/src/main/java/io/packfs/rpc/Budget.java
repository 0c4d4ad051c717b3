package io.packfs.rpc;

import java.util.LinkedHashSet;
import java.util.Set;

/**
 * The requests that one server holds at once. Each connection has a small reserve of its own, so
 * that blocked calls cannot keep out the call that would unblock them. Beyond it, connections draw
 * on a shared amount, first come, first served.
 */
final class Budget {
  private final Set<Account> line = new LinkedHashSet<>();
  private int freeCalls;
  private long freeBytes;

  Budget(int sharedCalls, long sharedBytes) {
    this.freeCalls = sharedCalls;
    this.freeBytes = sharedBytes;
  }

  /**
   * Opens one connection's account.
   *
   * @param retry told when a refused request may fit; it must not block or call back
   */
  Account open(Runnable retry) {
    return new Account(retry);
  }

  private void wakeFirstInLine() {
    if (!line.isEmpty()) {
      line.iterator().next().wake();
    }
  }

  private static int sharedCalls(int calls) {
    return Math.max(0, calls - Limits.RESERVED_CALLS);
  }

  private static long sharedBytes(long bytes) {
    return Math.max(0, bytes - Limits.RESERVED_BYTES);
  }

  final class Account {
    private final Runnable retry;
    private int calls;
    private long bytes;
    private boolean refused;

    private Account(Runnable retry) {
      this.retry = retry;
    }

    boolean tryTake(int size) {
      synchronized (Budget.this) {
        refused = !fits(size);
        if (!refused) {
          change(1, size);
          leaveLine();
        }
        return !refused;
      }
    }

    void giveBack(int size) {
      synchronized (Budget.this) {
        change(-1, -size);
        wake();
        wakeFirstInLine();
      }
    }

    void leaveLine() {
      synchronized (Budget.this) {
        if (!line.isEmpty() && line.remove(this)) {
          wakeFirstInLine();
        }
      }
    }

    boolean isEmpty() {
      synchronized (Budget.this) {
        return calls == 0;
      }
    }

    private boolean fits(int size) {
      if (calls >= Limits.CONNECTION_CALLS || bytes + size > Limits.CONNECTION_BYTES) {
        return false;
      }
      int moreCalls = sharedCalls(calls + 1) - sharedCalls(calls);
      long moreBytes = sharedBytes(bytes + size) - sharedBytes(bytes);
      if (moreCalls == 0 && moreBytes == 0) {
        return true;
      }
      boolean isNext = line.isEmpty() || line.iterator().next() == this;
      if (isNext && moreCalls <= freeCalls && moreBytes <= freeBytes) {
        return true;
      }
      line.add(this);
      return false;
    }

    private void change(int moreCalls, int moreBytes) {
      freeCalls -= sharedCalls(calls + moreCalls) - sharedCalls(calls);
      freeBytes -= sharedBytes(bytes + moreBytes) - sharedBytes(bytes);
      calls += moreCalls;
      bytes += moreBytes;
    }

    private void wake() {
      if (refused) {
        refused = false;
        retry.run();
      }
    }
  }
}
