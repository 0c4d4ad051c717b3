package io.packfs.rpc;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.security.GeneralSecurityException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Frames on their way out. Any thread adds them, and the event loop sends many in one write. */
final class Outbox {
  private static final int PLAIN_WRITE_BYTES = 256 * 1024;

  private final Channel channel;
  private final Queue<byte[]> frames = new ConcurrentLinkedQueue<>();
  private final AtomicLong unsentBytes = new AtomicLong();
  private final AtomicBoolean flushIsDue = new AtomicBoolean();
  private final Runnable flushTask = this::flush;

  // Only the event loop uses these.
  private int sentOfFirst;
  private long sentBytes;
  private @Nullable RecordCipher cipher;
  private byte[] plain = {};
  private byte[] record = {};

  Outbox(Channel channel) {
    this.channel = channel;
  }

  /** The frame waits for the next flush. */
  void add(byte[] frame) {
    frames.add(frame);
    // Counted last, so that a flush finds every byte that it has counted.
    unsentBytes.addAndGet(frame.length);
  }

  void send(byte[] frame) {
    add(frame);
    flushSoon();
  }

  void flushSoon() {
    if (!flushIsDue.get() && flushIsDue.compareAndSet(false, true)) {
      channel.eventLoop().execute(flushTask);
    }
  }

  long unsentBytes() {
    return unsentBytes.get();
  }

  long sentBytes() {
    return sentBytes;
  }

  /** Frames that were added before go out in the clear. */
  void encryptWith(RecordCipher cipher) {
    flush();
    this.cipher = cipher;
    plain = new byte[Limits.RECORD_BYTES];
    record = new byte[Limits.RECORD_BYTES + RecordCipher.TAG_BYTES];
  }

  /** Writes as much as the socket takes. Call it on the event loop. */
  void flush() {
    flushIsDue.set(false);
    if (!channel.isOpen()) {
      frames.clear();
      return;
    }
    try {
      while (unsentBytes() > 0 && channel.isWritable()) {
        ByteBuf next = cipher == null ? nextInTheClear() : nextRecord(cipher);
        var unused = channel.write(next, channel.voidPromise());
      }
      channel.flush();
    } catch (GeneralSecurityException | RuntimeException | OutOfMemoryError e) {
      channel.pipeline().fireExceptionCaught(e);
    }
  }

  private ByteBuf nextInTheClear() {
    int length = (int) Math.min(unsentBytes(), PLAIN_WRITE_BYTES);
    ByteBuf out = channel.alloc().ioBuffer(length);
    take(length, (frame, from, count, at) -> out.writeBytes(frame, from, count));
    return out;
  }

  private ByteBuf nextRecord(RecordCipher cipher) throws GeneralSecurityException {
    int length = (int) Math.min(unsentBytes(), plain.length);
    take(length, (frame, from, count, at) -> System.arraycopy(frame, from, plain, at, count));
    int sealed = cipher.seal(plain, length, record);
    return channel
        .alloc()
        .ioBuffer(Short.BYTES + sealed)
        .writeShort(sealed)
        .writeBytes(record, 0, sealed);
  }

  private void take(int length, Copy copy) {
    for (int at = 0; at < length; ) {
      byte[] first = frames.element();
      int count = Math.min(length - at, first.length - sentOfFirst);
      copy.of(first, sentOfFirst, count, at);
      at += count;
      sentOfFirst += count;
      if (sentOfFirst == first.length) {
        frames.remove();
        sentOfFirst = 0;
      }
    }
    sentBytes += length;
    unsentBytes.addAndGet(-length);
  }

  private interface Copy {
    void of(byte[] frame, int from, int count, int at);
  }
}
