package io.packfs.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Stands before an S3 server on loopback, and sees the requests of every process that uses it. */
public final class Wiretap implements AutoCloseable {
  private static final Pattern REQUEST_LINE =
      Pattern.compile("(GET|HEAD|PUT|POST|DELETE) /\\S* HTTP/1\\.1(?=\r\n)");

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final List<StringBuffer> connections = new CopyOnWriteArrayList<>();
  private final URI server;

  public Wiretap(String endpoint) throws IOException {
    server = URI.create(endpoint);
    new Thread(this::accept).start();
  }

  public String endpoint() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  /** The requests that S3 bills as writes or that change it: all but reads of one object. */
  public List<String> writesAndListings() {
    return connections.stream()
        .flatMap(sent -> REQUEST_LINE.matcher(sent.toString()).results())
        .map(MatchResult::group)
        .filter(request -> !request.matches("(GET|HEAD) [^?]*"))
        .toList();
  }

  /** The header's value in each request that had it. */
  public List<String> header(String name) {
    Pattern line = Pattern.compile("\r\n" + name + ": ([^\r]*)(?=\r\n)", Pattern.CASE_INSENSITIVE);
    return connections.stream()
        .flatMap(sent -> line.matcher(sent.toString()).results())
        .map(match -> match.group(1))
        .toList();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket upstream = new Socket(server.getHost(), server.getPort());
        StringBuffer sent = new StringBuffer();
        connections.add(sent);
        new Thread(() -> relay(client, upstream, sent)).start();
        new Thread(() -> relay(upstream, client, new StringBuffer())).start();
      }
    } catch (IOException e) {
      if (!listener.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void relay(Socket from, Socket to, StringBuffer copy) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] buffer = new byte[64 * 1024];
      for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
        copy.append(new String(buffer, 0, length, ISO_8859_1));
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException hungUp) {
      // Both sockets are closed now, which is how each end learns of it.
    }
  }
}
