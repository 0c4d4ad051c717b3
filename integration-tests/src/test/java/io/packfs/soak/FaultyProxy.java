package io.packfs.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** Stands before an S3 server on loopback, and throttles, stalls and cuts what passes. */
final class FaultyProxy implements Closeable {
  private static final int ONE_IN = 40;
  private static final Pattern REQUEST = Pattern.compile("(GET|PUT|HEAD|DELETE) /");
  private static final String SLOW_DOWN =
      "HTTP/1.1 503 Slow Down\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Integer> counts = new ConcurrentHashMap<>();
  private final int serverPort;

  FaultyProxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    threads.submit(this::accept);
  }

  String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  Map<String, Integer> counts() {
    return new TreeMap<>(counts);
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      threads.submit(() -> pump(client, server, true));
      threads.submit(() -> pump(server, client, false));
    }
  }

  /** Either side's end, or failure, closes both. */
  private Void pump(Socket from, Socket to, boolean requests)
      throws IOException, InterruptedException {
    try (from;
        to) {
      byte[] buffer = new byte[64 * 1024];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        String start = new String(buffer, 0, Math.min(count, 8), ISO_8859_1);
        if (requests && REQUEST.matcher(start).lookingAt() && strikes("throttled")) {
          from.getOutputStream().write(SLOW_DOWN.getBytes(ISO_8859_1));
          break;
        }
        if (!requests && strikes("reply cut short")) {
          to.getOutputStream().write(buffer, 0, ThreadLocalRandom.current().nextInt(count));
          break;
        }
        if (!requests && strikes("stalled")) {
          Thread.sleep(ThreadLocalRandom.current().nextInt(1500));
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }

  private boolean strikes(String fault) {
    boolean strikes = ThreadLocalRandom.current().nextInt(ONE_IN) == 0;
    if (strikes) {
      counts.merge(fault, 1, Integer::sum);
    }
    return strikes;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
