package io.packfs.alluxio;

import alluxio.underfs.SeekableUnderFileInputStream;
import io.packfs.client.PackInput;
import java.io.IOException;

/** A file being read. */
final class UfsInput extends SeekableUnderFileInputStream {
  private final PackInput input;

  UfsInput(PackInput input) {
    super(input);
    this.input = input;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int count = input.read(into, offset, length);
    if (input.position() == input.length()) {
      // A worker keeps thousands of streams open for reuse, and each would pin its last block.
      input.unbuffer();
    }
    return count;
  }

  @Override
  public void seek(long position) throws IOException {
    input.seek(position);
  }

  @Override
  public long getPos() {
    return input.position();
  }
}
