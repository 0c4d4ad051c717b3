package io.packfs.simulation;

import static io.packfs.simulation.Chance.SECONDS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import io.packfs.blob.BlobNames;
import io.packfs.client.Volume;
import io.packfs.format.BlobTotals;
import io.packfs.format.Envelope;
import io.packfs.format.Manifest;
import io.packfs.format.Page;
import io.packfs.format.PagePointer;
import io.packfs.master.journal.Checkpoint;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.Twins;
import io.packfs.protocol.Collect;
import io.packfs.protocol.SnapshotPaths;
import io.packfs.simulation.Member.Part;
import io.packfs.store.ObjectStore;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The last step of a run: once everything is deleted, whatever the faults left behind must go. */
final class LeakAudit {
  /**
   * The schedule, the index's place, the bill, the last answers, and what is on record of losses
   * and broken puts.
   */
  private static final String LASTING_ROWS = "kjnqlghfcm";

  /** At the lowest gc.rate, one collection of a large table takes over a minute. */
  private static final long PATIENCE_NANOS = 300 * SECONDS;

  /** A flood that deduplication has cut leaves thousands of rows, on a disk that may be slow. */
  private static final long RECLAIM_NANOS = 1000 * SECONDS;

  private static final ByteString NO_BLOBS =
      BlobTotals.newBuilder().setCounted(true).build().toByteString();

  private final World world;
  private final Cluster cluster;
  private final Audit audit;
  private final DeletionWatch deletions;
  private final JournalTable table;

  LeakAudit(World world, Cluster cluster, Audit audit, DeletionWatch deletions) {
    this.world = world;
    this.cluster = cluster;
    this.audit = audit;
    this.deletions = deletions;
    this.table = deletions.table;
  }

  /** The member may still host the volume, with the run's own settings. */
  void check(Member last) throws IOException {
    if (last.part == Part.JOB && cluster.collectsSoon() && !cluster.history.clocksJumped) {
      if (cluster.eraseNanos > 0) {
        checkErasure(last);
      }
      last.run(this::deleteEverything);
      long nanos = PATIENCE_NANOS + 2 * cluster.graceNanos + 3 * cluster.intervalNanos;
      await(nanos, () -> blobs().isEmpty(), () -> "No collection deletes " + blobs());
      world.count(last, "emptied in the background", "");
    }
    cluster.dropGrace();
    Member owner = audit.join(last.process.machine, Part.JOB);
    owner.run(this::deleteEverything);
    collect(owner);
    world.check(blobs().isEmpty(), () -> "A collection with no grace leaves " + blobs());
    await(RECLAIM_NANOS, () -> leftovers().isEmpty(), () -> "The table keeps " + leftovers());
    collect(owner);
    Set<String> needless = needlessObjects();
    world.check(needless.isEmpty(), () -> "An empty volume keeps " + needless);
  }

  /**
   * All but the identity, two checkpoints, and the journal since the older. A killed host's proofs
   * wait for the next host that asks for one.
   */
  private Set<String> needlessObjects() throws IOException {
    Set<String> keys = new TreeSet<>(cluster.bucket.objects.under("").keySet());
    keys.remove("volume");
    keys.removeIf(key -> key.startsWith(DeletionWatch.PROOFS));
    List<Checkpoint> kept = deletions.keptCheckpoints();
    String base = Journal.key(kept.get(0).journalNumber());
    keys.removeIf(key -> key.startsWith(Journal.PREFIX) && key.compareTo(base) > 0);
    for (Checkpoint checkpoint : kept) {
      keys.remove(checkpoint.key());
      keys.remove(Twins.keyOf(checkpoint.key()));
      Manifest manifest =
          Envelope.MANIFEST.read(
              cluster.bucket.objects, checkpoint.key(), 0, ObjectStore.TO_END, Manifest.parser());
      removeObjectsOf(manifest.getPagesList(), keys);
    }
    return keys;
  }

  /** Walks the tree, since the manifest's own list of objects could be what leaks. */
  private void removeObjectsOf(List<PagePointer> pages, Set<String> keys) throws IOException {
    for (PagePointer page : pages) {
      keys.remove(page.getObject());
      keys.remove(Twins.keyOf(page.getObject()));
      Page read =
          Envelope.PAGE.read(
              cluster.bucket.objects,
              page.getObject(),
              page.getOffset(),
              page.getLength(),
              Page.parser());
      removeObjectsOf(read.getPagesList(), keys);
    }
  }

  /** The hole is too small to pay for a rewrite. */
  private void checkErasure(Member host) throws IOException {
    String secret = "/the secret";
    host.run(
        client -> {
          client.losses(true);
          Commitments.create(client, "/its neighbour");
          Commitments.create(client, secret);
          client.sync();
          client.delete(secret, false);
        });
    Collection<byte[]> blobs = cluster.bucket.objects.under(BlobNames.PREFIX).values();
    // The deadline holds only while a collection takes less than its interval.
    long patience = table.rows.size() > 100 ? RECLAIM_NANOS : PATIENCE_NANOS;
    await(
        patience + cluster.eraseNanos,
        () -> blobs.stream().noneMatch(blob -> new String(blob, ISO_8859_1).contains(secret)),
        () -> "Deleted bytes outlast gc.erase.within");
    world.count(host, "erased in time", "");
  }

  private void deleteEverything(Volume client) throws IOException {
    client.losses(true);
    deleteSnapshots(client, "/");
    for (String name : Listings.names(client, "/")) {
      if (name.startsWith("e")) {
        deleteSnapshots(client, "/" + name);
      }
      client.delete("/" + name, true);
    }
  }

  private static void deleteSnapshots(Volume client, String directory) throws IOException {
    for (String name : Listings.names(client, SnapshotPaths.of(directory, ""))) {
      client.deleteSnapshot(directory, name);
    }
  }

  private static void collect(Member owner) throws IOException {
    owner.call(client -> client.collect(Collect.getDefaultInstance(), progress -> {}));
  }

  private void await(long nanos, BooleanSupplier goal, Supplier<String> violation) {
    long deadline = world.scheduler.nowNanos() + nanos;
    while (!goal.getAsBoolean()) {
      world.check(world.scheduler.nowNanos() < deadline, violation);
      world.sleep(SECONDS);
    }
  }

  private Set<String> blobs() {
    return cluster.bucket.objects.under(BlobNames.PREFIX).keySet();
  }

  /** The root's own rows aside. */
  private List<Key> leftovers() {
    return table.rows.keySet().stream()
        .filter(key -> LASTING_ROWS.indexOf(key.kind()) < 0)
        .filter(key -> !key.equals(Key.named('e', 0, "")) && !key.equals(Key.of('t', 1)))
        .filter(key -> !key.equals(Key.of('s')) || !NO_BLOBS.equals(table.rows.get(key)))
        .toList();
  }
}
