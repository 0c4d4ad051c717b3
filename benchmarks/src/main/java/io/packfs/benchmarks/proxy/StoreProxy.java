package io.packfs.benchmarks.proxy;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.URI;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP proxy on loopback, for one S3 server whose clients name the bucket in the path. */
public final class StoreProxy implements Closeable {
  private static final int BACKLOG = 1024;

  private final InetSocketAddress store;
  private final Duration latency;
  private final Throttle writes;
  private final Throttle reads;
  private final Traffic traffic = new Traffic();
  private final ServerSocketChannel listener = ServerSocketChannel.open();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** Requests above either rate get 503 SlowDown. */
  public StoreProxy(URI store, Duration latency, int writesPerSecond, int readsPerSecond)
      throws IOException {
    this.store = new InetSocketAddress(InetAddress.getLoopbackAddress(), store.getPort());
    this.latency = latency;
    writes = new Throttle(writesPerSecond, System.nanoTime());
    reads = new Throttle(readsPerSecond, System.nanoTime());
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), BACKLOG);
    threads.execute(this::accept);
  }

  public String endpoint() {
    return "http://127.0.0.1:" + listener.socket().getLocalPort();
  }

  /**
   * The counts since the last call, under names such as {@code requests.PUT.blob}. The first part
   * is {@code requests}, {@code throttled}, or for bytes {@code up} or {@code down}. The second is
   * the verb or {@code LIST}. The third is {@code blob}, {@code journal}, {@code checkpoint} or
   * {@code other}.
   */
  public Map<String, Double> takeTraffic() {
    return traffic.take();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        SocketChannel client = listener.accept();
        threads.execute(() -> serve(client));
      }
    } catch (ClosedChannelException closed) {
      // The trial is over.
    } catch (IOException e) {
      throw new UncheckedIOException("The proxy cannot accept connections", e);
    }
  }

  private void serve(SocketChannel client) {
    try (Relay relay = new Relay(new Wire(client), store, traffic, latency, this::admits)) {
      while (relay.exchange()) {
        // Keep-alive.
      }
    } catch (ProtocolException e) {
      System.err.println("proxy: " + e.getMessage());
    } catch (IOException | InterruptedException hungUp) {
      // Closing both ends tells the other peer, as a direct connection would.
    }
  }

  private boolean admits(Head request) {
    boolean isRead = request.verb().equals("GET") || request.verb().equals("HEAD");
    return (isRead ? reads : writes).admits(System.nanoTime());
  }
}
