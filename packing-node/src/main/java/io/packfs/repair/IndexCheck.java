package io.packfs.repair;

import com.google.common.hash.Hashing;
import io.packfs.blob.BlobId;
import io.packfs.error.PackException;
import io.packfs.format.BlobUses;
import io.packfs.format.UseIndexRow;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.CheckpointView;
import io.packfs.master.journal.Twins;
import io.packfs.master.namespace.ExtentUses;
import io.packfs.master.namespace.Rows;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;

/**
 * Compares the collector's counts of each blob's uses with a census of the whole checkpoint that
 * they describe. A count that is too high would keep a dead blob for ever. For one use.
 */
final class IndexCheck {
  private final RepairJob job;

  /** Each use adds its blob's hash, and each count takes that away, so it needs no memory. */
  private long balance;

  IndexCheck(RepairJob job) {
    this.job = job;
  }

  /** False too if there is nothing to compare: the index is on its way, or its checkpoint gone. */
  boolean findsAFault(StoredTable table) throws IOException {
    UseIndexRow index = table.get(Key.of(Rows.USE_INDEX), UseIndexRow.parser());
    if (index == null || index.getCheckpoint().isEmpty() || !index.getNextCheckpoint().isEmpty()) {
      return false;
    }
    try {
      addUses(
          new CheckpointView(
              Checkpoint.read(job.store, index.getCheckpoint()), job.store, job.env));
    } catch (PackException e) {
      // A collection has overtaken the check, or else the check of the twins reports it.
      if (Twins.isDamage(e)) {
        return false;
      }
      throw e;
    }
    Cursor counts = table.scratch.scan(Key.of(Rows.USES));
    for (Row row = counts.next(); row != null; row = counts.next()) {
      BlobUses uses = StoredTable.parse(row, BlobUses.parser());
      balance -= uses == null ? 0 : uses.getCount() * hash(Rows.blobOf(row.key()));
    }
    return balance != 0;
  }

  private void addUses(CheckpointView checkpoint) throws IOException {
    ExtentUses uses = new ExtentUses(checkpoint);
    Cursor entries = checkpoint.rowsFrom(Key.of(Rows.ENTRY));
    for (Row row = entries.next();
        row != null && row.key().kind() == Rows.ENTRY;
        row = entries.next()) {
      uses.forEachExtent(row, extent -> balance += hash(extent.getStored().getBlob()));
    }
  }

  private static long hash(BlobId blob) {
    return Hashing.murmur3_128().hashBytes(blob.toByteArray()).asLong();
  }
}
