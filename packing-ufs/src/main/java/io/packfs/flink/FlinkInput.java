package io.packfs.flink;

import io.packfs.client.PackInput;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataInputStream;

/** A file that is being read. */
final class FlinkInput extends FSDataInputStream {
  private final PackInput input;

  FlinkInput(PackInput input) {
    this.input = input;
  }

  @Override
  public void seek(long position) throws IOException {
    input.seek(position);
  }

  @Override
  public long getPos() throws IOException {
    return input.position();
  }

  @Override
  public int read() throws IOException {
    return input.read();
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    return input.read(bytes, offset, length);
  }

  @Override
  public int available() throws IOException {
    return input.available();
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
