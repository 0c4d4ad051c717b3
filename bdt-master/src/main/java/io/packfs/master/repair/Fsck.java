package io.packfs.master.repair;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.blob.Footer;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Envelope;
import io.packfs.format.JournalEntry;
import io.packfs.format.Quantity;
import io.packfs.format.VolumeIdentity;
import io.packfs.master.namespace.Rows;
import io.packfs.protocol.Inode;
import io.packfs.rpc.Secret;
import io.packfs.store.ObjectStore;
import io.packfs.table.Table;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Checks the table that the store holds against the blobs. It asks no master, whose caches would
 * hide damage, and it sees no buffered bytes, which the journal never has. For one use.
 */
public final class Fsck {
  /** What to do about a lost file. */
  public interface Remedy {
    /** Says what became of the file, or is empty if the file is still lost. */
    Optional<String> apply(String path, long fileId) throws IOException;
  }

  private static final String SECRET = "auth/secret";
  private static final Remedy NONE = (path, fileId) -> Optional.empty();

  private final Remains remains;
  private final StoredTable table;
  private final TableLoader loader;
  private final ExtentCheck extents;
  private final Consumer<String> out;
  private long files;
  private long bytes;
  private long open;
  private long lost;
  private long lostWithStart;
  private long damaged;
  private boolean tableIsDamaged;
  private boolean secretIsDamaged;
  private boolean remedied;

  /**
   * Prepares a check.
   *
   * @param empty a table for the check's own use
   * @param out takes the report, a line at a time
   */
  public Fsck(ObjectStore store, Table empty, Environment env, Consumer<String> out) {
    this.remains = new Remains(store, out);
    this.table = new StoredTable(new Scratch(empty));
    this.loader = new TableLoader(remains, table);
    this.extents = new ExtentCheck(remains, table.scratch, env);
    this.out = out;
  }

  /** Names each damaged object, and each damaged or lost file. */
  public void check(boolean deep, Remedy remedy) throws IOException {
    loader.loadAsAMasterWould();
    extents.listBlobs(this::checkIfUnknown);
    tableIsDamaged = remains.damagedObjects() > 0;
    secretIsDamaged = reportsSecret();
    new TreeWalk(table, 0, this::count).fromRoot();
    extents.run(deep, blob -> checkBlob(blob, deep));
    // What was deleted, replaced or healed meanwhile is no longer a problem.
    loader.catchUp();
    Remedy possible = tableIsDamaged || secretIsDamaged ? NONE : remedy;
    new TreeWalk(table, 0, item -> judge(item, possible, out)).fromRoot();
  }

  /**
   * Counts the lost files again, once the remedies are in the journal. One that was renamed
   * meanwhile has escaped its remedy.
   */
  public void recount() throws IOException {
    if (remedied) {
      lost = 0;
      lostWithStart = 0;
      damaged = 0;
      loader.catchUp();
      new TreeWalk(table, 0, item -> judge(item, NONE, line -> {})).fromRoot();
    }
  }

  /** Ends the report, and returns whether all is well. */
  public boolean summarize(boolean deep) {
    out.accept(
        String.format(
            Locale.ROOT,
            "Checked %s of %d files (%d bytes) as of journal entry %d: %d lost, %d damaged, %d"
                + " open. Damaged objects: %d.",
            deep ? "every byte" : "the extents",
            files,
            bytes,
            loader.newest().map(JournalEntry::getNumber).orElse(0L),
            lost,
            damaged,
            open,
            remains.damagedObjects()));
    if (loader.mayBeBehind()) {
      out.accept(
          "A master has the volume, or died with it. Changes that it has not journaled were not"
              + " checked: \"packfs sync\" journals them.");
    }
    advise();
    return lost + damaged + remains.damagedObjects() == 0;
  }

  private void advise() {
    if (secretIsDamaged) {
      out.accept(
          "No process can join the volume. Stop them all, and delete auth/secret from the store:"
              + " the next host writes a new one.");
    }
    if (tableIsDamaged) {
      out.accept(
          "The table is damaged, so nothing was changed"
              + (table.gaps.any() ? ", and files may be missing from this report" : "")
              + ". Restore the objects, or rebuild the volume with \"packfs salvage\".");
    } else if (damaged + remains.damagedObjects() > (secretIsDamaged ? 1 : 0)) {
      out.accept(
          "Restore the damaged blobs from a backup or an earlier version. Otherwise replace or"
              + " delete their files; \"packfs salvage\" copies what is intact to a new volume.");
    }
    if (lost > 0) {
      out.accept(
          "A lost file heals if the process that buffered it restarts on its state directory.");
    }
    if (lostWithStart > 0) {
      out.accept("--cut-lost keeps the intact start of " + lostWithStart + " of them.");
    }
    if (lost > lostWithStart) {
      out.accept("--delete-lost deletes the " + (lost - lostWithStart) + " with no intact start.");
    }
  }

