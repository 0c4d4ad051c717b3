package io.packfs.master.gc;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.config.Keys;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobUses;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.protocol.CollectReport;
import java.io.IOException;
import java.util.Optional;

/** Notes in the rows of a census's blobs which are dead, have holes or are held. */
final class Sweep {
  /** What it found, as far as the report tells of the volume. */
  final CollectReport.Builder found = CollectReport.newBuilder();

  /** Of all dead blobs that no loss holds, those of earlier collections too. */
  long deadBytes;

  long newlyDead;
  double tieringDollarsDaily;
  final StoredAges ages;
  boolean holesRemain;
  boolean dependsOnDate;

  private final Job job;
  private final Census census;
  private final Hold hold;

  Sweep(Job job, Census census, Hold hold) {
    this.job = job;
    this.census = census;
    this.hold = hold;
    this.ages = new StoredAges(job);
  }

  void run() throws IOException {
    found.setFiles(job.index.state().getFiles());
    census.blobs.forEach(this::sweep);
    long mark = hold.unsurveyedMark();
    if (mark != 0 && mark <= census.checkpoint.manifest.getLastId() && !job.options.getDryRun()) {
      job.edit(txn -> new CollectionSchedule(txn).noteSurveyedLoss(mark));
    }
    job.commit();
  }

  private void sweep(BlobId id, BlobRow row) throws IOException {
    BlobUse use = census.useOf(id, row);
    if (row.getDead() && !use.isDead()) {
      throw Kind.DAMAGED.failure(
          "A file uses the dead blob %s. Rebuild the volume with packfs salvage.",
          BlobNames.key(id));
    }
    count(row, use);
    BlobUses indexed = census.indexed(id);
    ages.note(use, indexed);
    tieringDollarsDaily += job.policy.dailyDifference(row.getSize(), row.getStorageClass());
    if (!census.hasRead(id)) {
      holesRemain |= indexed.getChanged();
    } else if (!job.options.getDryRun()) {
      correctEstimates(id, use, indexed);
    }
    BlobRow.Builder next = (use.hasHoles() ? hold.marked(row, use.liveBytes) : row).toBuilder();
    if (use.hasHoles() && hold.keeps(row, use.liveBytes)) {
      found.setHeldBlobs(found.getHeldBlobs() + 1);
      dependsOnDate = true;
    } else if (use.isDead() && (use.count == 0 || row.getDead())) {
      countDead(row);
      next.setDead(true);
    } else if (use.hasHoles()) {
      holesRemain = true;
      if (row.getHoledMillis() == 0 && job.settings.find(Keys.GC_ERASE_WITHIN).isPresent()) {
        next.setHoledMillis(job.env.wallMillis());
      }
    }
    if (!next.build().equals(row) && !job.options.getDryRun()) {
      job.edit(txn -> new BlobRows(txn).put(id, next.build()));
    }
  }

  private void correctEstimates(BlobId id, BlobUse use, BlobUses old) throws IOException {
    BlobUses.Builder uses = old.toBuilder().clearMustBeRead().clearHint();
    // Bytes that a cut left in a frame are a hole that no estimate shows.
    uses.setChanged(use.holdsCutBytes).setSharedBytes(old.getBytes() - use.liveBytes);
    use.commonestHint().ifPresent(uses::setHint);
    if (!uses.build().equals(old)) {
      job.edit(txn -> new BlobRows(txn).putUses(id, uses.build()));
    }
  }

  private void count(BlobRow row, BlobUse use) {
    found.setBlobs(found.getBlobs() + 1).setBlobBytes(found.getBlobBytes() + row.getSize());
    found.setLiveBytes(found.getLiveBytes() + use.liveBytes);
    if (job.options.getDryRun() && job.options.getDedup()) {
      found.setHashedBytes(found.getHashedBytes() + use.unhashedBytes);
    }
    dependsOnDate |=
        use.demands.keySet().stream().anyMatch(Optional::isPresent)
            || (!use.isDead() && job.policy.price(use).waits());
  }

  private void countDead(BlobRow row) {
    deadBytes += row.getSize();
    if (row.getDead()) {
      found.setWaitingBytes(found.getWaitingBytes() + row.getSize());
    } else {
      newlyDead++;
      job.countDeath(row);
      double saved = job.policy.monthlyCost(row.getSize(), row.getStorageClass());
      found.setDollarsSavedMonthly(found.getDollarsSavedMonthly() + saved);
    }
  }
}
