package io.packfs.repair;

import static io.packfs.repair.Repairs.Option.DEEP;
import static io.packfs.testkit.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.BlobRange;
import io.packfs.env.Environment;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobUses;
import io.packfs.master.journal.Journal;
import io.packfs.master.namespace.Rows;
import io.packfs.node.TestVolume;
import io.packfs.protocol.Collect;
import io.packfs.store.ObjectStore;
import io.packfs.testkit.HookedStore;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A check of a volume whose objects are deleted, also while it runs. */
class CollectedFsckTest extends RepairTestBase {
  private TestVolume.Process host;

  @BeforeEach
  void writeACollectedVolume() throws IOException {
    host = volume.set("gc.grace", "0s").start("a");
    host.write("/dir/file", KIB);
    host.write("/dir/other", KIB);
    host.write("/gone", KIB);
    host.client.delete("/gone", false);
    compact(host);
    host.write("/later", KIB);
    host.client.sync();
  }

  @Test
  void prunedEntriesAndCheckpointsAreNoDamage() throws IOException {
    assertThat(volume.bucket.under("journal/")).doesNotContainKey(Journal.key(1));

    assertThat(fsck(DEEP)).as("%s", report).isTrue();
    assertThat(report.get(0)).contains("3 files");
  }

  @Test
  void anIndexThatKeepsADeadBlobIsFoundAndAFullCollectionFreesThat() throws IOException {
    BlobRange range = rangeOf(host, "/later", 0);
    host.collect();
    host.release();
    journal(
        Rows.usesOf(range.getBlob()), BlobUses.newBuilder().setCount(2).setBytes(2 * KIB).build());
    host = volume.start("b");
    host.client.delete("/later", false);
    host.collect();
    assertThat(volume.bucket.under("blobs/")).containsKey(keyOf(range));

    assertThat(fsck()).isFalse();
    assertThat(lines("The collector's index")).singleElement().asString().contains("gc --full");

    host.collect(Collect.newBuilder().setFull(true));
    assertThat(fsck()).as("%s", report).isTrue();
    assertThat(volume.bucket.under("blobs/")).doesNotContainKey(keyOf(range));
  }

  @Test
  void aDeadBlobMayBeGone() throws IOException {
    host.release();
    host = volume.set("gc.grace", "1h").start("a");
    String blob = keyOf(rangeOf(host, "/later", 0));
    host.client.delete("/later", false);
    assertThat(host.collect().getWaitingBytes()).isPositive();
    host.release();
    volume.bucket.delete(blob);

    assertThat(fsck(DEEP)).as("%s", report).isTrue();
    assertThat(salvage()).as("%s", report).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "volume",
        "checkpoints/manifests/",
        "checkpoints/pages/",
        "checkpoints/twins/",
        "journal/",
        "blobs/"
      })
  void aCollectionThatOvertakesTheCheckIsNoDamage(String prefix) throws IOException {
    assertThat(checkBesideACollection(prefix)).as("%s", report).isTrue();
    assertThat(report.get(0)).contains("2 files");
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoints/pages/", "blobs/"})
  void realDamageIsReportedBesideACollection(String prefix) throws IOException {
    BlobRange range = rangeOf(host, "/later", 0);
    flip(keyOf(range), range.getOffset());

    assertThat(checkBesideACollection(prefix)).isFalse();
    assertThat(lines("DAMAGED"))
        .containsExactly("DAMAGED /later: at byte 0, " + keyOf(range) + " fails a checksum");
  }

  @Test
  void aFileThatMovesBeforeItIsReadIsCheckedInItsNewBlob() throws IOException {
    ObjectStore busy =
        onceBeforeAGet(
            "blobs/",
            () -> {
              collect();
              BlobRange range = rangeOf(host, "/dir/file", 0);
              flip(keyOf(range), range.getOffset());
            });

    assertThat(repairs().fsck(busy, Set.of(DEEP), null)).isFalse();
    assertThat(lines("DAMAGED")).singleElement().asString().startsWith("DAMAGED /dir/file");
  }

  @Test
  void aCheckThatIsAlwaysOvertakenFailsAndClaimsNoDamage() {
    ObjectStore busy = new HookedStore(volume.bucket, "checkpoints/manifests/", host::collect);

    assertFails(Kind.UNAVAILABLE, () -> repairs().fsck(busy, Set.of(), null))
        .hasMessageContaining("gc.grace");
    assertThat(report).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoints/manifests/", "checkpoints/pages/", "blobs/"})
  void aMissingObjectIsStillDamageAndPrunedEntriesAreNotBlamed(String prefix) throws IOException {
    host.release();
    String key = volume.bucket.under(prefix).lastKey();
    volume.bucket.delete(key);

    assertThat(fsck(Repairs.Option.READ_ONLY)).isFalse();
    assertThat(lines("DAMAGED OBJECT")).singleElement().asString().contains(key, "missing");
  }

  @Test
  void aFileThatNamesADeadBlobIsDamagedWhileItsBytesAreStillThere() throws IOException {
    BlobId blob = rangeOf(host, "/later", 0).getBlob();
    host.release();
    long size = volume.bucket.stat(BlobNames.key(blob)).orElseThrow().size;
    journal(Rows.blob(blob), BlobRow.newBuilder().setSize(size).setDead(true).build());

    assertThat(fsck()).isFalse();
    assertThat(lines("DAMAGED"))
        .containsExactly("DAMAGED /later: at byte 0, " + BlobNames.key(blob) + " is marked dead");
    assertThat(report).last().asString().contains("packfs salvage");
  }

  @Test
  void theFilesOfSnapshotsAreChecked() throws IOException {
    host.client.createSnapshot("/", "monday");
    String blob = keyOf(rangeOf(host, "/later", 0));
    host.client.delete("/later", false);
    host.collect();
    assertThat(fsck(DEEP)).as("%s", report).isTrue();
    volume.bucket.delete(blob);

    assertThat(fsck()).isFalse();
    assertThat(lines("DAMAGED /"))
        .containsExactly("DAMAGED /.snapshot/monday/later: at byte 0, " + blob + " is missing");
  }

  @Test
  void aCopyShowsThatTheNewestEntriesAreGone() throws IOException {
    Map<String, byte[]> older = new TreeMap<>(volume.bucket.under(""));
    host.makeDirectory("/new");
    collect();
    host.crash();
    volume.bucket.under("").keySet().removeIf(key -> !key.startsWith("blobs/"));
    volume.bucket.under("").putAll(older);

    assertThat(fsck()).isFalse();
    assertThat(lines("DAMAGED")).singleElement().asString().contains("all later entries");
  }

  private boolean checkBesideACollection(String prefix) throws IOException {
    return repairs().fsck(onceBeforeAGet(prefix, this::collect), Set.of(DEEP), null);
  }

  /** Deletes every checkpoint and entry that there was, and the blob of /dir. */
  private void collect() throws IOException {
    host.client.delete("/dir/other", false);
    compact(host);
  }

  /** GETs run in parallel, and all wait for the work. */
  private ObjectStore onceBeforeAGet(String prefix, Environment.Work work) {
    AtomicBoolean done = new AtomicBoolean();
    return new HookedStore(
        volume.bucket,
        prefix,
        () -> {
          synchronized (done) {
            if (!done.getAndSet(true)) {
              work.run();
            }
          }
        });
  }
}
