package io.packfs.cli;

import io.packfs.hadoop.PackFileSystem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The local file system during a move: a delete takes effect only after the volume's barrier. */
final class Sources extends LocalFiles {
  private static final int MOST_WAITING = 100_000;

  private final List<Path> copied = new ArrayList<>();
  private @Nullable PackFileSystem volume;
  private boolean allDeleted = true;

  /** Makes this the file system that {@code file:} paths resolve to. */
  static Sources install(Configuration conf, PackFileSystem volume) throws IOException {
    FileSystem.getLocal(conf).close(); // Drops it from Hadoop's cache.
    conf.setClass(KEY, Sources.class, FileSystem.class);
    conf.setBoolean("fs.file.impl.disable.cache", false);
    Sources sources = (Sources) FileSystem.getLocal(conf);
    sources.volume = volume;
    return sources;
  }

  /** A move deletes one entry at a time, and a directory after its children. */
  @Override
  public synchronized boolean delete(Path path, boolean recursive) throws IOException {
    copied.add(path);
    if (copied.size() >= MOST_WAITING) {
      deleteCopied();
    }
    return true;
  }

  /** Returns whether every source so far was deleted. Deletes none if the barrier fails. */
  synchronized boolean deleteCopied() throws IOException {
    Objects.requireNonNull(volume).sync();
    for (Path path : copied) {
      try {
        if (!super.delete(path, false)) {
          reportKept(path, "Permission denied, or already gone");
        }
      } catch (IOException e) {
        reportKept(path, e.getMessage());
      }
    }
    copied.clear();
    return allDeleted;
  }

  private void reportKept(Path path, @Nullable String why) {
    System.err.println("moveFromLocal: Cannot remove " + path + ": " + why);
    allDeleted = false;
  }
}
