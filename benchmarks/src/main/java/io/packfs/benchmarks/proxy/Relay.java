package io.packfs.benchmarks.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Carries one client's requests to the store, one at a time. */
final class Relay implements Closeable {
  private static final String SLOW_DOWN =
      "<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>";

  /** The store closes idle connections. A client that could not see that would have to retry. */
  private static final long MAX_IDLE_NANOS = TimeUnit.SECONDS.toNanos(5);

  private final Wire client;
  private final InetSocketAddress storeAddress;
  private final Traffic traffic;
  private final Duration latency;
  private final Predicate<Head> admits;
  private @Nullable Wire openStore;
  private long lastUsedNanos;
  private boolean storeHungUp;

  Relay(
      Wire client,
      InetSocketAddress storeAddress,
      Traffic traffic,
      Duration latency,
      Predicate<Head> admits) {
    this.client = client;
    this.storeAddress = storeAddress;
    this.traffic = traffic;
    this.latency = latency;
    this.admits = admits;
  }

  /** Returns whether the connection can take another request. */
  boolean exchange() throws IOException, InterruptedException {
    Head request = client.peekHead();
    Traffic.Tally tally = traffic.of(request);
    tally.requests.incrementAndGet();
    Thread.sleep(latency.toMillis());
    if (admits.test(request)) {
      return forward(request, tally) && !request.closes();
    }
    tally.throttled.incrementAndGet();
    return refuse(request) && !request.closes();
  }

  @Override
  public void close() throws IOException {
    try (client) {
      dropStore();
    }
  }

  private boolean forward(Head request, Traffic.Tally tally) throws IOException {
    Wire store = store();
    Wire.Sink up = counting(tally.up, request.bytes, bytes -> send(store, bytes));
    int headBytes = request.bytes;
    if (request.expectsContinue()) {
      client.relay(headBytes, up);
      headBytes = 0;
      Head interim = store.peekHead();
      if (interim.status() != 100) {
        // Whether the client now sends the body is its own choice, so the connection ends.
        return respond(request, store, tally) && request.contentLength().orElse(1) == 0;
      }
      store.relay(interim.bytes, client::write);
    }
    client.relayMessage(request, headBytes, up);
    return respond(request, store, tally) && !storeHungUp;
  }

  private boolean respond(Head request, Wire store, Traffic.Tally tally) throws IOException {
    Head response = store.peekHead();
    Wire.Sink down = counting(tally.down, response.bytes, client::write);
    if (request.verb().equals("HEAD") || response.status() == 204 || response.status() == 304) {
      store.relay(response.bytes, down);
    } else if (response.isChunked() || response.contentLength().isPresent()) {
      store.relayMessage(response, response.bytes, down);
    } else {
      store.relay(Long.MAX_VALUE, down);
    }
    lastUsedNanos = System.nanoTime();
    return !response.closes();
  }

  private boolean refuse(Head request) throws IOException {
    boolean keepsAlive = !request.expectsContinue();
    if (keepsAlive) {
      client.relayMessage(request, request.bytes, dropped -> {});
    }
    String response =
        "HTTP/1.1 503 Slow Down\r\nContent-Type: application/xml\r\n"
            + (keepsAlive ? "" : "Connection: close\r\n")
            + ("Content-Length: " + SLOW_DOWN.length() + "\r\n\r\n")
            + (request.verb().equals("HEAD") ? "" : SLOW_DOWN);
    client.write(UTF_8.encode(response));
    return keepsAlive;
  }

  /** A store may answer and hang up in the middle of a body. The client still gets that answer. */
  private void send(Wire store, ByteBuffer bytes) {
    try {
      if (!storeHungUp) {
        store.write(bytes);
      }
    } catch (IOException e) {
      storeHungUp = true;
    }
  }

  private Wire store() throws IOException {
    if (openStore == null || System.nanoTime() - lastUsedNanos > MAX_IDLE_NANOS) {
      dropStore();
      openStore = new Wire(SocketChannel.open(storeAddress));
    }
    return openStore;
  }

  private void dropStore() throws IOException {
    try (Wire dropped = openStore) {
      openStore = null;
    }
  }

  /** Counts what follows the head, before the peer can see it. */
  private static Wire.Sink counting(AtomicLong count, int headBytes, Wire.Sink sink) {
    count.addAndGet(-headBytes);
    return bytes -> {
      count.addAndGet(bytes.remaining());
      sink.accept(bytes);
    };
  }
}
