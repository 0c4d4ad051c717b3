package io.packfs.master.journal;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.PushedBlob;
import io.packfs.error.PackException;
import io.packfs.format.JournalEntry;
import io.packfs.format.Malformed;
import io.packfs.format.WholeBlob;
import io.packfs.master.journal.AwaitedChunks.Awaited;
import io.packfs.master.namespace.RowRules;
import io.packfs.master.namespace.Rows;
import io.packfs.state.AwaitedChunk;
import io.packfs.state.Change;
import io.packfs.state.ChangedRow;
import io.packfs.table.Disk;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.SegmentLog;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changes that are not yet in the journal, in order: in memory, and in a local log that
 * survives the process. The <i>cut</i> is the newest change that the journal may take.
 *
 * <p>The ledger's lock guards it. Readers of its rows need none.
 */
public final class Backlog implements Closeable {
  /** One change. */
  static final class Pending {
    final long number;
    final long lastId;
    final int weight;
    final List<Awaited> awaited;
    final long madeNanos;
    final long logPosition;

    /** See {@link LedgerTransaction#landed}. */
    List<Awaited> landed = List.of();

    Pending(
        Change change, Collection<RowEdit> edits, List<Awaited> awaited, long now, long position) {
      this.number = change.getNumber();
      this.lastId = change.getLastId();
      this.weight = weigh(edits, awaited.size());
      this.awaited = awaited;
      this.madeNanos = now;
      this.logPosition = position;
    }

    /** Roughly the heap that it holds. */
    private static int weigh(Collection<RowEdit> edits, int chunks) {
      int weight = 100 + 300 * chunks;
      for (RowEdit edit : edits) {
        weight +=
            120 + edit.row.key().size() + (edit.row.isDeleted() ? 0 : edit.row.value().length);
      }
      return weight;
    }
  }

  /** Takes up an earlier process's changes, as far as they follow each other. */
  private final class Replay implements SegmentLog.Replay {
    private final String source;
    private final long nowNanos;

    /** The change that must come next, or 0 if any that follows no gap may. */
    private long next = range.firstFound;

    /** Where the first record that cannot be used lies, or 0. */
    private long brokenAt;

    Replay(Path directory, long nowNanos) {
      this.source = directory.toString();
      this.nowNanos = nowNanos;
    }

    @Override
    public void accept(byte[] message, long position) {
      if (brokenAt != 0) {
        return;
      }
      Change change;
      try {
        change = Malformed.read(message, Change.parser(), Backlog::check, source);
      } catch (PackException e) {
        // As if its checksum had failed: if it is needed, it leaves a gap.
        LOG.warn("Skipping a record of the master's log: {}", e.getMessage());
        return;
      }
      long number = change.getNumber();
      if (number < next) {
        return;
      }
      if (number > newest + 1 || (next != 0 && number > next)) {
        brokenAt = position;
        return;
      }
      next = number + 1;
      if (number > newest) {
        List<RowEdit> edits =
            change.getRowsList().stream().map(RowEdit::decode).collect(Collectors.toList());
        enqueue(change, edits, false, nowNanos, position);
      } else {
        inherit(change, position);
      }
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);
  private static final long SEGMENT_BYTES = 8 << 20;
  private static final int SPARE_SEGMENTS = 8;
  private static final long MAX_BYTES = Math.min(512 << 20, Runtime.getRuntime().maxMemory() / 4);

  final BacklogRows overlay = new BacklogRows();
  final AwaitedChunks awaited = new AwaitedChunks();

  private final SegmentLog log;
  private final LogRange range;
  private final boolean intact;
  private final Deque<Pending> unblocked = new ArrayDeque<>();
  private final Deque<Pending> blocked = new ArrayDeque<>();
  volatile long journaled;
  long cut;
  long lastIdAtCut;
  volatile long lastIdJournaled;
  private long cutNotBefore;
  private long newestUnblockedChunk;
  volatile long newest;

  /** The last change of the newest entry, which may be on its way into the journaled table. */
  volatile long journaling;

