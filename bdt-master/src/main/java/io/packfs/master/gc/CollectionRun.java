package io.packfs.master.gc;

import io.packfs.blob.BlobNames;
import io.packfs.config.Keys;
import io.packfs.master.journal.Landings;
import io.packfs.master.journal.StrayBlobs;
import io.packfs.master.namespace.Schedule;
import io.packfs.master.peers.LossRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** One collection. Each step can be cut off anywhere, and the next collection does what is left. */
final class CollectionRun {
  /** How often a volume is looked at whose best layout depends on the date. */
  private static final Duration REVIEW = Duration.ofDays(1);

  private final Job job;
  private final SnapshotMaker checkpoints;
  private final LossRecord losses;
  private final Path scratchDirectory;

  CollectionRun(Job job, SnapshotMaker checkpoints, LossRecord losses, Path scratchDirectory) {
    this.job = job;
    this.checkpoints = checkpoints;
    this.losses = losses;
    this.scratchDirectory = scratchDirectory;
  }

  void run() throws IOException {
    if (job.options.getDryRun()) {
      sweep(true);
      return;
    }
    job.step("adopting unknown blobs");
    new StrayBlobs(new Landings(job.ledger), job.store).adopt(BlobNames.PREFIX);
    boolean changed = job.ledger.change(txn -> new Schedule(txn).begin());
    if (job.options.getDedup()) {
      deduplicate();
    }
    Sweep sweep = sweep(true);
    if (job.report.getRewrittenBlobs() > 0) {
      // Only a new census shows that no rename or snapshot kept a use of the old copy.
      sweep = sweep(false);
    }
    prune(sweep);
    Optional<Duration> nextIn = nextIn(changed, sweep);
    job.ledger.edit(txn -> new Schedule(txn).end(nextIn));
  }

  private void deduplicate() throws IOException {
    try (Census census = census()) {
      job.step("hashing new bytes");
      new Fingerprinter(job, census).run();
    }
    try (Census census = census()) {
      job.step("sharing equal bytes");
      new Sharing(job, census).run();
    }
  }

  private Sweep sweep(boolean mayRewrite) throws IOException {
    try (Census census = census()) {
      job.step(mayRewrite ? "compacting" : "finding the blobs that compaction emptied");
      Sweep sweep = new Sweep(job, census, losses.heldThroughId(), mayRewrite);
      sweep.run();
      return sweep;
    }
  }

  private Census census() throws IOException {
    job.step("finding what is in use");
    return Census.take(job, checkpoints.newCheckpoint(), scratchDirectory);
  }

  private void prune(Sweep sweep) throws IOException {
    job.step("deleting");
    if (sweep.deadBytes > 0) {
      // The grace of the newly dead starts with the first checkpoint that has them.
      checkpoints.newCheckpoint();
    }
    if (job.settings.get(Keys.GC_GRACE).isZero()) {
      checkpoints.newCheckpoint();
    }
    long deleted = new Pruner(job, losses).run(checkpoints.checkpointInForce());
    job.report.setWaitingBytes(sweep.deadBytes - deleted);
  }

  private Optional<Duration> nextIn(boolean changed, Sweep sweep) {
    if (sweep.awaitsErasure) {
      return Optional.of(Duration.ZERO);
    }
    if (changed || job.report.getWaitingBytes() > 0) {
      return Optional.of(job.settings.get(Keys.GC_GRACE));
    }
    return sweep.dependsOnDate ? Optional.of(REVIEW) : Optional.empty();
  }
}
