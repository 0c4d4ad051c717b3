package io.packfs.alluxio;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** Local trees of files with random bytes. */
final class Samples {
  private Samples() {}

  /** Files of up to 8 KiB, none empty, in ten directories. */
  static Path smallFiles(Path root, int count) throws IOException {
    Random random = new Random(root.hashCode());
    for (int i = 0; i < count; i++) {
      add(root, "d" + i % 10 + "/f" + i, 1 + random.nextInt(8192));
    }
    return root;
  }

  static Path add(Path root, String name, int length) throws IOException {
    Path file = root.resolve(name);
    byte[] bytes = new byte[length];
    new Random(file.hashCode()).nextBytes(bytes);
    Files.createDirectories(file.getParent());
    Files.write(file, bytes);
    return root;
  }
}
