package io.packfs.master.gc;

import com.google.common.collect.Range;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Extent;
import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.config.Keys;
import io.packfs.error.Failures;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobUses;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.CheckpointView;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.ExtentUses;
import io.packfs.master.namespace.Rows;
import io.packfs.state.ExtentUse;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import io.packfs.table.ScratchTable;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The uses of stored bytes in one checkpoint. It reads every use of each blob that the collection
 * may act on, and sorts them in a scratch table on disk. The others it only estimates.
 */
final class Census implements Closeable {
  private static final char USE = 'u';

  /** Of a file beneath a deleted directory. Only the index counts it. */
  private static final char DELETED = 'g';

  /** Bounds a piece's memory. One with more uses counts as several. */
  private static final int MOST_USES = 10_000;

  /** Bounds the memory for chosen blobs. With more, it reads the whole table. */
  private static final int MOST_CHOSEN = 50_000;

  final Checkpoint checkpoint;
  final BlobRows blobs;
  final ScratchTable scratch;
  boolean leftSomeOut;
  private final Job job;
  private final Set<BlobId> chosen = new HashSet<>();
  private boolean isWhole;
  private long chosenUses;
  private long sortedUses;

  private Census(Job job, CheckpointView table) throws IOException {
    this.job = job;
    this.checkpoint = table.checkpoint;
    this.blobs = new BlobRows(table);
    this.scratch = new ScratchTable(job.env.disk(), job.scratchDirectory);
  }

  /** The index must describe this table. Throws unless the uses that it finds agree with that. */
  static Census take(Job job, CheckpointView table) throws IOException {
    Census census = new Census(job, table);
    try {
      for (Range<Key> span : census.choose()) {
        census.read(table, span);
      }
      return census;
    } catch (IOException | RuntimeException | Error e) {
      try (census) {
        throw e;
      }
    }
  }

  /** Returns the keys among which the chosen blobs' files are. */
  private Set<Range<Key>> choose() throws IOException {
    Hold hold = new Hold(job);
    CompactionPolicy.Round round = Compaction.roundOf(job, blobs, hold);
    KeySpans places = new KeySpans();
    isWhole = job.options.getFull() || job.options.getDedup() || hold.unsurveyedMark() != 0;
    blobs.forEach(
        (id, row) -> {
          BlobUses uses = indexed(id);
          if (!isWhole && mayNeedWork(id, row, uses, round, hold)) {
            if (uses.getCount() > 0 && chosenUses >= job.usesPerCensus) {
              leftSomeOut = true;
              return;
            }
            chosenUses += uses.getCount();
            chosen.add(id);
            places.addBounds(uses.getBoundsList());
            isWhole = chosen.size() > MOST_CHOSEN;
          }
        });
    return isWhole
        ? Set.of(Range.closed(Key.of(Rows.ENTRY), Key.of((char) (Rows.ENTRY + 1))))
        : places.spans.asRanges();
  }

  private boolean mayNeedWork(
      BlobId id, BlobRow row, BlobUses uses, CompactionPolicy.Round round, Hold hold)
      throws IOException {
    if (row.getDead()) {
      return uses.getCount() > 0;
    }
    long live = uses.getBytes() - uses.getSharedBytes();
    if (live <= 0 || uses.getCount() == 0 || live > id.getFooterOffset() || uses.getMustBeRead()) {
      return true;
    }
    BlobUse estimate = estimate(id, row, uses);
    boolean mustSeeEveryHole =
        job.options.getCompactAll() || job.settings.find(Keys.GC_ERASE_WITHIN).isPresent();
    return (mustSeeEveryHole && (uses.getChanged() || estimate.hasHoles()))
        || (!(estimate.hasHoles() && hold.hasMarked(row))
            && round.takes(estimate, job.policy.price(estimate)));
  }

  private void read(CheckpointView table, Range<Key> span) throws IOException {
    ExtentUses uses = new ExtentUses(table);
    Cursor rows = table.rowsFrom(span.lowerEndpoint());
    for (Row row = rows.next(); row != null && span.contains(row.key()); row = rows.next()) {
      job.spendRow();
      uses.forEachUse(
          row,
          use -> {
            if (hasRead(use.getExtent().getStored().getBlob())) {
              sort(use.hasFile() ? USE : DELETED, placeOf(use.getExtent()), use);
            }
          });
    }
  }

  /** Whether it has every use of the blob. */
  boolean hasRead(BlobId blob) {
    return isWhole || chosen.contains(blob);
  }

