package io.packfs.repair;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.blob.Footer;
import io.packfs.client.Volume;
import io.packfs.error.Failures;
import io.packfs.error.Failures.Task;
import io.packfs.format.Envelope;
import io.packfs.protocol.Inode;
import io.packfs.repair.RepairListener.Step;
import io.packfs.repair.Repairs.Option;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks the table that the store holds against the blobs. It asks no master, whose caches would
 * hide damage, and it sees no buffered bytes, which the journal never has. For one use.
 */
final class Fsck {
  /** How often a check follows files that a collection moves away from under it. */
  private static final int ROUNDS = 3;

  private final RepairJob job;
  private final Set<Option> options;
  private final boolean deep;
  private final Mender mender;
  private final MovingTable table;
  private final TwinCheck twins;
  private final ExtentCheck extents;

  private final RepairListener out;
  private long files;
  private long bytes;
  private long open;
  private long lost;
  private long lostWithStart;
  private long damaged;
  private boolean tableIsDamaged;
  private boolean usesDeadBlob;
  private boolean indexIsWrong;
  private boolean remedied;

  Fsck(RepairJob job, Set<Option> options) {
    this.job = job;
    this.options = options;
    this.deep = options.contains(Option.DEEP);
    this.out = job.out;
    this.mender = new Mender(options.contains(Option.READ_ONLY), out);
    this.table = new MovingTable(job, mender);
    this.twins = new TwinCheck(job, table, mender);
    this.extents = new ExtentCheck(job);
  }

  /** Returns whether all is well. It connects only to cut or delete a lost file. */
  boolean run(Task<Volume> connect) throws IOException {
    try (LostFiles remedy = new LostFiles(connect, options)) {
      check(remedy);
    }
    recount();
    return summarize();
  }

  /** Repairs checkpoints, and names each damaged object, and each damaged or lost file. */
  private void check(LostFiles remedy) throws IOException {
    out.begin(Step.READING_TABLE, 0);
    table.load();
    twins.run();
    out.begin(Step.LISTING_BLOBS, 0);
    extents.listBlobs(this::checkIfUnknown);
    boolean again = checkNewBlobs();
    for (int round = 1; again && round < ROUNDS; round++) {
      job.scratch.clear(Key.of(Notes.WANTED));
      out.begin(Step.LISTING_BLOBS, 0);
      extents.listBlobs(blob -> {});
      again = checkNewBlobs();
    }
    tableIsDamaged = job.damagedObjects.size() > 0;
    indexIsWrong = !tableIsDamaged && new IndexCheck(job).findsAFault(table.rows());
    LostFiles possible = tableIsDamaged ? null : remedy;
    out.begin(Step.JUDGING_FILES, files);
    for (String circle : walk(item -> judge(item, possible, out::found)).circles) {
      tableIsDamaged = true;
      out.found(new Finding(Finding.Kind.DAMAGED, circle, "the directory lies beneath itself"));
    }
  }

  /** Returns whether some bytes were not found, and their files may have moved since. */
  private boolean checkNewBlobs() throws IOException {
    long flaws = extents.flawCount;
    files = 0;
    bytes = 0;
    open = 0;
    out.begin(Step.WALKING_FILES, 0);
    walk(this::count);
    extents.run(deep, blob -> extents.checkBlob(blob, table.rows().rowOf(blob), deep));
    // What was deleted, replaced, compacted or healed meanwhile is no longer a problem.
    return table.catchUp() && extents.flawCount > flaws;
  }

  private TreeWalk walk(Failures.Action<TreeWalk.Item> visitor) throws IOException {
    TreeWalk walk = new TreeWalk(table.rows(), 0, visitor);
    walk.fromRoot();
    return walk;
  }

  /** Counts again once the remedies are journaled: a file that moved has escaped its remedy. */
  private void recount() throws IOException {
    if (remedied) {
      lost = 0;
      lostWithStart = 0;
      damaged = 0;
      table.catchUp();
      out.begin(Step.JUDGING_FILES, files);
      walk(item -> judge(item, null, finding -> {}));
    }
  }

  /** Ends the report, and returns whether all is well. */
  private boolean summarize() {
    out.tally("journal_entry", table.loader.newest.getNumber());
    out.tally("files", files);
    out.tally("bytes", bytes);
    out.tally("open_files", open);
    out.tally("lost_files", lost);
    out.tally("damaged_files", damaged);
    int damagedObjects = job.damagedObjects.size() + mender.left.size();
    out.tally("damaged_objects", damagedObjects);
    out.tally("repaired_objects", mender.repaired);
    out.tell(
        String.format(
            Locale.ROOT,
            "Checked %s of %d files (%d bytes) as of journal entry %d: %d lost, %d damaged, %d"
                + " open. Damaged objects: %d.",
            deep ? "every byte" : "the extents",
            files,
            bytes,
            table.loader.newest.getNumber(),
            lost,
            damaged,
            open,
            damagedObjects));
    if (table.loader.mayBeBehind()) {
      out.tell(
          "A master has the volume, or died with it. Changes that it has not journaled were not"
              + " checked: \"packfs sync\" journals them.");
    }
    advise();
    return !tableIsDamaged && !indexIsWrong && lost + damaged + damagedObjects == 0;
  }

