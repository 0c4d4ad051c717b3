package io.packfs.host;

import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeIdentity;
import io.packfs.table.Disk;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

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

  private final Path path;
  private final Closeable lock;
  private final long id;

  private Slot(Path path, Closeable lock, long id) {
    this.path = path;
    this.lock = lock;
    this.id = id;
  }

  /** Fails now, before the store is touched, if the state directory cannot be used. */
  static void checkUsable(Path stateDirectory, Disk disk) throws PackException {
    try {
      disk.makeDirectory(stateDirectory);
    } catch (IOException e) {
      throw unusable(stateDirectory, e);
    }
  }

  /** Locks a slot with unpushed data, else any. */
  static Slot lock(Path stateDirectory, VolumeIdentity volume, Use use, Environment env)
      throws PackException {
    try {
      for (Path candidate : withLeftovers(stateDirectory, volume, env.disk())) {
        boolean suits = candidate.getFileName().toString().startsWith(use.prefix);
        Optional<Slot> slot = suits ? tryLock(candidate, env) : Optional.empty();
        if (slot.isPresent()) {
          return slot.get();
        }
      }
      Path slots = slotsOf(stateDirectory, volume.getId(), env.disk());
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
    if (holder.getBootId().isEmpty() || !holder.getBootId().equals(env.disk().bootId())) {
      return Optional.empty();
    }
    for (Path path : env.disk().list(slotsOf(stateDirectory, head.getVolumeId(), env.disk()))) {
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
  static List<Path> withLeftovers(Path stateDirectory, VolumeIdentity volume, Disk disk)
      throws IOException {
    List<Path> slots = new ArrayList<>();
    for (Path slot : disk.list(slotsOf(stateDirectory, volume.getId(), disk))) {
      if (Worker.hasLeftovers(disk, workerDirectory(slot))) {
        slots.add(slot);
      }
    }
    return slots;
  }

  private static Path slotsOf(Path stateDirectory, long volumeId, Disk disk) throws IOException {
    return disk.makeDirectory(stateDirectory)
        .resolve(String.format(Locale.ROOT, "%016x", volumeId));
  }

  static Optional<Slot> tryLock(Path path, Environment env) throws IOException {
    Optional<Closeable> lock = env.disk().tryLock(path);
    if (lock.isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(new Slot(path, lock.get(), readOrMakeId(path.resolve("id"), env)));
    } catch (IOException | RuntimeException e) {
      try (Closeable unlocking = lock.get()) {
        throw e;
      }
    }
  }

  private static long readOrMakeId(Path path, Environment env) throws IOException {
    ByteBuffer id = ByteBuffer.allocate(Long.BYTES);
    try (Disk.OpenFile file = env.disk().openToWrite(path)) {
      if (file.length() >= Long.BYTES) {
        file.readFully(0, id.array(), 0, Long.BYTES);
      }
      // A power loss can leave zeros, which other slots may have too.
      if (id.getLong(0) == 0) {
        file.write(0, id.putLong(env.randomLong()).array(), Long.BYTES);
      }
    }
    return id.getLong(0);
  }

  private static PackException unusable(Path stateDirectory, IOException cause) {
    return new PackException(
        Kind.MISCONFIGURED,
        String.format(
            "Cannot keep state in %s (%s). Set fs.pack.state.dir to a writable directory on a local"
                + " disk.",
            stateDirectory, Failures.reasonOf(cause)),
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
    lock.close();
  }
}
