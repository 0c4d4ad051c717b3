package io.packfs.simulation;

import com.google.common.collect.ImmutableList;
import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;

/**
 * A file at one moment of the model.
 *
 * @param bytes all that was acknowledged by then, or null if the model cannot know
 * @param stream the stream that had it open, or null
 * @param ends for each step that added bytes, where they end
 * @param older the files that it replaced, the latest first
 */
record ModelFile(ByteString bytes, Stream stream, List<End> ends, List<ModelFile> older) {
  ModelFile(ByteString bytes, Stream stream, List<End> ends) {
    this(bytes, stream, ends, List.of());
  }

  record End(int offset, Step step) {}

  /** A write, as it went on after any moment of the model. */
  static final class Stream {
    ByteString written = ByteString.EMPTY;
    int acknowledged;
    long acknowledgedNanos;
    boolean closed;
    long syncedNanos = Long.MAX_VALUE;

    /** It was appended to or synced, so it may be readable although it lost its end. */
    boolean isLog;

    long openedNanos;

    /** Its writer may have fallen silent, which left it as a closed file for a rename to move. */
    boolean mayHaveLapsed;
  }

  /** What a reader finds. A lost file has the bytes before its first missing one, or null. */
  record Seen(boolean lost, ByteString bytes) {
    @Override
    public String toString() {
      return (lost ? "lost:" : "") + (bytes == null ? "?" : bytes.size());
    }
  }

  /**
   * When a file was read.
   *
   * @param spoolMayBeGone whether buffered bytes may be out of reach
   * @param workerWasLost whether some were given up, even if they have turned up since
   * @param undone whether a takeover may have undone steps, and cut files off from their writers
   */
  record Reading(long startNanos, boolean spoolMayBeGone, boolean workerWasLost, boolean undone) {}

  /** The most that the file can hold. */
  ByteString longest() {
    return stream == null ? bytes : stream.written;
  }

  ModelFile grown(ByteString all, boolean closes, Step step) {
    List<End> more = new ArrayList<>(ends);
    more.add(new End(all.size(), step));
    return new ModelFile(all, closes ? null : stream, more, older);
  }

  ModelFile replacing(ModelFile old) {
    return old == null
        ? this
        : new ModelFile(
            bytes, stream, ends, ImmutableList.<ModelFile>builder().add(old).addAll(older).build());
  }

  /** Whether the file that it replaced could still come back. */
  boolean mayRevert(long nanos) {
    return !older.isEmpty()
        && (bytes == null
            || (stream == null ? safeBytes(nanos) < bytes.size() : stream.syncedNanos >= nanos));
  }

  ModelFile cut(int length) {
    if (bytes == null || length > longest().size()) {
      return this;
    }
    List<End> kept = new ArrayList<>();
    ends.forEach(end -> kept.add(new End(Math.min(end.offset, length), end.step)));
    return new ModelFile(longest().substring(0, length), null, kept);
  }

  ModelFile followedBy(ModelFile next) {
    if (stream != null || next.stream != null || bytes == null || next.bytes == null) {
      return new ModelFile(null, null, List.of());
    }
    List<End> joined = new ArrayList<>(ends);
    next.ends.forEach(end -> joined.add(new End(bytes.size() + end.offset, end.step)));
    return new ModelFile(bytes.concat(next.bytes), null, joined);
  }

  /** Whether a reader may find this. */
  boolean allows(Seen seen, Reading reading) {
    if (!mayRevert(reading.startNanos)) {
      return allowsItself(seen, reading);
    }
    if ((reading.workerWasLost || stream != null)
        && older.stream().anyMatch(old -> old.allows(seen, reading))) {
      return true;
    }
    // Promise 5: a replaced file has its old bytes or its new ones.
    ModelFile old = older.get(0);
    boolean oldIsSafe =
        old.stream == null
            && old.bytes != null
            && old.safeBytes(reading.startNanos) == old.bytes.size();
    if (reading.workerWasLost && !oldIsSafe && stream != null && seen.lost) {
      return true; // The old one was lost while it was hidden, and the new one is unfinished.
    }
    // A reader may have opened the new one before the old one came back.
    boolean atEnd = reading.startNanos == Long.MAX_VALUE;
    boolean mayHaveBeenSynced =
        ends.size() > 1 && seen.bytes != null && (!seen.bytes.isEmpty() || ends.get(0).offset == 0);
    boolean neither =
        atEnd
            && ((seen.lost && !mayHaveBeenSynced)
                || (stream != null && !stream.written.equals(seen.bytes)));
    return !(oldIsSafe && neither && (stream == null || !(stream.isLog || stream.mayHaveLapsed)))
        && allowsItself(seen, reading);
  }

  private boolean allowsItself(Seen seen, Reading reading) {
    if (bytes == null) {
      return true;
    }
    if (seen.bytes != null && !longest().startsWith(seen.bytes)) {
      return false;
    }
    if (!seen.lost) {
      return seen.bytes.size()
          >= (stream == null || stream.isLog ? bytes.size() : stream.acknowledged);
    }
    int safe = safeBytes(reading.startNanos);
    boolean orphaned = reading.undone && stream != null && !stream.closed;
    return (orphaned || (reading.spoolMayBeGone && (stream != null || safe < bytes.size())))
        && (seen.bytes == null || seen.bytes.size() >= safe);
  }

  /**
   * Whether a snapshot that began then may have this. An open file counts as far as it is flushed.
   */
  boolean allowsCopy(Seen seen, long startNanos) {
    if (bytes == null
        || (mayRevert(startNanos)
            && older.stream().anyMatch(old -> old.allowsCopy(seen, startNanos)))) {
      return true;
    }
    boolean flushedBefore =
        stream != null && !stream.isLog && stream.acknowledgedNanos < startNanos;
    return longest().startsWith(seen.bytes)
        && seen.bytes.size() >= (flushedBefore ? stream.acknowledged : bytes.size());
  }

  /** Whether it may have been unreadable by the time that a later step met it. */
  boolean mayBeLost(Reading reading) {
    return reading.workerWasLost && bytes != null && safeBytes(Long.MAX_VALUE) < bytes.size();
  }

  private int safeBytes(long nanos) {
    int safe = 0;
    for (End end : ends) {
      if (end.step.safeNanos >= nanos && end.offset > safe) {
        break;
      }
      safe = end.offset;
    }
    return safe;
  }

  @Override
  public String toString() {
    String size = bytes == null ? "?" : bytes.size() + "(safe " + safeBytes(Long.MAX_VALUE) + ")";
    return (stream == null ? size : size + ".." + stream.acknowledged + ".." + longest().size())
        + (older.isEmpty() ? "" : " over " + older);
  }
}
