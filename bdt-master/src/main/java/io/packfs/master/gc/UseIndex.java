package io.packfs.master.gc;

import io.packfs.blob.BlobId;
import io.packfs.blob.Extent;
import io.packfs.config.Hint;
import io.packfs.error.PackException;
import io.packfs.format.BlobUses;
import io.packfs.format.UseIndexRow;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.CheckpointView;
import io.packfs.master.journal.Differences;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.journal.Twins;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.ExtentUses;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.protocol.SnapshotPaths;
import io.packfs.state.ExtentUse;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a row for each blob that says how much of it is used, and where its files are. It follows
 * the differences between checkpoints, in steps that each take effect once, so any later host goes
 * on where one stopped.
 */
final class UseIndex {
  private static final Logger LOG = LoggerFactory.getLogger(UseIndex.class);
  private static final Key KEY = Key.of(Rows.USE_INDEX);
  private static final int ENTRIES_PER_STEP = 10_000;
  private static final int BLOBS_PER_STEP = 500;

  /** What one step changes for one blob. */
  private static final class Delta {
    final KeySpans places = new KeySpans();
    final Set<Optional<Hint>> hints = new LinkedHashSet<>();
    long count;
    long bytes;
    long modifiedMillis;

    /** Bytes that are counted twice could hide as many dead ones. */
    boolean addsShares;

    /** The first and last of its entries in the latest directory. */
    @Nullable Key first;

    Key last = Rows.FIRST;

    void remove(Extent extent) {
      count--;
      bytes -= extent.getStored().getLength();
    }

    void add(Key entry, ExtentUse use) {
      count++;
      bytes += use.getExtent().getStored().getLength();
      modifiedMillis = Math.max(modifiedMillis, use.getFile().getAttributes().getModifiedMillis());
      addsShares |= SnapshotPaths.isInside(use.getFile().getPath());
      hints.add(Optional.of(use.getFile().getHint()).filter(hint -> use.getFile().hasHint()));
      if (first == null || first.number(0) != entry.number(0)) {
        endSpan();
        first = entry;
      }
      last = entry;
    }

    void endSpan() {
      if (first != null) {
        places.add(first, last);
      }
    }

    BlobUses appliedTo(BlobUses old) {
      endSpan();
      places.addBounds(old.getBoundsList());
      BlobUses.Builder uses = old.toBuilder().clearBounds().addAllBounds(places.bounds());
      if (old.getBoundsCount() == 0 && !hints.isEmpty()) {
        hints.iterator().next().ifPresent(uses::setHint);
      }
      Optional<Hint> known = Optional.of(uses.getHint()).filter(hint -> uses.hasHint());
      return uses.setCount(old.getCount() + count)
          .setBytes(old.getBytes() + bytes)
          .setModifiedMillis(Math.max(old.getModifiedMillis(), modifiedMillis))
          .setChanged(true)
          .setMustBeRead(
              old.getMustBeRead() || addsShares || !hints.stream().allMatch(known::equals))
          .build();
    }
  }

  private final Job job;
  private final Map<BlobId, Delta> deltas = new LinkedHashMap<>();
  private long addedFiles;

  /** The table that the rows describe, if this job has read it. */
  private @Nullable CheckpointView indexed;

  UseIndex(Job job) {
    this.job = job;
  }

  static UseIndexRow stateIn(Transaction txn) throws IOException {
    return Objects.requireNonNullElse(
        txn.get(KEY, UseIndexRow.parser()), UseIndexRow.getDefaultInstance());
  }

  UseIndexRow state() throws IOException {
    return job.ledger.get(Needs.NOTHING, UseIndex::stateIn);
  }

  /** Makes a checkpoint, and returns it once the rows describe it. */
  CheckpointView update() throws IOException {
    try {
      String unfinished = state().getNextCheckpoint();
      if (!unfinished.isEmpty() && !state().getVoid()) {
        advanceTo(viewOf(unfinished));
      }
      return advanceTo(new CheckpointView(job.checkpoints.newCheckpoint(), job.volume));
    } catch (PackException e) {
      job.ledger.lease.checkNotDeposed(e);
      if (!Twins.isDamage(e) || state().equals(UseIndexRow.getDefaultInstance())) {
        throw e;
      }
      LOG.warn("This collection reads the whole table: {}", e.getMessage());
      discard();
      return advanceTo(new CheckpointView(job.checkpoints.newCheckpoint(), job.volume));
    }
  }

