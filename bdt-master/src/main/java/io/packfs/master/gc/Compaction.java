package io.packfs.master.gc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobId;
import io.packfs.blob.Blocks;
import io.packfs.blob.ExtentReader;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.format.BlobRow;
import io.packfs.master.namespace.BlobRows;
import io.packfs.protocol.CollectReport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Rewrites those of a census's blobs that the policy takes, or that must be erased. */
final class Compaction {
  /** Then the old blobs are freed before it goes on, so that the store never holds all twice. */
  private static final long SMALLEST_ROUND_BYTES = 16L << 30;

  long rewrittenBlobs;

  private final Job job;
  private final Census census;
  private final Hold hold;
  private final CompactionPolicy.Round round;
  private final ExtentReader reader;
  private final Copier copier;
  private long writtenBytes;

  Compaction(Job job, Census census, Hold hold) throws IOException {
    this.job = job;
    this.census = census;
    this.hold = hold;
    this.round = roundOf(job, census.blobs, hold);
    this.reader = job.newReader();
    this.copier = new Copier(job, census);
  }

  static CompactionPolicy.Round roundOf(Job job, BlobRows blobs, Hold hold) throws IOException {
    CompactionPolicy.Round round =
        job.policy.round(
            job.options.getCompactAll(), job.env.threshold(CompactionPolicy.FEWEST_TO_MERGE));
    job.report.clearStepBlobs();
    blobs.forEach(
        (id, row) -> {
          job.report.setStepBlobs(job.report.getStepBlobs() + 1);
          if (!row.getDead() && !hold.hasMarked(row)) {
            round.count(row, id.getFooterOffset());
          }
        });
    return round;
  }

  void run() throws IOException {
    try (reader) {
      census.blobs.forEach(
          (id, row) -> {
            consider(id, row);
            job.report.setStepBlobsDone(job.report.getStepBlobsDone() + 1);
          });
      reader.finish();
    }
    copier.finish();
  }

  /** Whether it stopped at the end of a round, and not for lack of work. */
  boolean isFull() {
    long roundBytes = Math.max(SMALLEST_ROUND_BYTES, job.report.getLiveBytes() / 10);
    return writtenBytes >= roundBytes && !job.options.getDryRun();
  }

  private void consider(BlobId id, BlobRow row) throws IOException {
    if (isFull() || !census.hasRead(id)) {
      return;
    }
    BlobUse use = census.useOf(id, row);
    if (use.isDead() || use.isPinned || (use.hasHoles() && hold.keeps(row, use.liveBytes))) {
      return;
    }
    CompactionPolicy.Rewrite rewrite = job.policy.price(use);
    if (!mustErase(row, use) && !round.takes(use, rewrite)) {
      return;
    }
    count(use, rewrite);
    if (job.options.getDryRun()) {
      job.countDeath(row);
      job.report.setPuts(job.report.getPuts() + rewrite.puts);
      return;
    }
    census.forEachPiece(
        id,
        piece -> {
          StorageClass target = requireNonNull(rewrite.targets.get(piece.hint()));
          job.read(
              reader, piece, bytes -> copier.add(piece, List.of(copyOf(piece, bytes)), target));
        });
  }

  private static Blocks.Encoded copyOf(Piece piece, ByteString bytes) throws IOException {
    return Blocks.encodeLike(piece.extent, bytes).withDigest(piece.extent.getDigest());
  }

  /** One collection notes the holes, and the last that can still meet the deadline rewrites. */
  @SafetyRule("gc.erase.within")
  private boolean mustErase(BlobRow row, BlobUse use) {
    Optional<Duration> deadline = job.settings.find(Keys.GC_ERASE_WITHIN);
    if (deadline.isEmpty() || !use.hasHoles()) {
      return false;
    }
    long holedForMillis =
        row.getHoledMillis() == 0 ? 0 : job.env.wallMillis() - row.getHoledMillis();
    Duration needed =
        Settings.leastTimeToErase(
            job.settings.get(Keys.GC_INTERVAL), job.settings.get(Keys.GC_GRACE));
    return holedForMillis >= deadline.get().minus(needed).toMillis();
  }

  private void count(BlobUse use, CompactionPolicy.Rewrite rewrite) {
    rewrittenBlobs++;
    writtenBytes += rewrite.writtenBytes;
    CollectReport.Builder report = job.report;
    report
        .setRewrittenBlobs(report.getRewrittenBlobs() + 1)
        .setReadBytes(report.getReadBytes() + use.readBytes)
        .setGets(report.getGets() + use.gets)
        .setWrittenBytes(report.getWrittenBytes() + rewrite.writtenBytes)
        .setDollars(report.getDollars() + rewrite.dollars)
        .setDollarsSavedMonthly(report.getDollarsSavedMonthly() + rewrite.dollarsSavedMonthly);
  }
}
