package io.packfs.space;

import io.packfs.harness.Contents;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.RemoteIterators;

/**
 * A child that reads what a {@link Thinner} left, and writes new files, until its input ends. Then
 * it checks every file. It prints "running", and at the end the number of files and their bytes.
 */
final class Traffic {
  private static final int READS_A_WRITE = 20;
  private static final int WRITTEN_BYTES = 8 << 10;

  private final FileSystem fs;

  /** Taken at the start, so they remember places that a collection empties. */
  private final List<FileStatus> files;

  private volatile boolean stopped;

  private Traffic(FileSystem fs) throws IOException {
    this.fs = fs;
    this.files =
        new ArrayList<>(RemoteIterators.toList(fs.listFiles(new Path(Thinner.ROOT), true)));
  }

  public static void main(String[] args) throws Exception {
    try (FileSystem fs = FileSystem.get(new Configuration())) {
      new Traffic(fs).run();
    }
  }

  private void run() throws Exception {
    FileStatus first = files.get(0);
    try (FSDataInputStream openThroughout = fs.open(first.getPath())) {
      FutureTask<Void> working = new FutureTask<>(this::work);
      new Thread(working).start();
      System.in.readAllBytes();
      stopped = true;
      working.get();
      check(first, openThroughout);
    }
    for (FileStatus file : files) {
      readByStatus(file);
    }
    System.out.println(files.size());
    System.out.println(files.stream().mapToLong(FileStatus::getLen).sum());
  }

  private Void work() throws Exception {
    Random random = new Random(1);
    for (int round = 0; !stopped; round++) {
      for (int read = 0; read < READS_A_WRITE; read += 2) {
        FileStatus file = files.get(random.nextInt(files.size()));
        check(file, fs.open(file.getPath()));
        readByStatus(files.get(random.nextInt(files.size())));
      }
      Path file = new Path("/written/w" + round);
      try (OutputStream out = fs.create(file)) {
        new Contents(file).write(out, 0, WRITTEN_BYTES);
      }
      files.add(fs.getFileStatus(file));
      if (round == 0) {
        System.out.println("running");
      }
    }
    return null;
  }

  private void readByStatus(FileStatus file) throws Exception {
    check(file, fs.openFile(file.getPath()).withFileStatus(file).build().get());
  }

  private static void check(FileStatus file, InputStream in) throws IOException {
    try (in) {
      long length = new Contents(file.getPath()).check(in, 0);
      if (length != file.getLen()) {
        throw new IllegalStateException("Read " + length + " bytes of " + file);
      }
    }
  }
}
