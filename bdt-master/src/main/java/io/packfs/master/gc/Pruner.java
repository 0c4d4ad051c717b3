package io.packfs.master.gc;

import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.Pipeline;
import io.packfs.error.PackException;
import io.packfs.format.BlobRow;
import io.packfs.format.PageObject;
import io.packfs.format.UseIndexRow;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.CheckpointView;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.journal.Twins;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.Transaction;
import io.packfs.store.Stores;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes what the <i>base</i> no longer needs: the newest checkpoint that has a successor, is
 * older than the grace, and is indexed. All that it goes by is in the journal and final, so it is
 * safe even in a master that has been deposed.
 */
final class Pruner {
  private static final Logger LOG = LoggerFactory.getLogger(Pruner.class);
  private static final int NUMBER_DIGITS = 20;

  private final Job job;

  private final Set<String> needed = new HashSet<>();
  private long deletedBlobBytes;

  Pruner(Job job) {
    this.job = job;
  }

  /** Returns the size of the blobs that it deleted. */
  long run(Checkpoint newest) throws IOException {
    // Until it has twins, only what is older can replace a damaged object of it.
    if (!newest.manifest.getTwinned()) {
      return 0;
    }
    Optional<Checkpoint> found = baseBefore(newest);
    if (found.isEmpty()) {
      return 0;
    }
    Checkpoint base = found.get();
    keep(base);
    // Manifests first and blobs last, so that no checkpoint in the bucket names a missing object.
    for (String prefix :
        List.of(Checkpoint.MANIFESTS, Twins.PREFIX, Checkpoint.PAGES, Journal.PREFIX)) {
      deleteThrough(base.journalNumber(), prefix);
    }
    try {
      deleteDeadBlobs(base);
    } catch (PackException e) {
      passOver(base.key(), e);
    }
    job.commit();
    return deletedBlobBytes;
  }

  private Optional<Checkpoint> baseBefore(Checkpoint newest) throws IOException {
    Checkpoint checkpoint = newest;
    long indexed = indexedIn(newest);
    while (!hasSuccessor(checkpoint, newest)
        || !isOlderThanGrace(checkpoint)
        || checkpoint.journalNumber() > indexed) {
      String previous = checkpoint.manifest.getPrevious();
      if (previous.isEmpty()) {
        return Optional.empty();
      }
      // A base that fsck has rewritten no longer lists all the old objects that its successors use.
      keep(checkpoint);
      job.spend(Pace.REQUEST_BYTES);
      try {
        checkpoint = Checkpoint.read(job.store, previous);
      } catch (PackException e) {
        // A collection with a shorter grace may have ended the chain early.
        if (!Twins.isDamage(e) || exists(previous)) {
          passOver(previous, e);
        }
        return Optional.empty();
      }
    }
    return Optional.of(checkpoint);
  }

  /** The index goes on from this checkpoint, which must therefore stay. */
  private long indexedIn(Checkpoint newest) throws IOException {
    UseIndexRow index = UseIndex.stateIn(new CheckpointView(newest, job.volume));
    String key =
        index.getCheckpoint().isEmpty() ? index.getNextCheckpoint() : index.getCheckpoint();
    Matcher name = Checkpoint.MANIFEST_KEY.matcher(key);
    return name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
  }

  @SafetyRule(value = "the base has a successor", brokenAs = true)
  private static boolean hasSuccessor(Checkpoint checkpoint, Checkpoint newest) {
    return !checkpoint.key().equals(newest.key());
  }

  @SafetyRule(value = "the base is older than the grace", brokenAs = true)
  private boolean isOlderThanGrace(Checkpoint checkpoint) {
    long graceMillis = job.settings.get(Keys.GC_GRACE).toMillis();
    return graceMillis == 0
        || job.env.wallMillis() - checkpoint.manifest.getMadeMillis() >= graceMillis;
  }

  private boolean exists(String manifest) throws IOException {
    return job.store.stat(manifest).isPresent()
        || job.store.stat(Twins.keyOf(manifest)).isPresent();
  }

  @SafetyRule("the base keeps its pages")
  private void keep(Checkpoint checkpoint) {
    needed.add(checkpoint.key());
    needed.add(Twins.keyOf(checkpoint.key()));
    for (PageObject object : checkpoint.manifest.getObjectsList()) {
      needed.add(object.getKey());
      needed.add(Twins.keyOf(object.getKey()));
    }
  }

  /** No file needs a checkpoint that has a successor, so its damage must not stop collections. */
  private static void passOver(String checkpoint, PackException failure) throws PackException {
    if (!Twins.isDamage(failure)) {
      throw failure;
    }
    LOG.warn(
        "Cannot read the old checkpoint {}, so some deletions wait until a newer one is older than"
            + " fs.pack.gc.grace: {}",
        checkpoint,
        failure.getMessage());
  }

  /** Keys here start with the number of a journal entry. */
  private void deleteThrough(long number, String prefix) throws IOException {
    Pattern form = Pattern.compile(prefix + "\\d{" + NUMBER_DIGITS + "}(-[0-9a-f-]+)?");
    String end = String.format(Locale.ROOT, "%s%0" + NUMBER_DIGITS + "d", prefix, number + 1);
    try (Pipeline deletes = job.newPipeline()) {
      Stores.forEachWhile(
          job.store,
          prefix,
          "",
          key -> isBefore(key, end),
          object -> {
            if (form.matcher(object.key).matches() && !needed.contains(object.key)) {
              delete(deletes, object.key, object.size, () -> {});
            }
          });
      deletes.finish();
    }
  }

  @SafetyRule(value = "the journal since the base stays", brokenAs = true)
  private static boolean isBefore(String key, String end) {
    return key.compareTo(end) < 0;
  }

  private void deleteDeadBlobs(Checkpoint base) throws IOException {
    Hold hold = new Hold(job);
    try (Pipeline deletes = job.newPipeline()) {
      new BlobRows(new CheckpointView(base, job.volume))
          .forEach(
              (id, row) -> {
                if (isDeadInBase(row)
                    && job.ledger.get(Needs.NOTHING, txn -> isStillDue(txn, id, row, hold))) {
                  delete(deletes, BlobNames.key(id), row.getSize(), () -> forget(id, row));
                }
              });
      deletes.finish();
    }
  }

  @SafetyRule(value = "a blob is dead in the base", brokenAs = true)
  private static boolean isDeadInBase(BlobRow rowInBase) {
    return rowInBase.getDead();
  }

  /** The blob may have been deleted since, or even have been pushed and adopted once more. */
  private static boolean isStillDue(Transaction txn, BlobId id, BlobRow dead, Hold hold)
      throws IOException {
    BlobRow now = new BlobRows(txn).find(id);
    return now != null
        && now.getAdoptedId() == dead.getAdoptedId()
        && hold.isCurrent(txn)
        && !hold.keeps(now, 0);
  }

  private void forget(BlobId id, BlobRow row) throws IOException {
    deletedBlobBytes += row.getSize();
    job.edit(txn -> new BlobRows(txn).forget(id));
  }

  private void delete(Pipeline deletes, String key, long size, Environment.Work then)
      throws IOException {
    job.spend(Pace.REQUEST_BYTES);
    deletes.start(
        0,
        () -> {
          job.store.delete(key);
          return () -> {
            job.report.setDeletedObjects(job.report.getDeletedObjects() + 1);
            job.report.setDeletedBytes(job.report.getDeletedBytes() + size);
            then.run();
          };
        });
  }
}
