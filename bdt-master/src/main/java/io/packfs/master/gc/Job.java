package io.packfs.master.gc;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.blob.ExtentReader;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.env.Pipeline;
import io.packfs.error.Failures;
import io.packfs.format.BlobRow;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.EditQueue;
import io.packfs.master.namespace.ExtentUses;
import io.packfs.master.namespace.Transaction;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import io.packfs.state.ExtentUse;
import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all steps of one collection share. Only the collector's thread uses it. */
final class Job {
  /** The most that its reads under way may hold, and as much again its next blobs. */
  static final long BUFFER_BYTES =
      Math.min(CompactionPolicy.BLOB_BYTES, Runtime.getRuntime().maxMemory() / 16);

  private static final Logger LOG = LoggerFactory.getLogger(Job.class);
  private static final int MOST_REQUESTS = 16;
  private static final int FIRST_CENSUS_USES = 20_000;
  private static final long NEWS_NANOS = Duration.ofMillis(500).toNanos();

  final VolumeContext volume;
  final Environment env;
  final ObjectStore store;

  /** The master's, under those of whoever asked. */
  final Settings settings;

  final Ledger ledger;
  final SnapshotMaker checkpoints;
  final Path scratchDirectory;
  final Collect options;
  final Histories histories = new Histories(this);
  final boolean hasAnAsker;
  final UseIndex index = new UseIndex(this);
  final Environment.Work reclaimAll;
  final CompactionPolicy policy;
  final CollectReport.Builder report = CollectReport.newBuilder();

  /** A job's process may end soon, so it starts with a census that it can finish. */
  long usesPerCensus;

  private final Pace pace;
  private final Consumer<CollectReport> news;
  private final EditQueue edits;
  private long toldNanos;
  private BlobId lastDamaged = BlobId.getDefaultInstance();

  Job(
      Collector collector,
      Settings settings,
      Collect options,
      Pace pace,
      Consumer<CollectReport> news) {
    this.volume = collector.volume;
    this.env = volume.env;
    this.store = volume.store;
    this.settings = settings;
    this.ledger = collector.ledger;
    this.checkpoints = collector.snapshots;
    this.scratchDirectory = collector.scratch;
    this.edits = new EditQueue(ledger.runner(Needs.ROOM), env);
    this.options = options;
    this.hasAnAsker = !options.equals(Collect.getDefaultInstance());
    this.reclaimAll = collector.reclaimAll;
    this.policy = new CompactionPolicy(settings);
    this.pace = pace;
    this.usesPerCensus = pace.besideAJob ? env.threshold(FIRST_CENSUS_USES) : Long.MAX_VALUE;
    this.news = news;
  }

  void step(String doing) {
    report.setStep(doing).clearStepBlobs().clearStepBlobsDone();
    tell();
  }

  CollectReport finalReport() {
    return report.setDone(true).clearStep().clearStepBlobs().clearStepBlobsDone().build();
  }

  private void tell() {
    toldNanos = env.monotonicNanos();
    news.accept(report.build());
  }

  /** Waits as the rate demands, and throws if the master has stopped. */
  void spend(long bytes) throws IOException {
    ledger.lease.checkRunning();
    pace.spend(bytes);
    if (env.monotonicNanos() - toldNanos >= NEWS_NANOS) {
      tell();
    }
  }

  void spendRow() throws IOException {
    spend(pace.rowBytes);
  }

  /** Changes the live table, at the latest in {@link #commit}. The edit may be run again. */
  void edit(Transaction.Update edit) throws IOException {
    spendRow();
    edits.add(edit);
  }

  /** Gives all of the piece's files these extents in its place. */
  void swap(Piece piece, List<Extent> parts) throws IOException {
    for (ExtentUse use : piece.uses) {
      edit(txn -> new ExtentUses(txn).swap(use, parts));
    }
  }

  Pipeline newPipeline() {
    return new Pipeline(env, "packfs-collect", MOST_REQUESTS, BUFFER_BYTES);
  }

  ExtentReader newReader() {
    return new ExtentReader(
        store, newPipeline(), bytes -> spend(Math.max(bytes, Pace.REQUEST_BYTES)));
  }

  /** Hands the piece's bytes on. A damaged one is reported, and left where it is. */
  void read(ExtentReader reader, Piece piece, Failures.Action<ByteString> then) throws IOException {
    reader.readWhole(
        piece.extent,
        piece.uses.size(),
        bytes -> {
          if (bytes.isPresent()) {
            then.apply(UnsafeByteOperations.unsafeWrap(bytes.get()));
          } else {
            reportDamage(piece.blob());
          }
        });
  }

  private void reportDamage(BlobId blob) {
    report.setDamagedExtents(report.getDamagedExtents() + 1);
    if (!blob.equals(lastDamaged)) {
      lastDamaged = blob;
      LOG.warn(
          "{}/{} is damaged or missing, so its bytes stay where they are. Run \"packfs fsck"
              + " --deep\".",
          store,
          BlobNames.key(blob));
    }
  }

  void countDeath(BlobRow row) {
    report.setDeadBlobs(report.getDeadBlobs() + 1);
    report.setDeadBytes(report.getDeadBytes() + row.getSize());
  }

  /** An edit that a failure left behind must not apply after a census that did not see it. */
  void dropEdits() {
    edits.drop();
  }

  void commit() throws IOException {
    edits.commit();
  }
}
