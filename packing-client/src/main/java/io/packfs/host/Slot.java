package io.packfs.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeIdentity;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A directory for one process's state of one volume, locked for as long as that process lives. */
final class Slot implements Closeable {
  /** Kept apart, so that a worker never takes the slot that a restarted master needs. */
  enum Use {
    HOST("slot-"),
    WORKER("worker-"),
    READER("reader-");

    private final String prefix;

    Use(String prefix) {
      this.prefix = prefix;
    }
  }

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

  /** Locks a slot with unpushed data, else any. */
  static Slot lock(Path stateDirectory, VolumeIdentity volume, Use use, Environment env)
      throws PackException {
    try {
      for (Path candidate : withLeftovers(stateDirectory, volume)) {
        boolean suits = candidate.getFileName().toString().startsWith(use.prefix);
        Optional<Slot> slot = suits ? tryLock(candidate, env) : Optional.empty();
        if (slot.isPresent()) {
          return slot.get();
        }
      }
      Path slots = makePrivate(slotsOf(stateDirectory, volume.getId()));
      for (int number = 0; ; number++) {
        Optional<Slot> slot = tryLock(slots.resolve(use.prefix + number), env);
        if (slot.isPresent()) {
          return slot.get();
        }
      }
    } catch (IOException e) {
      throw unusable(stateDirectory, e);
    }
  }

  /** Locks the very slot that wrote {@code head}, if it is here and its process is gone. */
  static Optional<Slot> lockVacated(Path stateDirectory, JournalEntry head, Environment env)
      throws IOException {
    Holder holder = head.getHolder();
    if (holder.getBootId().isEmpty() || !holder.getBootId().equals(ThisProcess.bootId())) {
      return Optional.empty();
    }
    for (Path path : existing(slotsOf(stateDirectory, head.getVolumeId()))) {
      Optional<Slot> slot =
          path.toString().equals(holder.getSlotPath()) ? tryLock(path, env) : Optional.empty();
      if (slot.isPresent() && slot.get().id == holder.getSlotId()) {
        return slot;
      }
      if (slot.isPresent()) {
        slot.get().close();
      }
    }
    return Optional.empty();
  }

  /** The slots whose spools are not empty. Living processes may hold some of them. */
  static List<Path> withLeftovers(Path stateDirectory, VolumeIdentity volume) throws IOException {
    List<Path> slots = new ArrayList<>();
    for (Path slot : existing(slotsOf(stateDirectory, volume.getId()))) {
      if (Worker.hasLeftovers(workerDirectory(slot))) {
        slots.add(slot);
      }
    }
    return slots;
  }

  private static Path slotsOf(Path stateDirectory, long volumeId) throws IOException {
    return Files.createDirectories(stateDirectory)
        .toRealPath()
        .resolve(String.format(Locale.ROOT, "%016x", volumeId));
  }

  private static List<Path> existing(Path slots) throws IOException {
    List<Path> paths = new ArrayList<>();
    if (Files.isDirectory(slots)) {
      try (DirectoryStream<Path> children = Files.newDirectoryStream(slots, Files::isDirectory)) {
        children.forEach(paths::add);
      }
    }
    return paths;
  }

  private static Path makePrivate(Path directory) throws IOException {
    // The spool holds users' data, which others on this machine must not read.
    return directory.getFileSystem().supportedFileAttributeViews().contains("posix")
        ? Files.createDirectories(
            directory,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
        : Files.createDirectories(directory);
  }

  static Optional<Slot> tryLock(Path path, Environment env) throws IOException {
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
