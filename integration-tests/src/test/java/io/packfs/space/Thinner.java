package io.packfs.space;

import io.packfs.harness.Contents;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A child that writes as many files as it is told, and then deletes nine in ten at random. */
final class Thinner {
  static final String ROOT = "/thinned";

  private static final int FILES_A_DIRECTORY = 1000;
  private static final int LEAST_BYTES = 4 << 10;
  private static final int MOST_BYTES = 12 << 10;

  private Thinner() {}

  public static void main(String[] args) throws IOException {
    int count = Integer.parseInt(args[0]);
    Random random = new Random(count);
    List<Path> files = new ArrayList<>();
    try (FileSystem fs = FileSystem.get(new Configuration())) {
      for (int number = 0; number < count; number++) {
        Path file = new Path("%s/d%03d/f%06d".formatted(ROOT, number / FILES_A_DIRECTORY, number));
        try (OutputStream out = fs.create(file)) {
          new Contents(file).write(out, 0, random.nextInt(LEAST_BYTES, MOST_BYTES));
        }
        files.add(file);
      }
      Collections.shuffle(files, random);
      for (Path file : files.subList(count / 10, count)) {
        fs.delete(file, false);
      }
    }
  }
}