  private void count(TreeWalk.Item item) throws IOException {
    if (item.inode.getDirectory()) {
      return;
    }
    files++;
    bytes += item.inode.getLength();
    open += item.inode.getState() == Inode.State.OPEN ? 1 : 0;
    for (StoredTable.DatedExtent dated : table.extentsOf(item.inode, item.entry)) {
      if (dated.extent.hasStored()) {
        extents.want(dated.extent);
      }
    }
  }

  /** Reports a secret that would keep every process out. The next host replaces a missing one. */
  private boolean reportsSecret() throws IOException {
    OptionalLong volumeId = loader.volumeId();
    try {
      if (volumeId.isPresent() && remains.store.stat(SECRET).isPresent()) {
        Secret.read(remains.store, VolumeIdentity.newBuilder().setId(volumeId.getAsLong()).build());
      }
    } catch (PackException e) {
      if (e.kind() == Kind.DAMAGED) {
        remains.report(SECRET, "it is not this volume's secret");
        return true;
      }
      // A reader's credentials need not reach it.
      if (e.kind() != Kind.ACCESS_DENIED) {
        throw e;
      }
    }
    return false;
  }

  /** No file depends on such a blob yet, but it may show that the journal has lost its end. */
  private void checkIfUnknown(BlobId blob) throws IOException {
    if (!table.gaps.any() && table.get(Rows.blob(blob), Quantity.parser()) == null) {
      String key = BlobNames.key(blob);
      byte[] bytes = remains.get(key, blob.getFooterOffset(), ObjectStore.TO_END);
      Footer footer = remains.unwrap(Envelope.FOOTER, key, bytes, Footer.parser());
      if (footer != null) {
        loader.checkEndAgainst(footer);
      }
    }
  }

  private void checkBlob(BlobId blob, boolean deep) throws IOException {
    String key = BlobNames.key(blob);
    OptionalLong size = extents.sizeOf(blob);
    Quantity written = table.get(Rows.blob(blob), Quantity.parser());
    if (size.isEmpty()) {
      remains.report(key, "it is missing");
    } else if (written != null && written.getValue() != size.getAsLong()) {
      remains.report(key, "it has " + size.getAsLong() + " bytes, not " + written.getValue());
    } else if (deep) {
      remains.read(Envelope.FOOTER, key, blob.getFooterOffset(), Footer.parser());
    }
  }

  private void judge(TreeWalk.Item item, Remedy remedy, Consumer<String> report)
      throws IOException {
    if (item.inode.getDirectory()) {
      return;
    }
    long position = 0;
    long firstBuffered = Long.MAX_VALUE;
    String damage = null;
    for (StoredTable.DatedExtent dated : table.extentsOf(item.inode, item.entry)) {
      Extent extent = dated.extent;
      if (extent.getFileOffset() != position) {
        break;
      }
      List<ExtentCheck.Flaw> flaws = extent.hasStored() ? extents.flawsOf(extent) : List.of();
      if (damage == null && !flaws.isEmpty()) {
        damage = "at byte " + (position + flaws.get(0).from) + ", " + flaws.get(0).why;
      }
      if (!extent.hasStored()) {
        firstBuffered = Math.min(firstBuffered, position);
      }
      position += extent.getLength();
    }
    if (damage == null && position != item.inode.getLength()) {
      damage = "its extents cover " + position + " bytes, not " + item.inode.getLength();
    }
    if (damage != null) {
      damaged++;
      report.accept("DAMAGED " + item.path + ": " + damage);
    } else if (firstBuffered < position) {
      report.accept(
          settleLost(item, firstBuffered, "its worker is gone with buffered bytes", remedy));
    } else if (item.inode.getState() == Inode.State.LOST) {
      report.accept(settleLost(item, position, "it was open when its master was lost", remedy));
    }
  }

  private String settleLost(TreeWalk.Item item, long intactBytes, String why, Remedy remedy)
      throws IOException {
    Optional<String> outcome = remedy.apply(item.path, item.inode.getId());
    remedied |= outcome.isPresent();
    if (outcome.isEmpty()) {
      lost++;
      lostWithStart += intactBytes > 0 ? 1 : 0;
    }
    return String.format(
        Locale.ROOT,
        "LOST %s: %s; %d bytes are intact%s",
        item.path,
        why,
        intactBytes,
        outcome.map(what -> "; " + what).orElse(""));
  }
}
