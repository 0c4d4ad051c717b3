package io.packfs.hadoop;

import java.io.IOException;
import org.apache.hadoop.fs.Path;

/** The three places where a closed file's bytes can be. */
enum Placement {
  BUFFERED(5_000),
  PACKED(5_000),
  LARGE(1_300_000);

  final int length;

  Placement(int length) {
    this.length = length;
  }

  /** Writes a file and puts it in its place, which may reopen the volume. */
  byte[] write(TestVolume volume, Path path) throws IOException {
    byte[] bytes = volume.write(path, length);
    settle(volume);
    return bytes;
  }

  void settle(TestVolume volume) throws IOException {
    if (this == PACKED) {
      volume.moveToNewMachine();
    }
  }
}
