package io.packfs.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A directory for one process's state of one volume, locked for as long as that process lives. */
final class Slot implements Closeable {
  private static final String PREFIX = "slot-";

  /**
   * Marks the slots that this JVM holds, where every class loader sees it. The file lock alone
   * cannot: closing any channel to a file drops all of the process's locks on it.
   */
  private static final String HELD_PROPERTY = "io.packfs.slot.";

  private final Path path;
  private final FileChannel lock;
  private final long id;

  private Slot(Path path, FileChannel lock, long id) {
    this.path = path;
    this.lock = lock;
    this.id = id;
  }

  /** Fails now, before the store is touched, if the state directory cannot be used. */
  static void checkUsable(Path stateDirectory) throws PackException {
    try {
      if (!Files.isWritable(Files.createDirectories(stateDirectory))) {
        throw new IOException("it is not writable");
      }
    } catch (IOException e) {
      throw unusable(stateDirectory, e);
    }
  }

  /** Locks the slot that holds the volume, else one with unpushed data, else any. */
  static Slot lock(Path stateDirectory, JournalEntry head, Environment env) throws PackException {
    try {
      String volume = String.format(Locale.ROOT, "%016x", head.getVolumeId());
      Path slots = makePrivate(stateDirectory.toRealPath().resolve(volume));
      for (Path candidate : byPreference(slots, head)) {
        Optional<Slot> slot = tryLock(candidate, env);
        if (slot.isPresent()) {
          return slot.get();
        }
      }
      for (int number = 0; ; number++) {
        Optional<Slot> slot = tryLock(slots.resolve(PREFIX + number), env);
        if (slot.isPresent()) {
          return slot.get();
        }
      }
    } catch (IOException e) {
      throw unusable(stateDirectory, e);
    }
  }

  private static Path makePrivate(Path directory) throws IOException {
    // The spool holds users' data, which others on this machine must not read.
    return directory.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? Files.createDirectories(
            directory,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
        : Files.createDirectories(directory);
  }

  private static Deque<Path> byPreference(Path slots, JournalEntry head) throws IOException {
    Deque<Path> preferred = new ArrayDeque<>();
    try (DirectoryStream<Path> existing = Files.newDirectoryStream(slots, PREFIX + "*")) {
      for (Path slot : existing) {
        if (head.getKind() != JournalEntry.Kind.RELEASE
            && slot.toString().equals(head.getHolder().getSlotPath())) {
          preferred.addFirst(slot);
        } else if (Worker.hasLeftovers(workerDirectory(slot))) {
          preferred.addLast(slot);
        }
      }
    }
    return preferred;
  }

  private static Optional<Slot> tryLock(Path path, Environment env) throws IOException {
    if (System.getProperties().putIfAbsent(HELD_PROPERTY + path, "held") != null) {
      return Optional.empty();
    }
    Slot slot = null;
    FileChannel lock = null;
    try {
      lock = FileChannel.open(Files.createDirectories(path).resolve("lock"), CREATE, WRITE);
      if (lock.tryLock() != null) {
        slot = new Slot(path, lock, readOrMakeId(path.resolve("id"), env));
      }
      return Optional.ofNullable(slot);
    } finally {
      if (slot == null) {
        unlock(path, lock);
      }
    }
  }

  private static long readOrMakeId(Path file, Environment env) throws IOException {
    if (!Files.exists(file) || Files.size(file) != Long.BYTES) {
      Files.write(file, ByteBuffer.allocate(Long.BYTES).putLong(env.randomLong()).array());
    }
    return ByteBuffer.wrap(Files.readAllBytes(file)).getLong();
  }

  private static void unlock(Path path, @Nullable FileChannel lock) throws IOException {
    try {
      if (lock != null) {
        lock.close();
      }
    } finally {
      System.clearProperty(HELD_PROPERTY + path);
    }
  }

  private static PackException unusable(Path stateDirectory, IOException cause) {
    return new PackException(
        Kind.MISCONFIGURED,
        String.format(
            "Cannot keep state in %s (%s). Set fs.pack.state.dir to a writable directory on a local"
                + " disk.",
            stateDirectory, cause),
        cause);
  }

  private static Path workerDirectory(Path slot) {
    return slot.resolve("worker");
  }

  /** Also the id of the slot's worker. */
  long id() {
    return id;
  }

  Path path() {
    return path;
  }

  Path masterDirectory() {
    return path.resolve("master");
  }

  Path workerDirectory() {
    return workerDirectory(path);
  }

  @Override
  public void close() throws IOException {
    unlock(path, lock);
  }
}
