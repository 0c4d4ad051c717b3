package io.packfs.rpc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;

/** Stands between one client and a server on loopback, and records, loses or damages bytes. */
final class Relay implements Closeable {
  final ByteArrayOutputStream fromClient = new ByteArrayOutputStream();
  final ByteArrayOutputStream fromServer = new ByteArrayOutputStream();
  final AtomicBoolean partitioned = new AtomicBoolean();
  final AtomicBoolean damageNext = new AtomicBoolean();
  private final ServerSocket entrance =
      new ServerSocket(0, 1, InetAddress.getByName(Loopback.HOST));

  Relay(int serverPort, ExecutorService threads) throws IOException {
    threads.submit(
        () -> {
          try (Socket client = entrance.accept();
              Socket server = new Socket(Loopback.HOST, serverPort)) {
            threads.submit(() -> copy(server, client, fromServer));
            return copy(client, server, fromClient);
          }
        });
  }

  int port() {
    return entrance.getLocalPort();
  }

  String seen() {
    return fromClient.toString(ISO_8859_1) + fromServer.toString(ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    entrance.close();
  }

  private Void copy(Socket from, Socket to, ByteArrayOutputStream record) throws IOException {
    try (to) {
      byte[] bytes = new byte[65_536];
      for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
        record.write(bytes, 0, length);
        if (damageNext.getAndSet(false)) {
          bytes[length - 1] ^= 1;
        }
        if (!partitioned.get()) {
          to.getOutputStream().write(bytes, 0, length);
        }
      }
      return null;
    }
  }
}
