package io.packfs.master.gc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Blocks;
import io.packfs.blob.Hint;
import io.packfs.blob.StorageClass;
import io.packfs.config.Hints;
import io.packfs.config.Keys;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.master.namespace.BlobRows;
import io.packfs.protocol.CollectReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Goes through a census's blobs: declares the unused ones dead, and rewrites those that it pays to.
 */
final class Sweep {
  /** Of all dead blobs, those of earlier collections too. */
  long deadBytes;

  boolean awaitsErasure;
  boolean dependsOnDate;

  private final Job job;
  private final CollectReport.Builder report;
  private final Census census;
  private final long heldThroughId;
  private final boolean mayRewrite;
  private final CompactionPolicy policy;
  private final PieceReader reader;
  private final Copier copier;
  private final CompactionPolicy.Round round;

  Sweep(Job job, Census census, long heldThroughId, boolean mayRewrite) {
    this.job = job;
    this.report = job.report;
    this.census = census;
    this.heldThroughId = heldThroughId;
    this.mayRewrite = mayRewrite;
    this.policy = new CompactionPolicy(job.settings);
    this.reader = new PieceReader(job);
    this.copier = new Copier(job, census);
    this.round =
        policy.round(
            job.options.getCompactAll(), job.env.threshold(CompactionPolicy.FEWEST_TO_MERGE));
  }

  void run() throws IOException {
    if (mayRewrite) {
      report.setFiles(census.files);
      census.forEachBlob(this::count);
    }
    try (reader) {
      census.forEachBlob(this::sweep);
      reader.finish();
    }
    copier.finish();
  }

  private void count(BlobId id, BlobRow row) {
    report.setBlobs(report.getBlobs() + 1).setBlobBytes(report.getBlobBytes() + row.getSize());
    if (!row.getDead() && !isHeld(row)) {
      round.count(row);
    }
  }

  private void sweep(BlobId id, BlobRow row) throws IOException {
    job.spend(Pace.ROW_BYTES);
    BlobUse use = useOf(id, row);
    if (mayRewrite) {
      report.setLiveBytes(report.getLiveBytes() + use.liveBytes);
    }
    if (row.getDead() && !use.isDead()) {
      throw new PackException(
          Kind.DAMAGED,
          "A file uses the dead blob "
              + BlobNames.key(id)
              + ". Rebuild the volume with packfs salvage.");
    }
    dependsOnDate |= isHeld(row) || use.demands.keySet().stream().anyMatch(Optional::isPresent);
    if (isHeld(row)) {
      report.setHeldBlobs(report.getHeldBlobs() + (mayRewrite && use.hasHoles() ? 1 : 0));
    } else if (use.isDead()) {
      bury(id, row);
    } else {
      considerRewriting(id, row, use);
    }
  }

  private BlobUse useOf(BlobId id, BlobRow row) throws IOException {
    long now = job.env.wallMillis();
    double ageDays = Hints.days(now - id.getTimestampMillis());
    BlobUse use = new BlobUse(row, id.getFooterOffset(), ageDays);
    census.forEachPiece(
        id,
        piece -> {
          Optional<Hint> hint = piece.hint();
          double days = hint.isPresent() ? piece.daysLeft(now) : policy.horizonDays();
          use.add(piece.start(), piece.end(), hint, days);
          use.holdsCutBytes |= Blocks.holdsCutBytes(piece.extent);
          if (job.options.getDryRun() && job.options.getDedup() && Fingerprinter.isNew(piece)) {
            report.setHashedBytes(report.getHashedBytes() + piece.extent.getLength());
          }
        });
    return use;
  }

  private void bury(BlobId id, BlobRow row) throws IOException {
    deadBytes += row.getSize();
    if (row.getDead()) {
      // A real run learns what still waits when it has deleted.
      report.setWaitingBytes(
          report.getWaitingBytes() + (job.options.getDryRun() ? row.getSize() : 0));
      return;
    }
    countDeath(row);
    if (mayRewrite) {
      double saved = policy.monthlyCost(row.getSize(), row.getStorageClass());
      report.setDollarsSavedMonthly(report.getDollarsSavedMonthly() + saved);
    }
    put(id, row.toBuilder().setDead(true));
  }

  private void considerRewriting(BlobId id, BlobRow row, BlobUse use) throws IOException {
    boolean mustErase = mustErase(id, row, use);
    CompactionPolicy.Rewrite rewrite = policy.price(use);
    dependsOnDate |= rewrite.waits();
    if (!mayRewrite || !(mustErase || round.takes(use, rewrite))) {
      return;
    }
    countRewrite(row, use, rewrite);
    if (!job.options.getDryRun()) {
      census.forEachPiece(
          id,
          piece -> {
            StorageClass target = requireNonNull(rewrite.targets.get(piece.hint()));
            reader.read(piece, bytes -> copier.add(piece, List.of(copyOf(piece, bytes)), target));
          });
    }
  }

  private static Blocks.Encoded copyOf(Piece piece, ByteString bytes) throws IOException {
    return Blocks.encodeLike(piece.extent, bytes).withDigest(piece.extent.getDigest());
  }

  /** One collection notes the holes, and the last that can still meet the deadline rewrites. */
  private boolean mustErase(BlobId id, BlobRow row, BlobUse use) throws IOException {
    Optional<Duration> deadline = job.settings.find(Keys.GC_ERASE_WITHIN);
    if (deadline.isEmpty() || !use.hasHoles()) {
      return false;
    }
    awaitsErasure = true;
    long now = job.env.wallMillis();
    long holedMillis = row.getHoledMillis() == 0 ? now : row.getHoledMillis();
    if (row.getHoledMillis() == 0) {
      put(id, row.toBuilder().setHoledMillis(now));
    }
    Duration needed =
        job.settings.get(Keys.GC_INTERVAL).multipliedBy(3).plus(job.settings.get(Keys.GC_GRACE));
    return now - holedMillis >= deadline.get().minus(needed).toMillis();
  }

  private void countRewrite(BlobRow row, BlobUse use, CompactionPolicy.Rewrite rewrite) {
    report
        .setRewrittenBlobs(report.getRewrittenBlobs() + 1)
        .setReadBytes(report.getReadBytes() + use.readBytes)
        .setGets(report.getGets() + use.gets)
        .setWrittenBytes(report.getWrittenBytes() + rewrite.writtenBytes)
        .setPuts(report.getPuts() + rewrite.puts)
        .setDollars(report.getDollars() + rewrite.dollars)
        .setDollarsSavedMonthly(report.getDollarsSavedMonthly() + rewrite.dollarsSavedMonthly);
    if (job.options.getDryRun()) {
      countDeath(row);
    }
  }

  private void countDeath(BlobRow row) {
    report
        .setDeadBlobs(report.getDeadBlobs() + 1)
        .setDeadBytes(report.getDeadBytes() + row.getSize());
  }

  private void put(BlobId id, BlobRow.Builder row) throws IOException {
    if (!job.options.getDryRun()) {
      job.edit(txn -> new BlobRows(txn).put(id, row.build()));
    }
  }

  private boolean isHeld(BlobRow row) {
    return BlobRows.isHeld(row, heldThroughId);
  }
}
