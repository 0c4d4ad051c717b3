package io.packfs.benchmarks;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a JVM under test measured. It travels in a file, since JVM flags can write to stdout. */
final class Timing {
  final long files;

  /** To get the {@code FileSystem}. */
  final double openSeconds;

  /** From the first file until the {@code FileSystem} has closed. */
  final double workSeconds;

  Timing(long files, double openSeconds, double workSeconds) {
    this.files = files;
    this.openSeconds = openSeconds;
    this.workSeconds = workSeconds;
  }

  static Timing load(Path file) throws IOException {
    try (DataInputStream in = new DataInputStream(Files.newInputStream(file))) {
      return new Timing(in.readLong(), in.readDouble(), in.readDouble());
    }
  }

  void save(Path file) throws IOException {
    try (DataOutputStream out = new DataOutputStream(Files.newOutputStream(file))) {
      out.writeLong(files);
      out.writeDouble(openSeconds);
      out.writeDouble(workSeconds);
    }
  }

  double filesPerSecond() {
    return files / workSeconds;
  }
}
