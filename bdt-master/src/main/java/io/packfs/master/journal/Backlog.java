package io.packfs.master.journal;

import com.google.protobuf.ByteString;
import io.packfs.format.AwaitedChunk;
import io.packfs.format.Change;
import io.packfs.format.ChangedRow;
import io.packfs.format.Envelope;
import io.packfs.format.JournalEntry;
import io.packfs.format.Malformed;
import io.packfs.master.journal.AwaitedChunks.Awaited;
import io.packfs.master.namespace.RowRules;
import io.packfs.master.namespace.Rows;
import io.packfs.table.Disk;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.SegmentLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The changes that are not yet in the journal, in order: in memory, and in a local log that
 * survives the process. The <i>cut</i> is the newest change that the journal may take.
 *
 * <p>Not thread-safe.
 */
public final class Backlog implements Closeable {
  /** One change. */
  static final class Pending {
    final long number;
    final long lastId;
    final int weight;
    final @Nullable Awaited awaited;
    final long madeNanos;
    final long logPosition;

    /** Chunks whose places every later row knows, so that they can be forgotten with this. */
    List<Awaited> landed = List.of();

    Pending(
        Change change, Collection<Edit> edits, @Nullable Awaited awaited, long now, long position) {
      this.number = change.getNumber();
      this.lastId = change.getLastId();
      this.weight = weigh(edits, awaited != null);
      this.awaited = awaited;
      this.madeNanos = now;
      this.logPosition = position;
    }

    /** Roughly the heap that it holds. */
    private static int weigh(Collection<Edit> edits, boolean awaits) {
      int weight = awaits ? 400 : 100;
      for (Edit edit : edits) {
        weight +=
            120 + edit.row.key().size() + (edit.row.isDeleted() ? 0 : edit.row.value().length);
      }
      return weight;
    }
  }

  private static final long SEGMENT_BYTES = 8 << 20;
  private static final int SPARE_SEGMENTS = 8;

  final Overlay overlay = new Overlay();
  final AwaitedChunks awaited = new AwaitedChunks();

  private final SegmentLog log;
  private final Deque<Pending> unblocked = new ArrayDeque<>();
  private final Deque<Pending> blocked = new ArrayDeque<>();
  private long journaled;
  private long cut;
  private long lastIdAtCut;
  private long lastIdJournaled;
  private long cutNotBefore;
  private long newestUnblockedChunk;
  private long newest;
  private long lastId;
  private long weight;
  private boolean awaitsFooters;

  /** Opens the log, and takes up the changes that follow the journal's {@code head}. */
  public Backlog(Disk disk, Path directory, JournalEntry head, long nowNanos) throws IOException {
    log = new SegmentLog(disk, directory, SEGMENT_BYTES, SPARE_SEGMENTS, 0);
    journaled = head.getLastChange();
    cut = journaled;
    newest = journaled;
    lastId = head.getLastId();
    lastIdAtCut = lastId;
    lastIdJournaled = lastId;
    log.replay(
        0,
        (message, position) -> {
          Change change =
              Malformed.read(message, Change.parser(), Backlog::check, directory.toString());
          if (change.getNumber() > newest + 1) {
            throw Envelope.damaged(directory.toString(), "change " + (newest + 1) + " is missing");
          }
          if (change.getNumber() > newest) {
            List<Edit> edits =
                change.getRowsList().stream().map(Edit::decode).collect(Collectors.toList());
            enqueue(change, edits, nowNanos, position);
          } else {
            inherit(change, position);
          }
        });
  }

  private static void check(Change change) throws Malformed {
    for (ChangedRow row : change.getRowsList()) {
      RowRules.check(row.getKey(), row.hasValue() ? row.getValue() : null);
    }
  }

  /** A change that follows the journal may copy a buffered extent from one that is in it. */
  private void inherit(Change change, long position) {
    if (change.hasAwaited()) {
      awaited.add(change.getAwaited(), position).inherited = true;
      awaitsFooters = true;
    }
    change.getLostList().forEach(lost -> awaited.lose(lost, change.getNumber()));
  }