  private void advise() {
    mender.advise();
    if (table.rebuilt) {
      out.tell("Restart the processes that have the volume open: they keep the old manifest.");
    } else if (twins.lacksTwins) {
      out.tell(
          "The checkpoint is of format version 1, and has no twins. The next process that hosts the"
              + " volume gives it them.");
    }
    if (usesDeadBlob) {
      out.tell(
          "A collection may delete a blob that is marked dead. Stop the volume's processes now, and"
              + " rebuild it with \"packfs salvage\".");
    }
    if (indexIsWrong) {
      out.tell(
          "The collector's index differs from the files, so some space may never be freed. Run"
              + " \"packfs gc --full\".");
    }
    if (tableIsDamaged) {
      out.tell(
          "The table is damaged"
              + (remedied ? "" : ", so nothing was changed")
              + (table.rows().gaps.any() ? ", and files may be missing from this report" : "")
              + ". Restore the objects, or rebuild the volume with \"packfs salvage\".");
    } else if (!usesDeadBlob && damaged + job.damagedObjects.size() > 0) {
      out.tell(
          "Restore the damaged blobs from a backup or an earlier version. Otherwise replace or"
              + " delete their files, and delete the snapshots that have them; \"packfs salvage\""
              + " copies what is intact to a new volume.");
    }
    if (lost > 0) {
      out.tell(
          "A lost file heals if the process that buffered it restarts on its state directory.");
    }
    if (lostWithStart > 0) {
      out.tell("--cut-lost keeps the intact start of " + lostWithStart + " of them.");
    }
    if (lost > lostWithStart) {
      out.tell("--delete-lost deletes the " + (lost - lostWithStart) + " with no intact start.");
    }
  }

  private void count(TreeWalk.Item item) throws IOException {
    if (item.inode.getDirectory()) {
      return;
    }
    files++;
    out.advance(1);
    bytes += item.inode.getLength();
    open += item.inode.getState() == Inode.State.OPEN ? 1 : 0;
    for (StoredTable.DatedExtent dated : table.rows().extentsOf(item.inode, item.entry)) {
      if (dated.extent.hasStored() && !extents.wasChecked(dated.extent.getStored().getBlob())) {
        extents.want(dated.extent);
      }
    }
  }

  /** No file depends on such a blob yet, but it may show that the journal has lost its end. */
  private void checkIfUnknown(BlobId blob) throws IOException {
    if (!table.rows().gaps.any() && table.rows().rowOf(blob) == null) {
      String key = BlobNames.key(blob);
      byte[] bytes = job.get(key, blob.getFooterOffset());
      Footer footer = job.unwrap(Envelope.FOOTER, key, bytes, Footer.parser());
      if (footer != null) {
        table.loader.checkEndAgainst(footer);
      }
    }
  }

  private void judge(TreeWalk.Item item, @Nullable LostFiles remedy, Consumer<Finding> report)
      throws IOException {
    if (item.inode.getDirectory()) {
      return;
    }
    out.advance(1);
    long position = 0;
    long firstBuffered = Long.MAX_VALUE;
    String damage = null;
    for (StoredTable.DatedExtent dated : table.rows().extentsOf(item.inode, item.entry)) {
      Extent extent = dated.extent;
      if (extent.getFileOffset() != position) {
        break;
      }
      if (extent.hasStored()) {
        String flaw = damageOf(extent);
        damage = damage == null ? flaw : damage;
      } else {
        firstBuffered = Math.min(firstBuffered, position);
      }
      position += extent.getLength();
    }
    if (damage == null && position != item.inode.getLength()) {
      damage = "its extents cover " + position + " bytes, not " + item.inode.getLength();
    }
    if (damage != null) {
      damaged++;
      report.accept(new Finding(Finding.Kind.DAMAGED, item.path, damage));
    } else if (firstBuffered < position) {
      report.accept(
          settleLost(item, firstBuffered, "its worker is gone with buffered bytes", remedy));
    } else if (item.inode.getState() == Inode.State.LOST) {
      report.accept(settleLost(item, position, "it was open when its master was lost", remedy));
    }
  }

  private @Nullable String damageOf(Extent stored) throws IOException {
    BlobId blob = stored.getStored().getBlob();
    extents.reportIfUnsound(blob);
    List<ExtentCheck.Flaw> flaws = extents.flawsOf(stored);
    if (!flaws.isEmpty()) {
      return "at byte " + (stored.getFileOffset() + flaws.get(0).from) + ", " + flaws.get(0).why;
    }
    // A row from before a gap may name a blob that has since been compacted.
    if (table.rows().gaps.any() || !table.rows().isDead(blob)) {
      return null;
    }
    usesDeadBlob = true;
    return "at byte " + stored.getFileOffset() + ", " + BlobNames.key(blob) + " is marked dead";
  }

  private Finding settleLost(
      TreeWalk.Item item, long intactBytes, String why, @Nullable LostFiles remedy)
      throws IOException {
    Optional<String> outcome =
        remedy == null ? Optional.empty() : remedy.apply(item.path, item.inode.getId());
    remedied |= outcome.isPresent();
    if (outcome.isEmpty()) {
      lost++;
      lostWithStart += intactBytes > 0 ? 1 : 0;
    }
    String fate = outcome.map(what -> "; " + what).orElse("");
    return new Finding(
        Finding.Kind.LOST, item.path, why + "; " + intactBytes + " bytes are intact" + fate);
  }
}
