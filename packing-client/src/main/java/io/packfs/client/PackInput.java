package io.packfs.client;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A file, as long as it was when opened. A read returns checked bytes or throws, and fills its
 * buffer unless the file ends. Positioned reads and {@link #close} are thread-safe; calls that use
 * the stream's position are for one thread at a time.
 */
public final class PackInput extends InputStream {
  private final String path;
  private final long length;
  private final FileBlocks blocks;

  /** Lent to one positioned read at a time. Those that run beside it make their own. */
  private final AtomicReference<@Nullable ReadCursor> spareCursor = new AtomicReference<>();

  /** Null once closed. */
  private volatile @Nullable ReadCursor cursor;

  private long position;

  PackInput(String path, long length, FileBlocks blocks) {
    this.path = path;
    this.length = length;
    this.blocks = blocks;
    this.cursor = new ReadCursor(blocks, length);
  }

  public long length() {
    return length;
  }

  public long position() {
    return position;
  }

  /** Throws {@link EOFException} if {@code target} is negative or past the length. */
  public void seek(long target) throws IOException {
    checkOpen();
    if (target < 0) {
      throw new EOFException("Cannot seek to a negative offset, " + target + ", in " + path);
    }
    if (target > length) {
      throw new EOFException(
          "Cannot seek to " + target + ", past the end of " + path + " (" + length + " bytes)");
    }
    position = target;
  }

  @Override
  public int read() throws IOException {
    ReadCursor open = checkOpen();
    if (position == length) {
      return -1;
    }
    int value = open.read(position);
    position++;
    return value;
  }

  @Override
  public int read(byte[] into, int offset, int count) throws IOException {
    Objects.checkFromIndexSize(offset, count, into.length);
    return read(ByteBuffer.wrap(into, offset, count));
  }

  /** Returns the count, which is 0 for a full buffer, or -1 at the end. */
  public int read(ByteBuffer into) throws IOException {
    ReadCursor open = checkOpen();
    if (!into.hasRemaining()) {
      return 0;
    }
    if (position == length) {
      return -1;
    }
    int count = open.read(position, into);
    position += count;
    return count;
  }

  /** As {@link #read(ByteBuffer)}, from {@code offset}, leaving the stream's position alone. */
  public int read(long offset, ByteBuffer into) throws IOException {
    checkOpen();
    if (offset < 0) {
      throw new EOFException("Cannot read at a negative offset, " + offset + ", in " + path);
    }
    if (!into.hasRemaining()) {
      return 0;
    }
    if (offset >= length) {
      return -1;
    }
    ReadCursor spare = spareCursor.getAndSet(null);
    ReadCursor borrowed = spare == null ? new ReadCursor(blocks, length) : spare;
    int count = borrowed.read(offset, into);
    spareCursor.set(borrowed);
    return count;
  }

  @Override
  public long skip(long bytes) throws IOException {
    checkOpen();
    long skipped = Math.max(0, Math.min(bytes, length - position));
    position += skipped;
    return skipped;
  }

  @Override
  public int available() throws IOException {
    checkOpen();
    return (int) Math.min(Integer.MAX_VALUE, length - position);
  }

  @Override
  public void close() {
    cursor = null;
    spareCursor.set(null);
  }

  private ReadCursor checkOpen() throws PackException {
    ReadCursor open = cursor;
    if (open == null) {
      throw new PackException(Kind.CLOSED, "Stream is closed: " + path);
    }
    return open;
  }
}
