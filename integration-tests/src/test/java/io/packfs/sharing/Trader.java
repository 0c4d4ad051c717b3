package io.packfs.sharing;

import io.packfs.harness.Child;
import io.packfs.harness.Contents;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A child that writes files and reads its peers' until its input ends. All along, it holds one
 * output and one input open. Its arguments are its own name, then its peers'.
 */
final class Trader {
  private static final int FILE_BYTES = 3000;
  private static final int LOG_BYTES_A_ROUND = 500;
  private static final int STOCK_BYTES = 3 << 20;
  private static final long PACE_MILLIS = 40;

  private final FileSystem fs = FileSystem.get(new Configuration());
  private final Map<String, Integer> readFrom = new HashMap<>();
  private final String name;

  private Trader(String name) throws IOException {
    this.name = name;
  }

  public static void main(String[] args) throws Exception {
    new Trader(args[0]).trade(List.of(args).subList(1, args.length));
  }

  /** How many of its lines start so: "wrote", or "read" and a peer's name. */
  static int count(List<String> lines, String start) {
    return (int) lines.stream().filter(line -> line.startsWith(start)).count();
  }

  /** Waits until the child has printed this many more such lines. */
  static void awaitMore(Child child, String start, int more) throws IOException {
    int goal = count(child.lines(), start) + more;
    child.awaitLines(lines -> count(lines, start) >= goal);
  }

  /** The length of each file that a trader which printed these lines must have left. */
  static Map<String, Long> filesOf(String name, List<String> lines) {
    int rounds = count(lines, "wrote");
    Map<String, Long> files = new HashMap<>();
    files.put("/stock/" + name, (long) STOCK_BYTES);
    files.put("/logs/" + name, (long) rounds * LOG_BYTES_A_ROUND);
    for (int round = 0; round < rounds; round++) {
      files.put(file(name, round).toString(), (long) FILE_BYTES);
    }
    return files;
  }

  private static Path file(String writer, int round) {
    return new Path("/files/" + writer + "-" + round);
  }

  private void trade(List<String> peers) throws Exception {
    CompletableFuture<Void> stop = CompletableFuture.runAsync(Trader::awaitEndOfInput);
    Path stock = new Path("/stock/" + name);
    Path log = new Path("/logs/" + name);
    publish(stock, STOCK_BYTES);
    try (FSDataInputStream in = fs.open(stock);
        FSDataOutputStream out = fs.create(log)) {
      in.readFully(new byte[1]);
      for (int round = 0; !stop.isDone(); round++) {
        new Contents(log).write(out, out.getPos(), out.getPos() + LOG_BYTES_A_ROUND);
        out.hflush();
        publish(file(name, round), FILE_BYTES);
        System.out.println("wrote " + round);
        for (String peer : peers) {
          readNewFilesOf(peer);
        }
        Thread.sleep(PACE_MILLIS); // Leaves the other tests some CPU.
      }
      check(stock, in, 1, STOCK_BYTES);
    }
  }

  /** By a rename, so that peers see only whole files. */
  private void publish(Path file, int length) throws IOException {
    Path draft = file.suffix(".draft");
    try (OutputStream out = fs.create(draft, false)) {
      new Contents(file).write(out, 0, length);
    }
    if (!fs.rename(draft, file)) {
      throw new IllegalStateException("Cannot rename " + draft);
    }
  }

  /** Only a few, or a slow reader would never get to write. */
  private void readNewFilesOf(String peer) throws IOException {
    for (int i = 0; i < 3; i++) {
      Path file = file(peer, readFrom.getOrDefault(peer, 0));
      if (!fs.exists(file)) {
        return;
      }
      try (InputStream in = fs.open(file)) {
        check(file, in, 0, FILE_BYTES);
      }
      readFrom.merge(peer, 1, Integer::sum);
      System.out.println("read " + file.getName());
    }
  }

  private static void check(Path file, InputStream in, long from, long length) throws IOException {
    long end = new Contents(file).check(in, from);
    if (end != length) {
      throw new IllegalStateException(file + " ended at " + end);
    }
  }

  private static void awaitEndOfInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
