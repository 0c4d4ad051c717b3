package io.packfs.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * Reads a {@link Content} in large chunks. Content of the wrong length fails before its last chunk
 * is handed out, so it never becomes an object.
 */
public final class ContentReader implements Closeable {
  /** Large enough to make system calls rare, and small enough to stay in a core's cache. */
  static final int CHUNK_BYTES = 256 * 1024;

  private final InputStream in;
  private final long length;
  private final byte[] chunk;
  private long position;

  public ContentReader(Content content) throws IOException {
    length = content.length();
    chunk = new byte[(int) Math.min(length, CHUNK_BYTES)];
    in = content.open();
  }

  /** The next chunk, which is valid until the next call, and empty at the end. */
  public ByteBuffer next() throws IOException {
    int wanted = (int) Math.min(chunk.length, length - position);
    int read = wanted == 0 ? 0 : in.readNBytes(chunk, 0, wanted);
    position += read;
    if (read < wanted) {
      throw new IOException("Content of " + length + " bytes ended after " + position);
    }
    if (position == length && in.read() >= 0) {
      throw new IOException("Content of " + length + " bytes goes on past its end");
    }
    return ByteBuffer.wrap(chunk, 0, read);
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
