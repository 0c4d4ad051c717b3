package io.packfs.rpc;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import io.packfs.env.Environment.Work;
import io.packfs.rpc.Transport.Handler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one connection's requests. One thread answers a whole batch and flushes once, which saves a
 * wake-up and a write for each call. In case a handler blocks, the event loop watches while
 * requests wait: it flushes the replies so far, and adds threads. Replies that must wait for
 * something are held, and one thread waits for them all in turn.
 */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final long WATCH_NANOS = MILLISECONDS.toNanos(1);
  private static final long BACKED_UP_WATCH_NANOS = MILLISECONDS.toNanos(5);

  private final Connection connection;
  private final Handler handler;
  private final Budget.Account account;
  private final Queue<Request> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicInteger startingThreads = new AtomicInteger();

  private final Queue<Request> held = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean releasing = new AtomicBoolean();

  // Only the event loop uses these.
  private long arrivals;
  private long arrivalsAtLastLook;
  private int reinforcements;
  private boolean watching;

  Dispatcher(Connection connection, Handler handler, Budget.Account account) {
    this.connection = connection;
    this.handler = handler;
    this.account = account;
  }

  void add(ByteString caller, long id, byte[] body) {
    waiting.add(new Request(arrivals++, caller, id, body));
    if (!watching) {
      watching = true;
      reinforcements = 1;
      lookAgainIn(WATCH_NANOS);
    }
  }

  /** Sees that a thread is on its way to the requests that were added. */
  void start() {
    if (!waiting.isEmpty()) {
      startThreads(1);
    }
  }

  /** Forgets the requests that no handler has seen. */
  void abandon() {
    for (Request request = waiting.poll(); request != null; request = waiting.poll()) {
      account.giveBack(request.body.length);
    }
  }

  private void look() {
    Request oldest = waiting.peek();
    // After the peek: a thread that holds back a reply has seen a request behind it.
    connection.outbox.flush();
    if (!held.isEmpty() && !releasing.get() && !startThread(this::releaseHeld)) {
      lookAgainIn(WATCH_NANOS);
    } else if (oldest == null) {
      watching = false;
    } else if (isBackedUp()) {
      lookAgainIn(BACKED_UP_WATCH_NANOS);
    } else {
      boolean overdue = oldest.arrival < arrivalsAtLastLook;
      if (overdue && startThreads((int) Math.min(reinforcements, arrivals - oldest.arrival))) {
        reinforcements = Math.min(2 * reinforcements, Limits.CONNECTION_CALLS);
      } else if (!overdue) {
        reinforcements = 1;
      }
      lookAgainIn(WATCH_NANOS);
    }
  }

  private void lookAgainIn(long nanos) {
    arrivalsAtLastLook = arrivals;
    connection.later(nanos, this::look);
  }

  /** Starts none while others wait for a core: more would not help. */
  private boolean startThreads(int count) {
    if (startingThreads.get() > 0) {
      return false;
    }
    for (int i = 0; i < count; i++) {
      startingThreads.incrementAndGet();
      if (!startThread(this::drain)) {
        startingThreads.decrementAndGet();
        return false;
      }
    }
    return true;
  }

  private static boolean startThread(Runnable work) {
    try {
      SharedThreads.BLOCKING.execute(work);
      return true;
    } catch (RejectedExecutionException | OutOfMemoryError noThread) {
      return false; // The next look tries again.
    }
  }

  private void drain() {
    startingThreads.decrementAndGet();
    boolean answered = false;
    for (Request request = next(); request != null; request = next()) {
      answered |= advance(request);
    }
    if (answered) {
      connection.outbox.flushSoon();
    }
    releaseHeld();
  }

  private void releaseHeld() {
    while (!held.isEmpty() && releasing.compareAndSet(false, true)) {
      try {
        for (Request request = held.poll(); request != null; request = held.poll()) {
          advance(request);
          connection.outbox.flushSoon();
        }
      } finally {
        releasing.set(false);
      }
    }
  }

  /** Handles a request, or ends its waits. Returns false if it is held. */
  private boolean advance(Request request) {
    try {
      byte[] frame = answer(request);
      if (frame == null) {
        held.add(request);
        return false;
      }
      connection.outbox.add(frame);
    } catch (IOException | RuntimeException | Error e) {
      // The caller would otherwise wait for a reply that never comes.
      connection.drop();
      LOG.error("Cannot reply to {}", connection.channel.remoteAddress(), e);
    }
    account.giveBack(request.body.length);
    return true;
  }

  private @Nullable Request next() {
    return isBackedUp() ? null : waiting.poll();
  }

  /** A peer that does not read its replies gets no more of them. */
  private boolean isBackedUp() {
    return connection.outbox.unsentBytes() > Limits.UNSENT_REPLY_BYTES;
  }

  private byte @Nullable [] answer(Request request) throws IOException {
    try {
      MessageLite reply = request.reply;
      if (reply == null) {
        ByteString body = UnsafeByteOperations.unsafeWrap(request.body);
        reply = handler.handle(request.caller, body, request.waits::add);
        request.reply = reply;
        if (!request.waits.isEmpty()) {
          return null;
        }
      }
      for (Work wait : request.waits) {
        wait.run();
      }
      Frame.sizeOf(reply, "reply");
      return Frame.REPLY.encode(request.id, reply);
    } catch (IOException e) {
      return Frame.FAILURE.encode(request.id, CallErrors.encode(e));
    } catch (RuntimeException | Error e) {
      LOG.error("A call from {} failed unexpectedly", connection.channel.remoteAddress(), e);
      String message =
          String.format(
              "The PackFS process at %s failed unexpectedly (%s). Its log has the stack trace.",
              connection.channel.localAddress(), e);
      return Frame.FAILURE.encode(request.id, CallErrors.encode(new IOException(message)));
    } finally {
      // One handler's interrupt must not fail the next.
      Thread.interrupted();
    }
  }

  private static final class Request {
    final long arrival;
    final ByteString caller;
    final long id;
    final byte[] body;
    final List<Work> waits = new ArrayList<>(0);
    @Nullable MessageLite reply;

    Request(long arrival, ByteString caller, long id, byte[] body) {
      this.arrival = arrival;
      this.caller = caller;
      this.id = id;
      this.body = body;
    }
  }
}
