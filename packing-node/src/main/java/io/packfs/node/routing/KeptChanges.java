package io.packfs.node.routing;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Replay;
import io.packfs.table.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes that another process has acknowledged and not yet journaled, with their bytes. Beyond a
 * few megabytes the bytes wait in files that have no name, and so end with the process.
 * Thread-safe.
 */
final class KeptChanges implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(KeptChanges.class);
  private static final int MOST_HEAP_BYTES =
      (int) Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8);
  private static final int FILE_BYTES = 32 << 20;
  private static final int ENTRY_BYTES = 100;

  /** One change. Its bytes are in memory or in a file. */
  final class Kept {
    final long stamp;
    final ByteString replay;
    final int length;
    private byte @Nullable [] bytes;
    private @Nullable Spill spill;
    private long position;

    private Kept(Replay change, byte[] bytes) {
      this.stamp = change.getReceipt().getStamp();
      this.replay = change.toByteString();
      this.length = bytes.length;
      this.bytes = bytes;
    }

    /** Empty if the change has been dropped since. */
    Optional<byte[]> bytes() throws IOException {
      try (Monitor.Held held = monitor.enter()) {
        if (spill == null || !spills.contains(spill)) {
          return Optional.ofNullable(bytes);
        }
        byte[] read = new byte[length];
        spill.file.readFully(position, read, 0, length);
        return Optional.of(read);
      }
    }

    private long heapBytes() {
      return (long) ENTRY_BYTES + replay.size() + (spill == null ? length : 0);
    }
  }

  private static final class Spill {
    final Disk.OpenFile file;
    long end;
    long newestStamp;

    Spill(Disk.OpenFile file) {
      this.file = file;
    }
  }

  private final VolumeContext volume;
  private final Monitor monitor;
  private final long mostDiskBytes;
  private final List<Kept> changes = new ArrayList<>();
  private final List<Spill> spills = new ArrayList<>();
  private volatile long heapBytes;
  private volatile long diskBytes;
  private long sealedBelow;
  private boolean diskFails;

  KeptChanges(VolumeContext volume) {
    this.volume = volume;
    this.monitor = new Monitor(volume.env);
    this.mostDiskBytes = volume.settings.get(Keys.SPOOL_SIZE);
  }

  /** One that is not among them. */
  Kept loose(Replay change, ByteString bytes) {
    return new Kept(change, bytes.toByteArray());
  }

  /** Returns false if the master that made it is gone, and its successor has had all the rest. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  boolean add(Replay change, ByteString bytes, long master) {
    Kept kept = loose(change, bytes);
    try (Monitor.Held held = monitor.enter()) {
      if (isTooLate(master)) {
        return false;
      }
      if (kept.length > 0 && heapBytes > volume.env.threshold(MOST_HEAP_BYTES / 8) && !diskFails) {
        spill(kept);
      }
      changes.add(kept);
      heapBytes += kept.heapBytes();
      return true;
    }
  }

  @SafetyRule("an answer that misses the replay is no answer")
  private boolean isTooLate(long master) {
    return master < sealedBelow;
  }

  @SafetyRule("what a writer keeps is bounded")
  boolean isFull() {
    return heapBytes > volume.env.threshold(MOST_HEAP_BYTES) || diskBytes > mostDiskBytes;
  }

  /** All of them, for the master with this first id. No earlier master's is added afterwards. */
  List<Kept> sealFor(long master) {
    try (Monitor.Held held = monitor.enter()) {
      sealedBelow = Math.max(sealedBelow, master);
      return all();
    }
  }

  List<Kept> all() {
    return monitor.get(() -> List.copyOf(changes));
  }

  long newestStamp() {
    return monitor.get(() -> changes.stream().mapToLong(kept -> kept.stamp).max().orElse(0));
  }

  long heapBytes() {
    return heapBytes;
  }

  long diskBytes() {
    return diskBytes;
  }

  boolean isEmpty() {
    return heapBytes == 0;
  }

  void dropThrough(long stamp) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      if (changes.removeIf(kept -> kept.stamp <= stamp)) {
        heapBytes = changes.stream().mapToLong(Kept::heapBytes).sum();
        diskFails = false;
      }
      for (Spill spill : List.copyOf(spills)) {
        if (spill.newestStamp <= stamp) {
          spills.remove(spill);
          diskBytes = spills.stream().mapToLong(left -> left.end).sum();
          spill.file.close();
        }
      }
    }
  }

  /** If the disk fails the bytes stay in memory, which is then full sooner. */
  @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
  private void spill(Kept kept) {
    try {
      Spill last = spills.isEmpty() ? null : spills.get(spills.size() - 1);
      if (last == null || last.end > Math.min(FILE_BYTES, mostDiskBytes / 4)) {
        last = newSpill();
      }
      last.file.write(last.end, Objects.requireNonNull(kept.bytes), kept.length);
      kept.spill = last;
      kept.position = last.end;
      kept.bytes = null;
      last.end += kept.length;
      last.newestStamp = Math.max(last.newestStamp, kept.stamp);
      diskBytes += kept.length;
    } catch (IOException e) {
      diskFails = true;
      LOG.warn("Blobs will be smaller, since the state directory fails: {}", e.getMessage());
    }
  }

  private Spill newSpill() throws IOException {
    Disk disk = volume.env.disk();
    Path directory = disk.makeDirectory(volume.settings.get(Keys.STATE_DIR));
    Path name = directory.resolve("kept-" + Long.toHexString(volume.env.randomLong()));
    Spill spill = new Spill(disk.openToWrite(name));
    spills.add(spill);
    disk.delete(name);
    return spill;
  }

  @Override
  public void close() throws IOException {
    dropThrough(Long.MAX_VALUE);
  }
}