  /** The newest id that history knows. */
  long lastId;

  /** A blob that is not yet stored, and that each entry must carry since the cut may be past it. */
  @Nullable WholeBlob carried;

  boolean carriedIsStored;

  /** During a recovery, which enters the journal whole or not at all. */
  boolean cutIsHeld;

  /** The directories that changes have made which no client could replay. */
  final NavigableSet<Long> unkeptDirectories = new TreeSet<>();

  private long weight;
  private boolean awaitsFooters;

  /**
   * Opens the log, and takes up the changes that follow the journal's {@code head}. Of a damaged
   * log it keeps those before the damage: see {@link #isIntact}.
   */
  public Backlog(Disk disk, Path directory, JournalEntry head, long nowNanos) throws IOException {
    log = new SegmentLog(disk, directory, SEGMENT_BYTES, SPARE_SEGMENTS, 0);
    journaled = head.getLastChange();
    cut = journaled;
    newest = journaled;
    lastId = head.getLastId();
    lastIdAtCut = lastId;
    lastIdJournaled = lastId;
    range = new LogRange(disk, directory);
    Replay replay = new Replay(directory, nowNanos);
    log.replay(0, replay);
    intact = !hasLostItsEnd() && (replay.brokenAt == 0 || range.firstFound > 0);
    if (replay.brokenAt != 0) {
      // Their numbers will be given out again.
      log.dropFrom(replay.brokenAt);
    }
    if (replay.next <= journaled) {
      // No change needs them, and the log does not go on from theirs.
      awaited.forgetUnneeded();
    }
    if (intact) {
      range.write(oldestNeeded(), newest);
    } else {
      LOG.error(
          "The master's log in {} is damaged, and the changes after number {} are lost. Their files"
              + " come back under /lost+found. Check the disk.",
          directory,
          newest);
    }
  }

  /**
   * False if the log lacks changes that were acknowledged. The caller must record that before it
   * adds a change, which makes the log look intact again.
   */
  public boolean isIntact() {
    return intact;
  }

  public boolean foundItsRange() {
    return range.firstFound > 0;
  }

  @SafetyRule("damage: a log's lost end is loud")
  private boolean hasLostItsEnd() {
    return newest < range.lastFound;
  }

  private static void check(Change change) throws Malformed {
    for (ChangedRow row : change.getRowsList()) {
      RowRules.check(row.getKey(), row.hasValue() ? row.getValue() : null);
    }
  }

