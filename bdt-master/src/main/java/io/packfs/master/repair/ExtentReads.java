package io.packfs.master.repair;

import io.packfs.blob.BlobNames;
import io.packfs.blob.Checksums;
import io.packfs.blob.Encoding;
import io.packfs.blob.Extent;
import io.packfs.env.Environment;
import io.packfs.env.Errand;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and checks extents. Neighbours in a blob share a GET, and GETs run ahead in parallel,
 * within a bound on memory. Results come in the order of the calls, on the caller's thread.
 */
final class ExtentReads implements Closeable {
  /** Takes an extent's blocks. */
  interface Blocks {
    void intact(byte[] bytes, int offset, int length) throws IOException;

    /** The blocks between these offsets in the extent are not what was written. */
    void damaged(long from, long to, String why) throws IOException;
  }

  private static final int GET_BYTES = 64 * Checksums.BLOCK_BYTES;
  private static final int SKIPPED_BYTES = 512 << 10;
  private static final int AHEAD_BYTES = 6 * GET_BYTES;
  private static final int AHEAD_GETS = 16;
  private static final int STEPS_PER_GET = 2048;

  /** One GET, and the steps that wait for it. They get no bytes if the blob lacks the range. */
  private static final class Batch {
    final List<Visitor<Optional<byte[]>>> steps = new ArrayList<>();
    String key = "";
    long from;
    long to;
    @Nullable Errand<Optional<byte[]>> get;
  }

  private final Remains remains;
  private final Environment env;
  private final Deque<Batch> started = new ArrayDeque<>();
  private Batch filling = new Batch();
  private long aheadBytes;

  ExtentReads(Remains remains, Environment env) {
    this.remains = remains;
    this.env = env;
  }

  /** Reads a stored extent from the start of a block, up to any offset in it. */
  void read(Extent extent, long first, long end, Blocks blocks) throws IOException {
    String key = BlobNames.key(extent.getStored().getBlob());
    if (extent.getStored().getEncoding() != Encoding.PLAIN) {
      throw new PackException(
          Kind.NEWER_FORMAT, "A newer PackFS wrote " + key + " in a new way. Upgrade PackFS.");
    }
    long blockCount = (end + Checksums.BLOCK_BYTES - 1) / Checksums.BLOCK_BYTES;
    long checked = Math.min(extent.getLength(), blockCount * Checksums.BLOCK_BYTES);
    long base = extent.getStored().getOffset();
    for (long start = first; start < checked; start += GET_BYTES) {
      long from = start;
      long to = Math.min(checked, start + GET_BYTES);
      Batch batch = batchFor(key, base + from, base + to);
      batch.steps.add(
          bytes -> {
            if (bytes.isEmpty()) {
              blocks.damaged(from, to, key + " is missing or cut short");
              return;
            }
            for (long at = from; at < to; at += Checksums.BLOCK_BYTES) {
              int offset = (int) (base + at - batch.from);
              int size = (int) Math.min(Checksums.BLOCK_BYTES, to - at);
              int index = (int) (at / Checksums.BLOCK_BYTES);
              if (Checksums.matches(extent, index, bytes.get(), offset, size)) {
                blocks.intact(bytes.get(), offset, (int) Math.min(size, end - at));
              } else {
                blocks.damaged(at, at + size, key + " fails a checksum");
              }
            }
          });
    }
  }

  /** Runs the work once all that was asked for before it is done. */
  void then(Environment.Work work) throws IOException {
    if (filling.steps.size() >= STEPS_PER_GET) {
      start();
    }
    filling.steps.add(bytes -> work.run());
  }

  void finish() throws IOException {
    start();
    while (!started.isEmpty()) {
      completeOldest();
    }
  }

  private Batch batchFor(String key, long from, long to) throws IOException {
    boolean joins =
        key.equals(filling.key)
            && from >= filling.from
            && from <= filling.to + SKIPPED_BYTES
            && to - filling.from <= GET_BYTES
            && filling.steps.size() < STEPS_PER_GET;
    if (!joins) {
      if (!filling.key.isEmpty()) {
        start();
      }
      filling.key = key;
      filling.from = from;
    }
    filling.to = Math.max(filling.to, to);
    return filling;
  }

  private void start() throws IOException {
    Batch batch = filling;
    filling = new Batch();
    int length = (int) (batch.to - batch.from);
    while (started.size() >= AHEAD_GETS || aheadBytes + length > AHEAD_BYTES) {
      completeOldest();
    }
    if (length > 0) {
      batch.get =
          Errand.start(
              env,
              "packfs-repair",
              () -> Optional.ofNullable(remains.get(batch.key, batch.from, length)));
    }
    aheadBytes += length;
    started.add(batch);
  }

  private void completeOldest() throws IOException {
    Batch batch = started.element();
    Optional<byte[]> bytes = batch.get == null ? Optional.empty() : batch.get.await();
    started.remove();
    aheadBytes -= batch.to - batch.from;
    for (Visitor<Optional<byte[]>> step : batch.steps) {
      step.visit(bytes);
    }
  }

  @Override
  public void close() {
    for (Batch batch : started) {
      if (batch.get != null) {
        batch.get.stop();
      }
    }
  }
}
