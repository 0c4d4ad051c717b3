package io.packfs.client;

import com.google.protobuf.ByteString;
import io.packfs.blob.Checksums;
import io.packfs.blob.Chunk;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.Write;
import io.packfs.env.BackgroundTask;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Commit;
import io.packfs.protocol.MarkSynced;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes one file. A small one goes to the worker when it is closed; a large one goes straight to
 * the store, in slices. After a failure the file ends at its last acknowledged byte, and every
 * later call on the stream throws.
 */
public final class PackOutput extends OutputStream {
  final Volume volume;
  final Write write;
  private final Session session;
  private final Deque<BackgroundTask<PushedBlob>> slices = new ArrayDeque<>(0);
  private final byte[] oneByte = new byte[1];
  private final Monitor monitor;
  private WriteBuffer buffer;
  private long handedOn;
  private boolean closed;
  private @Nullable Throwable failure;

  PackOutput(Volume volume, Session session, Write write) {
    this.volume = volume;
    this.session = session;
    this.write = write;
    this.monitor = new Monitor(session.env);
    this.buffer = newBuffer();
    this.handedOn = write.getStartOffset();
  }

  /** The file's length when the stream was opened. */
  public long startOffset() {
    return write.getStartOffset();
  }

  @Override
  public void write(int value) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      oneByte[0] = (byte) value;
      add(oneByte, 0, 1);
    }
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    try (Monitor.Held held = monitor.enter()) {
      add(bytes, offset, length);
    }
  }

  private void add(byte[] bytes, int offset, int length) throws IOException {
    checkOpen();
    try {
      int done = 0;
      while (done < length) {
        int room = session.sliceBytes - buffer.size;
        int count = room == 0 ? 0 : buffer.add(bytes, offset + done, Math.min(room, length - done));
        if (count == 0) {
          handOn(false);
        }
        done += count;
      }
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  /** Makes the bytes so far visible, and as safe as a closed file's. It seals no blob. */
  public void hflush() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      checkOpen();
      orFail(() -> flush(false));
      volume.changed(false);
    }
  }

  /** Returns once the bytes so far, and all else that was acknowledged, are in the bucket. */
  public void hsync() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      checkOpen();
      orFail(() -> flush(true));
      volume.changed(true);
    }
  }

  /** As {@link #hsync}, but leaves the barrier to a commit that is sure to follow. */
  public void syncAtCommit() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      checkOpen();
      orFail(() -> flush(true));
      volume.changed(false);
    }
  }

  @Override
  public void close() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      if (!closed) {
        finish();
      }
    }
  }

  private void finish() throws IOException {
    Optional<Commit> committed = session.commits.commitAt(write.getPath());
    try {
      checkOpen();
      if (committed.isPresent()) {
        checkCommit(committed.get());
      }
      orFail(
          () -> {
            handOn(true);
            reportSlices(true);
          });
    } finally {
      closed = true;
      session.closed(this);
    }
    session.commits.pointers.closed(write.getPath());
    volume.changed(committed.isPresent());
  }

  /** A commit that fails takes its file with it: others would read that as success. */
  private void checkCommit(Commit commit) throws IOException {
    try {
      session.commits.check(commit, write.getPath());
    } catch (IOException | RuntimeException | Error e) {
      stop(e);
      session.endNowOrLater(() -> session.commits.withdraw(write), e);
      throw e;
    }
  }

  /** Closes the stream without sending what it holds. A file that it created is deleted. */
  public void discard() {
    try (Monitor.Held held = monitor.enter()) {
      if (!closed && failure == null) {
        PackException why = Kind.CLOSED.failure("The stream was discarded");
        stop(why);
        session.endNowOrLater(() -> session.call(Calls.DISCARD, write), why);
      }
    }
  }

  /** Fails the stream without waiting for the master. */
  void giveUp(IOException cause) {
    try (Monitor.Held held = monitor.enter()) {
      if (!closed && failure == null) {
        stop(cause);
        session.endLater(this::abandon);
      }
    }
  }

  /** Frees the buffer for other streams, unless a call is under way. A failure is this stream's. */
  private boolean spill() throws IOException {
    try (Monitor.Held held = monitor.tryEnter()) {
      if (held == null || buffer.size == 0) {
        return false;
      }
      orFail(() -> handOn(false));
      return true;
    }
  }

  private void flush(boolean synced) throws IOException {
    if (buffer.size > 0) {
      handOn(false);
    }
    reportSlices(true);
    if (synced || volume.isStrict()) {
      session.call(
          Calls.MARK_SYNCED, MarkSynced.newBuilder().setWrite(write).setLength(handedOn).build());
    }
  }

  private void handOn(boolean endsFile) throws IOException {
    ByteString bytes = buffer.bytes();
    if (bytes.size() >= session.largeBytes) {
      reportSlices(false);
      WriteBuffer next = newBuffer();
      BackgroundTask<PushedBlob> upload = session.slices.start(chunk(bytes, endsFile), buffer);
      buffer = next; // First, since the upload now owns the memory.
      slices.add(upload);
    } else {
      reportSlices(true);
      int from = 0;
      do {
        int to = Math.min(bytes.size(), from + session.chunkBytes);
        ByteString part = bytes.substring(from, to);
        Chunk plain = chunk(part, endsFile && to == bytes.size());
        // Frames overwrite their blocks in the buffer, so that they need no more memory.
        int start = from;
        session.call(
            Calls.WRITE,
            session.encode(plain, part, (at, frame) -> buffer.overwrite(start + at, frame)));
        from = to;
      } while (from < bytes.size());
      buffer.release();
    }
  }

  private WriteBuffer newBuffer() {
    return new WriteBuffer(session.memory, this::spill);
  }

  private Chunk chunk(ByteString bytes, boolean endsFile) {
    Chunk.Builder chunk = Chunk.newBuilder().setWrite(write).setEndsFile(endsFile);
    chunk.setExtent(Checksums.describe(handedOn, bytes));
    handedOn += bytes.size();
    return chunk.build();
  }

  /** Tells the master of uploaded slices, in the file's order. */
  private void reportSlices(boolean waitForAll) throws IOException {
    while (!slices.isEmpty()
        && (waitForAll || slices.element().isDone() || slices.size() >= session.slicesAhead)) {
      session.call(Calls.EXTEND_WITH_SLICE, slices.remove().await());
    }
  }

  private void orFail(Environment.Work step) throws IOException {
    try {
      step.run();
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
      throw e;
    }
  }

  private void fail(Throwable cause) {
    stop(cause);
    session.endNowOrLater(this::abandon, cause);
  }

  private void stop(Throwable cause) {
    failure = cause;
    buffer.release();
    session.failed(this);
  }

  private void abandon() throws IOException {
    session.call(Calls.ABANDON, write);
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw Kind.CLOSED.failure("The stream to %s is closed", write.getPath());
    }
    if (failure != null) {
      throw new IOException(
          "An earlier write to " + write.getPath() + " failed: " + failure.getMessage(), failure);
    }
  }
}
