package io.packfs.hadoop;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty volume. */
@Timeout(120)
@SuppressWarnings("NullAway.Init")
abstract class VolumeTestBase {
  static final Path ROOT = new Path("/");
  static final Path DIR = new Path("/dir");
  static final Path FILE = new Path("/dir/file");
  static final Path OTHER = new Path("/dir/other");
  static final Path MISSING = new Path("/missing/file");

  @TempDir File directory;
  TestVolume volume;

  @BeforeEach
  void makeVolume() {
    volume = new TestVolume("test", directory);
  }

  @AfterEach
  void closeVolume() throws IOException {
    volume.close();
  }

  PackFileSystem fs() throws IOException {
    return volume.fs();
  }

  String modeOf(Path path) throws IOException {
    return fs().getFileStatus(path).getPermission().toString();
  }

  static List<String> names(RemoteIterator<? extends FileStatus> statuses) throws IOException {
    List<String> names = new ArrayList<>();
    while (statuses.hasNext()) {
      names.add(statuses.next().getPath().getName());
    }
    return names;
  }

  /** Starts the tasks together, a thread each, and returns their results in order. */
  static <T> List<T> race(List<Callable<T>> tasks) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(tasks.size());
    CyclicBarrier start = new CyclicBarrier(tasks.size());
    try {
      List<Future<T>> running = new ArrayList<>();
      for (Callable<T> task : tasks) {
        running.add(
            threads.submit(
                () -> {
                  start.await();
                  return task.call();
                }));
      }
      List<T> results = new ArrayList<>();
      for (Future<T> result : running) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdownNow();
    }
  }
}
