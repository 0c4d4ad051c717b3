package io.packfs.hadoop;

import io.packfs.client.PackInput;
import io.packfs.error.PackException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.ByteBufferPositionedReadable;
import org.apache.hadoop.fs.ByteBufferReadable;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileSystem.Statistics;
import org.apache.hadoop.fs.StreamCapabilities;

/**
 * A file being read, with the interfaces that {@code FSDataInputStream} looks for.
 *
 * <p>Vectored reads are inherited: Hadoop serves each range with {@link #readFully(long,
 * ByteBuffer)}. Overriding them would name {@code FileRange}, which Hadoop 3.3.4 lacks.
 */
final class HadoopInput extends FSInputStream
    implements ByteBufferReadable, ByteBufferPositionedReadable, StreamCapabilities {
  private final PackInput input;
  private final String path;
  private final Statistics statistics;

  HadoopInput(PackInput input, String path, Statistics statistics) {
    this.input = input;
    this.path = path;
    this.statistics = statistics;
  }

  @Override
  public int read() throws IOException {
    try {
      int value = input.read();
      counted(value < 0 ? 0 : 1);
      return value;
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    try {
      return counted(input.read(bytes, offset, length));
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    try {
      return counted(input.read(into));
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public int read(long position, byte[] bytes, int offset, int length) throws IOException {
    validatePositionedReadArgs(position, bytes, offset, length);
    return read(position, ByteBuffer.wrap(bytes, offset, length));
  }

  @Override
  public int read(long position, ByteBuffer into) throws IOException {
    try {
      return counted(input.read(position, into));
    } catch (PackException e) {
      throw HdfsErrors.translate(e, path);
    }
  }

  @Override
  public void readFully(long position, ByteBuffer into) throws IOException {
    int wanted = into.remaining();
    if (read(position, into) < wanted) {
      throw new EOFException(
          "Cannot read "
              + wanted
              + " bytes at "
              + position
              + ": "
              + path
              + " has "
              + input.length());
    }
  }

  @Override
  public void seek(long position) throws IOException {
    input.seek(position);
  }

  @Override
  public long skip(long count) throws IOException {
    return input.skip(count);
  }

  @Override
  public long getPos() {
    return input.position();
  }

  @Override
  public int available() throws IOException {
    return input.available();
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  @Override
  public void close() {
    input.close();
  }

  @Override
  public boolean hasCapability(String capability) {
    return READBYTEBUFFER.equalsIgnoreCase(capability)
        || PREADBYTEBUFFER.equalsIgnoreCase(capability);
  }

  @Override
  public String toString() {
    return "PackFS input from " + path;
  }

  private int counted(int bytesRead) {
    if (bytesRead > 0) {
      statistics.incrementBytesRead(bytesRead);
    }
    return bytesRead;
  }
}