  /** Lets the cut move, now that the inherited chunks which rows name have their places. */
  void footersWereRead() {
    awaited.forgetUnneeded();
    awaitsFooters = false;
    advanceCut();
  }

  /** Logs and applies a change. If this throws, nothing has changed. */
  Pending add(Change.Builder draft, Collection<Edit> edits, long nowNanos) throws IOException {
    edits.forEach(edit -> draft.addRows(edit.encode()));
    Change change = draft.setNumber(newest + 1).build();
    return enqueue(change, edits, nowNanos, log.append(change, ByteString.EMPTY));
  }

  private Pending enqueue(Change change, Collection<Edit> edits, long nowNanos, long position) {
    Awaited chunk = change.hasAwaited() ? awaited.add(change.getAwaited(), position) : null;
    Pending pending = new Pending(change, edits, chunk, nowNanos, position);
    for (AwaitedChunk lost : change.getLostList()) {
      awaited.lose(lost, pending.number);
    }
    edits.forEach(edit -> overlay.put(edit, pending.number));
    blocked.add(pending);
    newest = pending.number;
    lastId = pending.lastId;
    weight += pending.weight;
    advanceCut();
    return pending;
  }

  /** Moves the cut up to the first change whose bytes are not in the bucket. */
  private void advanceCut() {
    while (!awaitsFooters && !blocked.isEmpty()) {
      Pending next = blocked.element();
      if (next.awaited != null) {
        if (next.awaited.isOutstanding()) {
          return;
        }
        // A lost file enters the journal only together with the change that says it is lost.
        cutNotBefore = Math.max(cutNotBefore, next.awaited.lostBy);
        newestUnblockedChunk = next.number;
      }
      unblocked.add(blocked.remove());
      if (next.number >= cutNotBefore) {
        cut = next.number;
        lastIdAtCut = next.lastId;
      }
    }
  }

  /** The net effect of the changes up to the cut, in key order. */
  List<Row> rowsAtCut() {
    return cut == journaled ? List.of() : overlay.upTo(cut);
  }

  /** Whether the key is of a child of a directory that the journal has not seen. */
  boolean isInNewDirectory(Key key) {
    return newest > journaled && key.kind() == Rows.ENTRY && key.number(0) > lastIdJournaled;
  }

  long lastIdAtCut() {
    return lastIdAtCut;
  }

  /** Forgets the changes up to {@code number}, which the journaled table now has. */
  void journaled(long number) throws IOException {
    if (journaled < number) {
      overlay.shed(number);
    }
    while (journaled < number) {
      Pending done = unblocked.remove();
      done.landed.forEach(awaited::forget);
      weight -= done.weight;
      journaled = done.number;
      lastIdJournaled = done.lastId;
    }
    Pending oldest = oldest();
    long needed = oldest == null ? log.end() : oldest.logPosition;
    log.release(Math.min(needed, awaited.oldestLogPosition()));
  }

  long journaled() {
    return journaled;
  }

  long cut() {
    return cut;
  }

  long newest() {
    return newest;
  }

  /** The newest id that history knows. */
  public long lastId() {
    return lastId;
  }

  long weight() {
    return weight;
  }

  /** How long the oldest change has waited, or 0 if there is none. */
  long lagNanos(long nowNanos) {
    Pending oldest = oldest();
    return oldest == null ? 0 : nowNanos - oldest.madeNanos;
  }

  /** False while the cut has only the few changes that precede a blob which is on its way. */
  boolean cutIsWorthAnEntry() {
    return cut > journaled && (blocked.isEmpty() || newestUnblockedChunk > journaled);
  }

  private @Nullable Pending oldest() {
    return unblocked.isEmpty() ? blocked.peek() : unblocked.peek();
  }

  @Override
  public void close() throws IOException {
    if (journaled == newest) {
      log.clear();
    }
    log.close();
  }
}