  void discard() throws IOException {
    job.ledger.run(Needs.ROOM, txn -> txn.put(KEY, UseIndexRow.newBuilder().setVoid(true).build()));
  }

  private CheckpointView viewOf(String checkpoint) throws IOException {
    return indexed != null && indexed.checkpoint.key().equals(checkpoint)
        ? indexed
        : new CheckpointView(Checkpoint.read(job.store, checkpoint), job.volume);
  }

  private CheckpointView advanceTo(CheckpointView newer) throws IOException {
    if (state().getVoid()) {
      job.ledger
          .runner(Needs.NOTHING)
          .forEachRow(Rows.USES, row -> job.edit(txn -> txn.delete(row.key())));
      job.edit(txn -> txn.delete(KEY));
      job.commit();
    }
    CheckpointView older = viewOf(state().getCheckpoint());
    countChangedEntries(older, newer);
    endStep(UseIndexRow.newBuilder().setCheckpoint(newer.checkpoint.key()));
    indexed = newer;
    // Last, since it cannot be resumed. If it is cut off, some blobs only keep their class.
    if (!older.checkpoint.key().isEmpty()) {
      markChangedHints(older, newer);
    }
    return newer;
  }

  private void countChangedEntries(CheckpointView older, CheckpointView newer) throws IOException {
    UseIndexRow.Builder state = state().toBuilder().setNextCheckpoint(newer.checkpoint.key());
    Key from = state.getNextKey().isEmpty() ? Key.of(Rows.ENTRY) : Key.of(state.getNextKey());
    ExtentUses before = new ExtentUses(older);
    ExtentUses after = new ExtentUses(newer);
    NavigableSet<Key> due = new TreeSet<>(before.unsettledEntries());
    due.addAll(after.unsettledEntries());
    due.headSet(from).clear();
    Differences differences = new Differences(older, newer, from);
    deltas.clear();
    addedFiles = 0;
    int entries = 0;
    for (Key changed = differences.next(); changed != null || !due.isEmpty(); ) {
      Key key = changed == null || due.floor(changed) != null ? due.first() : changed;
      due.remove(key);
      changed = key.equals(changed) ? differences.next() : changed;
      job.spendRow();
      Optional<Row> old = older.row(key);
      if (old.isPresent() && before.forEachExtent(old.get(), gone -> deltaOf(gone).remove(gone))) {
        addedFiles--;
      }
      Optional<Row> now = newer.row(key);
      if (now.isPresent()
          && after.forEachUse(now.get(), use -> deltaOf(use.getExtent()).add(key, use))) {
        addedFiles++;
      }
      if (++entries % job.env.threshold(ENTRIES_PER_STEP) == 0 || deltas.size() >= BLOBS_PER_STEP) {
        endStep(state.setNextKey(key.next().toByteString()));
      }
    }
  }

  private Delta deltaOf(Extent extent) {
    return deltas.computeIfAbsent(extent.getStored().getBlob(), blob -> new Delta());
  }

  /** A directory gets another hint by its own attribute, or by a move. */
  private void markChangedHints(CheckpointView older, CheckpointView newer) throws IOException {
    ExtentUses before = new ExtentUses(older);
    ExtentUses after = new ExtentUses(newer);
    Set<BlobId> blobs = new LinkedHashSet<>();
    for (char kind : List.of(Rows.DIRECTORY, Rows.EXTENDED_ATTRIBUTES)) {
      Differences differences = new Differences(older, newer, Key.of(kind));
      for (Key key = differences.next(); key != null; key = differences.next()) {
        job.spendRow();
        after.forEachWithNewHint(
            key.number(0),
            before,
            extent -> {
              job.spendRow();
              blobs.add(extent.getStored().getBlob());
            });
      }
    }
    for (BlobId blob : blobs) {
      job.edit(
          txn -> {
            BlobRows rows = new BlobRows(txn);
            rows.putUses(blob, rows.usesOf(blob).toBuilder().setMustBeRead(true).build());
          });
    }
    job.commit();
  }

  /** The counts and the place to go on from are one change. */
  private void endStep(UseIndexRow.Builder state) throws IOException {
    job.ledger.run(
        Needs.ROOM,
        txn -> {
          BlobRows rows = new BlobRows(txn);
          for (Map.Entry<BlobId, Delta> each : deltas.entrySet()) {
            rows.putUses(each.getKey(), each.getValue().appliedTo(rows.usesOf(each.getKey())));
          }
          txn.put(KEY, state.setFiles(stateIn(txn).getFiles() + addedFiles).build());
        });
    deltas.clear();
    addedFiles = 0;
  }
}
