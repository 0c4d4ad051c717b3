package io.packfs.flink;

import io.packfs.client.PackOutput;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataOutputStream;

/** A file that is being written. */
final class FlinkOutput extends FSDataOutputStream {
  private final PackOutput output;
  private long position;

  FlinkOutput(PackOutput output) {
    this.output = output;
    this.position = output.startOffset();
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    output.write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    output.write(bytes, offset, length);
    position += length;
  }

  /** Flink promises nothing of a flush, and calls it often. */
  @Override
  public void flush() {}

  /** A barrier in a strict volume. A checkpoint's state waits for that of its metadata. */
  @Override
  public void sync() throws IOException {
    output.syncAtCommit();
  }

  @Override
  public void close() throws IOException {
    output.close();
  }
}
