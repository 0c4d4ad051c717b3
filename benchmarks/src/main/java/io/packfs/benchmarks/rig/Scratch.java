package io.packfs.benchmarks.rig;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.stream.Collectors;

/** Temporary directories. */
public final class Scratch {
  private static volatile boolean exiting;

  private Scratch() {}

  /** At exit, Ctrl-C included, this JVM's children are ended and the directory is removed. */
  public static Path untilExit() throws IOException {
    Path dir = Files.createTempDirectory("packfs-benchmark");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(dir)));
    return dir;
  }

  /** Synchronized, since after Ctrl-C a trial and the exit hook both call it. */
  static synchronized void delete(Path tree) throws IOException {
    if (!Files.exists(tree)) {
      return;
    }
    Files.walkFileTree(
        tree,
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            Files.delete(file);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult postVisitDirectory(Path dir, IOException e) throws IOException {
            Files.delete(dir);
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /** Whether the JVM has begun to exit, in which case nothing more should be started. */
  static boolean isExiting() {
    return exiting;
  }

  private static void cleanUp(Path dir) {
    exiting = true;
    List<ProcessHandle> children =
        ProcessHandle.current().descendants().collect(Collectors.toList());
    children.forEach(ProcessHandle::destroyForcibly);
    children.forEach(child -> child.onExit().join());
    try {
      delete(dir);
    } catch (IOException e) {
      System.err.println("Cannot remove " + dir + ": " + e);
    }
  }
}
