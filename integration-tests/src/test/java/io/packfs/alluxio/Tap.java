package io.packfs.alluxio;

import io.packfs.error.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** Stands before a loopback server, and counts the bytes that its clients send. */
final class Tap implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Closeable> sockets = new CopyOnWriteArrayList<>(List.of(listener));
  private final AtomicLong sent = new AtomicLong();

  Tap(String endpoint) throws IOException {
    threads.submit(() -> accept(URI.create(endpoint).getPort()));
  }

  String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  long bytesSent() {
    return sent.get();
  }

  private Void accept(int serverPort) throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      sockets.addAll(List.of(client, server));
      threads.submit(() -> copy(client, server, sent));
      threads.submit(() -> copy(server, client, new AtomicLong()));
    }
  }

  private static Void copy(Socket from, Socket to, AtomicLong count) throws IOException {
    try (from;
        to) {
      byte[] bytes = new byte[16 * 1024];
      for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
        count.addAndGet(length);
        to.getOutputStream().write(bytes, 0, length);
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    threads.shutdown();
    Failures.attemptAll(sockets, Closeable::close);
  }
}
