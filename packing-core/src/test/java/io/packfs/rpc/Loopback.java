package io.packfs.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.MessageLite;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** Servers and links on loopback, which end with the test. */
@Timeout(60)
abstract class Loopback {
  static final String HOST = "127.0.0.1";
  static final Duration LONG = Duration.ofSeconds(50);
  static final Secret SECRET =
      new Secret(7, ByteString.copyFromUtf8("thirty-two bytes known to no one"));
  static final Terms ENCRYPTED = new Terms(1, Terms.STANDARD.tick, true);
  static final Terms HASTY = new Terms(1, Duration.ofMillis(200), false);

  final ExecutorService threads = Executors.newCachedThreadPool();
  final CountDownLatch unblock = new CountDownLatch(1);
  final AtomicInteger blocked = new AtomicInteger();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  void closeAll() throws Exception {
    unblock.countDown();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    threads.shutdownNow();
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  Listener listen(Terms terms, Handler handler) throws IOException {
    return closing(new NettyTransport(terms).listen(HOST, 0, SECRET, handler));
  }

  /** Echoes, but first waits for {@link #unblock} if the text starts with "block". */
  Listener listen(Terms terms) throws IOException {
    return listen(terms, this::echo);
  }

  Link connect(Terms terms, int port) throws IOException {
    return closing(new NettyTransport(terms).connect(HOST, port, SECRET));
  }

  Future<String> callLater(Link link, String text) {
    return threads.submit(() -> call(link, text));
  }

  static String call(Link link, String text) throws IOException {
    return BytesValue.parseFrom(link.call(message(text), LONG)).getValue().toStringUtf8();
  }

  static BytesValue message(String text) {
    return BytesValue.of(ByteString.copyFromUtf8(text));
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(LONG).until(condition);
  }

  static void assertFails(ThrowingCallable action, Kind kind, String... words) {
    assertThatThrownBy(action)
        .isInstanceOfSatisfying(PackException.class, e -> assertThat(e.kind()).isEqualTo(kind))
        .hasMessageContainingAll(words);
  }

  private MessageLite echo(ByteString request) throws IOException {
    BytesValue message = BytesValue.parseFrom(request);
    if (message.getValue().startsWith(ByteString.copyFromUtf8("block"))) {
      blocked.incrementAndGet();
      try {
        unblock.await();
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }
    return message;
  }
}
