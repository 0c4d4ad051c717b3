package io.packfs.rpc;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** A peer on a plain socket, free to break the protocol. */
final class RawPeer implements Closeable {
  private final Socket socket;
  private final DataInputStream in;

  RawPeer(int port) throws IOException {
    this(new Socket(Loopback.HOST, port));
  }

  RawPeer(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(30_000);
    in = new DataInputStream(socket.getInputStream());
  }

  static byte[] header(Frame type, int length) {
    return ByteBuffer.wrap(type.empty()).putInt(Frame.LENGTH_OFFSET, length).array();
  }

  RawPeer shakeHands() throws Exception {
    Handshake handshake = new Handshake(Loopback.SECRET, 1, false);
    send(Frame.HELLO.encode(handshake.hello()));
    send(Frame.PROOF.encode(handshake.prove(receive(Frame.CHALLENGE))));
    assertThat(handshake.isWelcome(receive(Frame.WELCOME))).isTrue();
    return this;
  }

  RawPeer send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
    return this;
  }

  byte[] receive(Frame type) throws IOException {
    assertThat(Frame.of(in.readByte())).isEqualTo(type);
    in.readLong();
    return in.readNBytes(in.readInt());
  }

  /** Throws if the other end keeps the connection open. */
  void awaitDrop() throws IOException {
    try {
      in.readAllBytes();
    } catch (SocketException reset) {
      assertThat(reset).hasMessageContaining("reset");
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
