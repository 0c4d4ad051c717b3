package io.packfs.master.gc;

import com.google.common.math.LongMath;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobNames;
import io.packfs.config.Keys;
import io.packfs.env.RetryLoop;
import io.packfs.master.journal.BlobAdopter;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.AbandonedUploads;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.master.namespace.Month;
import io.packfs.master.namespace.OldIds;
import io.packfs.master.namespace.Trash;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** One collection. Each step can be cut off anywhere, and the next collection does what is left. */
final class CollectionRun {
  /** How often a volume is looked at whose best layout depends on the date. */
  private static final Duration REVIEW = Duration.ofDays(1);

  private final Job job;
  private final long beganMillis;
  private boolean moreToCompact;

  CollectionRun(Job job) {
    this.job = job;
    this.beganMillis = job.env.wallMillis();
  }

  void run() throws IOException {
    if (job.options.getDryRun()) {
      dryRun();
      return;
    }
    if (job.options.getFull()) {
      job.index.discard();
    }
    // Brief hosts take turns at the two halves, so that neither can keep the other from them.
    boolean tidies =
        job.hasAnAsker
            || !job.ledger.get(Needs.NOTHING, txn -> new CollectionSchedule(txn).isTidied());
    if (tidies) {
      // First what earlier collections left, in case this one never gets further.
      job.step("deleting");
      new Pruner(job).run(job.checkpoints.checkpointInForce());
      adoptUnknownBlobs();
    }
    Optional<Duration> trashIn = emptyTrash();
    Duration expiry = job.settings.get(Keys.GATEWAY_UPLOAD_EXPIRY);
    Optional<Duration> uploadsIn =
        job.ledger.get(Needs.ROOM, txn -> AbandonedUploads.drop(txn, expiry));
    forgetOldIds();
    job.reclaimAll.run();
    boolean changed = job.ledger.get(Needs.ROOM, txn -> new CollectionSchedule(txn).begin(tidies));
    if (job.options.getDedup()) {
      deduplicate();
    }
    Sweep last = round(true);
    while (moreToCompact) {
      last = round(false);
    }
    Optional<Duration> nextIn =
        Stream.of(nextIn(changed, last), trashIn, uploadsIn)
            .flatMap(Optional::stream)
            .min(Duration::compareTo);
    boolean holesRemain = last.holesRemain;
    last.ages.save();
    long liveBytes = last.found.getLiveBytes();
    double tiering = last.tieringDollarsDaily;
    long checkpointBytes =
        job.checkpoints.checkpointInForce().manifest.getObjectsList().stream()
            .mapToLong(pages -> 2 * pages.getSize())
            .sum();
    long sweptBytes = last.found.getBlobBytes() - last.deadBytes + job.report.getWaitingBytes();
    job.ledger.run(
        Needs.ROOM,
        txn -> {
          new Month(txn).noteCollection(sweptBytes - liveBytes, checkpointBytes, tiering);
          new CollectionSchedule(txn).end(beganMillis, nextIn, holesRemain);
        });
  }

  @SafetyRule("a collection adopts unknown blobs")
  private void adoptUnknownBlobs() throws IOException {
    job.step("adopting unknown blobs");
    new BlobAdopter(job.ledger, job.store).adoptStrays(BlobNames.PREFIX);
  }

  /** Returns how long it is until the trash needs another look. */
  private Optional<Duration> emptyTrash() throws IOException {
    job.step("emptying the trash");
    return Trash.empty(job.ledger.runner(Needs.ROOM));
  }

  private void forgetOldIds() throws IOException {
    job.step("forgetting old takeovers");
    OldIds.forget(job.ledger.runner(Needs.ROOM), job::edit, job.settings.get(Keys.LOSS_HOLD));
    job.commit();
  }

  /** Returns the sweep that saw the volume as the round leaves it. */
  private Sweep round(boolean isFirst) throws IOException {
    Sweep sweep;
    Compaction compaction;
    boolean leftSomeOut;
    IOException failure = null;
    try (Census census = census()) {
      Hold hold = new Hold(job);
      leftSomeOut = census.leftSomeOut;
      sweep = sweep(census, hold, isFirst);
      job.step("compacting");
      compaction = new Compaction(job, census, hold);
      try {
        compaction.run();
      } catch (IOException e) {
        RetryLoop.rethrowIfFinal(e);
        failure = e;
      }
    }
    if (compaction.rewrittenBlobs > 0) {
      // Only a new census shows that no rename or snapshot kept a use of the old copy.
      try (Census census = census()) {
        sweep = sweep(census, new Hold(job), false);
      }
    }
    // Also if no copy could be written: a full store needs it most.
    prune(sweep);
    if (failure != null) {
      job.step("compacting");
      throw failure;
    }
    moreToCompact = leftSomeOut || (compaction.isFull() && sweep.newlyDead > 0);
    job.usesPerCensus = LongMath.saturatedMultiply(job.usesPerCensus, 2);
    return sweep;
  }

  private void dryRun() throws IOException {
    job.reclaimAll.run();
    try (Census census = census()) {
      Hold hold = new Hold(job);
      sweep(census, hold, true);
      new Compaction(job, census, hold).run();
    }
  }

  private void deduplicate() throws IOException {
    try (Census census = census()) {
      job.step("hashing new bytes");
      new Deduplication(job, census).hashNewBytes();
    }
    try (Census census = census()) {
      job.step("sharing equal bytes");
      new Deduplication(job, census).shareEqualBytes();
    }
  }

  private Sweep sweep(Census census, Hold hold, boolean isFirst) throws IOException {
    job.step("finding dead blobs");
    Sweep sweep = new Sweep(job, census, hold);
    sweep.run();
    if (isFirst) {
      job.report.mergeFrom(sweep.found.build());
    }
    return sweep;
  }

  private Census census() throws IOException {
    job.dropEdits();
    job.step("finding what is in use");
    return Census.take(job, job.index.update());
  }

  private void prune(Sweep sweep) throws IOException {
    job.step("deleting");
    if (sweep.deadBytes > 0) {
      // The grace of the newly dead starts with the first checkpoint that has them.
      job.index.update();
    }
    if (job.settings.get(Keys.GC_GRACE).isZero()) {
      job.checkpoints.newCheckpoint();
    }
    job.ledger.run(Needs.ROOM, txn -> new CollectionSchedule(txn).noteLastStep(beganMillis));
    long deleted = new Pruner(job).run(job.checkpoints.checkpointInForce());
    job.report.setWaitingBytes(sweep.deadBytes - deleted);
  }

  private Optional<Duration> nextIn(boolean changed, Sweep sweep) {
    if (changed || job.report.getWaitingBytes() > 0) {
      return Optional.of(job.settings.get(Keys.GC_GRACE));
    }
    return sweep.dependsOnDate ? Optional.of(REVIEW) : Optional.empty();
  }
}
