package io.packfs.flink;

import io.packfs.client.PackOutput;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataOutputStream;

/** A file that is being written. */
final class FlinkOutput extends FSDataOutputStream {
  private final PackOutput output;
  private final boolean syncs;
  private long position;

  /** A checkpoint's state needs no sync of its own. */
  FlinkOutput(PackOutput output, boolean syncs) {
    this.output = output;
    this.syncs = syncs;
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

  @Override
  public void sync() throws IOException {
    if (syncs) {
      output.hsync();
    }
  }

  @Override
  public void close() throws IOException {
    output.close();
  }
}
