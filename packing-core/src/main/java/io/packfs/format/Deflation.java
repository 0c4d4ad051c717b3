package io.packfs.format;

import com.google.protobuf.MessageLite;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** The zlib form of a message. Every JDK reads it, and rows shrink to about a fifth. */
final class Deflation {
  /** Above the largest footer. */
  private static final int MAX_INFLATED_BYTES = 96 << 20;

  private static final int BUFFER_BYTES = 16 * 1024;

  private Deflation() {}

  static byte[] deflate(MessageLite message) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(message.getSerializedSize() / 4);
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (OutputStream out = new DeflaterOutputStream(bytes, deflater, BUFFER_BYTES)) {
      message.writeTo(out);
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }

  static byte[] inflate(byte[] bytes, int offset, int length) throws IOException {
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(bytes, offset, length))) {
      byte[] message = in.readNBytes(MAX_INFLATED_BYTES);
      if (in.read() >= 0) {
        throw new IOException("it inflates to more than any message");
      }
      return message;
    }
  }
}
