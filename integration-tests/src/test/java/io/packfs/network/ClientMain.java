package io.packfs.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.GenericOptionsParser;

/** A client that answers each line, a verb and its object, with {@link #OK} or what it threw. */
final class ClientMain {
  static final String OK = "ok";
  static final int FILES = 20;
  static final int FILE_BYTES = 20_000;

  private ClientMain() {}

  /** What every file of a directory repeats, so that a search can find its bytes. */
  static String marker(String directory) {
    return "the bytes of " + directory + "/";
  }

  public static void main(String[] args) throws IOException {
    Configuration conf = new GenericOptionsParser(args).getConfiguration();
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      String[] words = line.split(" ", 2);
      try {
        run(conf, words[0], words[1]);
        System.out.println(OK);
      } catch (IOException e) {
        System.out.println(e.toString().replace('\n', ' '));
      }
    }
  }

  private static void run(Configuration conf, String verb, String object) throws IOException {
    switch (verb) {
      case "make-bucket" -> makeBucket(URI.create(object));
      case "write" -> write(FileSystem.get(conf), object);
      case "read" -> read(FileSystem.get(conf), object);
      case "status" -> FileSystem.get(conf).getFileStatus(new Path(object));
      case "rows" -> checkRows(FileSystem.get(conf), object.split(" ", 2));
      default -> throw new IllegalArgumentException("No such command: " + verb);
    }
  }

  private static void makeBucket(URI bucket) throws IOException {
    HttpURLConnection put = (HttpURLConnection) bucket.toURL().openConnection();
    put.setRequestMethod("PUT");
    put.getInputStream().close();
  }

  /** Without overwrite, so that a create which took effect twice fails. */
  private static void write(FileSystem fs, String directory) throws IOException {
    for (int file = 0; file < FILES; file++) {
      try (OutputStream out = fs.create(new Path(directory, "f" + file), false)) {
        out.write(contents(directory, file));
      }
    }
  }

  private static void read(FileSystem fs, String directory) throws IOException {
    for (int file = 0; file < FILES; file++) {
      try (InputStream in = fs.open(new Path(directory, "f" + file))) {
        if (!Arrays.equals(in.readAllBytes(), contents(directory, file))) {
          // Unchecked, so it ends the process and cannot pass for a read that rightly throws.
          throw new IllegalStateException("Wrong bytes in file " + file + " of " + directory);
        }
      }
    }
  }

  /** Takes a count and a directory, whose files must have each smaller number once, as a line. */
  private static void checkRows(FileSystem fs, String[] words) throws IOException {
    List<Integer> rows = new ArrayList<>();
    for (FileStatus file : fs.listStatus(new Path(words[1]))) {
      try (InputStream in = fs.open(file.getPath())) {
        new String(in.readAllBytes(), UTF_8).lines().map(Integer::valueOf).forEach(rows::add);
      }
    }
    rows.sort(null);
    if (!rows.equals(IntStream.range(0, Integer.parseInt(words[0])).boxed().toList())) {
      throw new IOException(words[1] + " has the rows " + rows);
    }
  }

  private static byte[] contents(String directory, int file) {
    StringBuilder text = new StringBuilder();
    while (text.length() < FILE_BYTES) {
      int offset = text.length();
      text.append(marker(directory)).append(file).append(" at ").append(offset).append('\n');
    }
    return text.substring(0, FILE_BYTES).getBytes(UTF_8);
  }
}