  BlobUses indexed(BlobId blob) throws IOException {
    return job.ledger.get(Needs.NOTHING, txn -> new BlobRows(txn).usesOf(blob));
  }

  /** Adds a use to the scratch table. Those with equal numbers keep their order. */
  void sort(char kind, long[] numbers, ExtentUse use) throws IOException {
    long[] unique = Arrays.copyOf(numbers, numbers.length + 1);
    unique[numbers.length] = sortedUses++;
    scratch.put(Key.of(kind, unique), use.toByteArray());
  }

  /** Null at the end. */
  static @Nullable ExtentUse next(Cursor sorted) throws IOException {
    Row row = sorted.next();
    return row == null ? null : ExtentUse.parseFrom(row.value());
  }

  /** Sorts the oldest blobs first, and equal extents together. */
  static long[] placeOf(Extent extent) {
    BlobRange range = extent.getStored();
    BlobId blob = range.getBlob();
    return new long[] {
      blob.getTimestampMillis(),
      blob.getWorker(),
      blob.getFooterOffset(),
      range.getOffset(),
      extent.getLength()
    };
  }

  BlobUse useOf(BlobId id, BlobRow row) throws IOException {
    job.spendRow();
    BlobUses indexed = indexed(id);
    if (!hasRead(id)) {
      return estimate(id, row, indexed);
    }
    long now = job.env.wallMillis();
    double horizonDays = job.policy.horizonDays();
    BlobUse use = emptyUse(id, row);
    forEachPiece(
        id,
        piece -> {
          Optional<Hint> hint = piece.hint();
          long end = piece.start() + piece.extent.getStored().getLength();
          use.add(piece.start(), end, hint, hint.isPresent() ? piece.daysLeft(now) : horizonDays);
          use.count += piece.uses.size();
          use.holdsCutBytes |= piece.extent.getLastFrameCut();
          use.isPinned |= piece.isParked();
          use.unhashedBytes += Deduplication.isNew(piece) ? piece.extent.getLength() : 0;
        });
    forEachPiece(keyOf(DELETED, id), ExtentUse::getExtent, piece -> use.count += piece.uses.size());
    if (use.count != indexed.getCount()) {
      job.index.discard();
      throw Kind.DAMAGED.failure(
          "%s has %s uses, and the index says %s. The next collection reads the whole table.",
          BlobNames.key(id), use.count, indexed.getCount());
    }
    return job.histories.applyTo(use, indexed);
  }

  private BlobUse estimate(BlobId id, BlobRow row, BlobUses uses) throws IOException {
    BlobUse use = emptyUse(id, row);
    if (uses.getCount() > 0) {
      Optional<Hint> hint = Optional.of(uses.getHint()).filter(it -> uses.hasHint());
      double age = Hints.days(job.env.wallMillis() - uses.getModifiedMillis());
      use.assume(
          Math.max(1, uses.getBytes() - uses.getSharedBytes()),
          uses.getBytes() / uses.getCount(),
          hint,
          hint.map(it -> CompactionPolicy.daysLeft(it, age)).orElse(job.policy.horizonDays()));
    }
    return job.histories.applyTo(use, uses);
  }

  private BlobUse emptyUse(BlobId id, BlobRow row) {
    double age = Hints.days(job.env.wallMillis() - id.getTimestampMillis());
    return new BlobUse(row, id.getFooterOffset(), age);
  }

  private static Key keyOf(char kind, BlobId blob) {
    return Key.of(kind, blob.getTimestampMillis(), blob.getWorker(), blob.getFooterOffset());
  }

  /** In the blob's order. */
  void forEachPiece(BlobId blob, Failures.Action<Piece> visitor) throws IOException {
    forEachPiece(keyOf(USE, blob), ExtentUse::getExtent, visitor);
  }

  void forEachPiece(Failures.Action<Piece> visitor) throws IOException {
    forEachPiece(Key.of(USE), ExtentUse::getExtent, visitor);
  }

  /** Gathers neighbouring uses in the scratch table that have the same extent. */
  void forEachPiece(
      Key prefix, Function<ExtentUse, Extent> extentOf, Failures.Action<Piece> visitor)
      throws IOException {
    Cursor uses = scratch.scan(prefix);
    ExtentUse use = next(uses);
    while (use != null) {
      Piece piece = new Piece(extentOf.apply(use));
      while (use != null
          && piece.is(extentOf.apply(use))
          && piece.uses.size() < job.env.threshold(MOST_USES)) {
        piece.uses.add(use);
        use = next(uses);
      }
      visitor.apply(piece);
    }
  }

  @Override
  public void close() throws IOException {
    scratch.close();
  }
}