  /** A change that follows the journal may copy a buffered extent from one that is in it. */
  private void inherit(Change change, long position) {
    for (Awaited chunk : awaited.add(change, position)) {
      chunk.inherited = true;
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

  void carry(PushedBlob blob, WholeBlob whole) {
    if (carried == null) {
      carried = whole;
      blob.getFooter().getChunksList().forEach(chunk -> awaited.promise(chunk, blob.getId()));
      advanceCut();
    }
  }

  void endAdoption(String blob) {
    if (isCarrying(blob)) {
      carried = null;
      carriedIsStored = false;
    }
    // Its chunks have landed even if its row could not be logged, and no change may follow.
    advanceCut();
  }

  boolean isCarrying(String blob) {
    return carried != null && carried.getKey().equals(blob);
  }

  void releaseCut() {
    cutIsHeld = false;
    cutNotBefore = Math.max(cutNotBefore, newest);
    advanceCut();
  }

  /** Logs and applies a change. If this throws, nothing has changed. */
  Pending add(Change.Builder draft, Collection<RowEdit> edits, boolean kept, long nowNanos)
      throws IOException {
    edits.forEach(edit -> draft.addRows(edit.encode()));
    Change change = draft.setNumber(newest + 1).build();
    Pending pending = enqueue(change, edits, kept, nowNanos, log.append(change, ByteString.EMPTY));
    range.write(oldestNeeded(), newest);
    return pending;
  }

  private long oldestNeeded() {
    Awaited chunk = awaited.oldest();
    return Math.min(journaled + 1, chunk == null ? Long.MAX_VALUE : chunk.changeNumber);
  }

  private Pending enqueue(
      Change change, Collection<RowEdit> edits, boolean kept, long nowNanos, long position) {
    Pending pending = new Pending(change, edits, awaited.add(change, position), nowNanos, position);
    for (AwaitedChunk lost : change.getLostList()) {
      awaited.lose(lost, pending.number);
    }
    edits.forEach(edit -> overlay.put(edit, pending.number, kept));
    blocked.add(pending);
    newest = pending.number;
    lastId = pending.lastId;
    weight += pending.weight;
    advanceCut();
    return pending;
  }

  /** Moves the cut up to the first change whose bytes are not in the bucket. */
  private void advanceCut() {
    while (!awaitsFooters && !cutIsHeld && !blocked.isEmpty() && !awaitsBytes(blocked.element())) {
      Pending next = blocked.remove();
      for (Awaited chunk : next.awaited) {
        holdCutUntil(chunk.lostBy);
        newestUnblockedChunk = next.number;
      }
      unblocked.add(next);
      if (next.number >= cutNotBefore) {
        cut = next.number;
        lastIdAtCut = next.lastId;
      }
    }
  }

  @SafetyRule("journal order")
  private static boolean awaitsBytes(Pending change) {
    return !change.awaited.isEmpty() && change.awaited.stream().anyMatch(Awaited::isOutstanding);
  }

  /** A lost file enters the journal only together with the change that says it is lost. */
  @SafetyRule("a loss is journaled with its file")
  private void holdCutUntil(long lostBy) {
    cutNotBefore = Math.max(cutNotBefore, lostBy);
  }

  /**
   * Whether a read as of a change has seen nothing later, nor missed a row that went to the
   * journal.
   *
   * @param journaledBefore where the journal ended when the read began
   */
  boolean stillShows(long asOf, long journaledBefore) {
    return journaling <= asOf && journaled == journaledBefore;
  }

  /** The rows of one kind that the journal lacks. */
  List<Row> rowsOf(char kind) throws IOException {
    Key all = Key.of(kind);
    return overlay.scan(all, all, journaled, newest).take(all, Integer.MAX_VALUE);
  }

  /** Whether the key is of a child of a directory that the journal has not seen. */
  boolean isInNewDirectory(Key key) {
    return newest > journaled && key.kind() == Rows.ENTRY && key.number(0) > lastIdJournaled;
  }

  /** Forgets the changes up to {@code number}, which the journaled table now has. */
  void journaled(long number) throws IOException {
    List<Pending> done = new ArrayList<>();
    while (!unblocked.isEmpty() && unblocked.element().number <= number) {
      done.add(unblocked.remove());
    }
    if (!done.isEmpty()) {
      // In one step, since each makes the reads under way begin again.
      lastIdJournaled = Iterables.getLast(done).lastId; // First: a directory is no longer new.
      journaled = number;
    }
    for (Pending change : done) {
      change.landed.forEach(awaited::forget);
      weight -= change.weight;
    }
    unkeptDirectories.headSet(lastIdJournaled, true).clear();
    log.leaveDeletedSegment();
    range.leaveIfDeleted();
    if (range.write(oldestNeeded(), newest)) {
      Pending oldest = oldest();
      Awaited chunk = awaited.oldest();
      long needed = oldest == null ? log.end() : oldest.logPosition;
      log.release(Math.min(needed, chunk == null ? Long.MAX_VALUE : chunk.logPosition));
    }
  }

  boolean isEmpty() {
    return journaled == newest;
  }

  boolean hasRoom() {
    return weight < MAX_BYTES;
  }

  /** From here on it is drained early, so that writers need not wait for room. */
  boolean isHeavy() {
    return weight > MAX_BYTES / 4 * 3;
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
    try (log;
        range) {
      if (journaled == newest && (!intact || range.write(newest + 1, newest))) {
        log.clear();
      }
    }
  }
}
