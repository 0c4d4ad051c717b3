package io.packfs.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Base64;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP proxy that wants the login {@code user:password}, and leads to one loopback port. */
final class Tunnel implements Closeable {
  private static final String LOGIN =
      "Proxy-Authorization: Basic "
          + Base64.getEncoder().encodeToString("user:password".getBytes(UTF_8));

  final AtomicInteger opened = new AtomicInteger();
  volatile int status = 200;

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int target;

  Tunnel(int target) throws IOException {
    this.target = target;
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            background(() -> serve(client));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private long serve(Socket client) throws IOException {
    try (client) {
      StringBuilder head = new StringBuilder();
      while (head.indexOf("\r\n\r\n") < 0) {
        head.append((char) client.getInputStream().readNBytes(1)[0]);
      }
      int answer = head.indexOf(LOGIN) < 0 ? 407 : status;
      String refusal = "Proxy-Authenticate: Basic\r\nContent-Length: 0\r\nConnection: close\r\n";
      String reply = "HTTP/1.1 " + answer + " Proxy\r\n" + (answer == 200 ? "" : refusal) + "\r\n";
      client.getOutputStream().write(reply.getBytes(UTF_8));
      if (answer != 200) {
        return 0;
      }
      opened.incrementAndGet();
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
        background(() -> server.getInputStream().transferTo(client.getOutputStream()));
        return client.getInputStream().transferTo(server.getOutputStream());
      }
    }
  }

  private void background(Callable<?> work) {
    Future<?> unused = threads.submit(work);
  }
}
