package io.packfs.benchmarks.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** One HTTP connection. A head stays in the buffer, so a small message leaves in one write. */
final class Wire implements Closeable {
  /** Takes all the bytes that remain in a buffer. */
  interface Sink {
    void accept(ByteBuffer bytes) throws IOException;
  }

  private static final int BUFFER_BYTES = 256 << 10;

  /** Direct memory is freed only by the collector, which seldom runs here. */
  private static final Deque<ByteBuffer> SPARE = new ConcurrentLinkedDeque<>();

  private final SocketChannel channel;
  private final ByteBuffer buffer;

  Wire(SocketChannel channel) throws IOException {
    this.channel = channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    ByteBuffer spare = SPARE.poll();
    buffer = (spare == null ? ByteBuffer.allocateDirect(BUFFER_BYTES) : spare).limit(0);
  }

  Head peekHead() throws IOException {
    return new Head(peekThrough("\r\n\r\n"));
  }

  /** Passes on {@code headBytes} of a peeked head, and then its body. */
  void relayMessage(Head head, int headBytes, Sink sink) throws IOException {
    if (!head.isChunked()) {
      relay(headBytes + head.contentLength().orElse(0), sink);
      return;
    }
    relay(headBytes, sink);
    long size;
    do {
      String line = peekThrough("\r\n");
      size = Long.parseLong(line.split(";", 2)[0].trim(), 16);
      // The last chunk runs to the blank line after its trailers.
      relay(size == 0 ? peekThrough("\r\n\r\n").length() : line.length() + size + 2, sink);
    } while (size > 0);
  }

  /** Throws {@link EOFException} if the peer closes first. */
  void relay(long bytes, Sink sink) throws IOException {
    for (long left = bytes; left > 0; ) {
      if (!buffer.hasRemaining()) {
        fill();
      }
      int limit = buffer.limit();
      int end = buffer.position() + (int) Math.min(left, buffer.remaining());
      left -= end - buffer.position();
      sink.accept(buffer.limit(end));
      buffer.limit(limit).position(end);
    }
  }

  void write(ByteBuffer bytes) throws IOException {
    while (bytes.hasRemaining()) {
      channel.write(bytes);
    }
  }

  @Override
  public void close() throws IOException {
    SPARE.push(buffer);
    channel.close();
  }

  private String peekThrough(String end) throws IOException {
    int length = 0;
    for (int matched = 0; matched < end.length(); length++) {
      if (length == buffer.remaining()) {
        fill();
      }
      byte next = buffer.get(buffer.position() + length);
      matched = next == end.charAt(matched) ? matched + 1 : 0;
    }
    byte[] text = new byte[length];
    buffer.duplicate().get(text);
    return new String(text, ISO_8859_1);
  }

  private void fill() throws IOException {
    if (buffer.remaining() == BUFFER_BYTES) {
      throw new ProtocolException("An HTTP head is longer than " + BUFFER_BYTES + " bytes");
    }
    int read = channel.read(buffer.compact());
    buffer.flip();
    if (read < 0) {
      throw new EOFException();
    }
  }
}
