package io.packfs.repair;

import static io.packfs.testkit.Checks.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.packfs.client.PackOutput;
import io.packfs.format.Envelope;
import io.packfs.format.Manifest;
import io.packfs.format.PagePointer;
import io.packfs.node.TestVolume;
import io.packfs.protocol.Collect;
import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A salvage of a volume that was compacted, deduplicated and pruned, and has snapshots. */
class CollectedSalvageTest extends RepairTestBase {
  private static final byte[] MORE = bytes("more", 50);

  private TestVolume.Process host;

  @BeforeEach
  void startWithNoGrace() throws IOException {
    host = volume.set("gc.grace", "0s").start("a");
  }

  @Test
  void aSoundVolumeIsCopiedExactlyAndItsSnapshotsBecomeDirectories() throws IOException {
    host.write("/dir/old", 100);
    host.makeDirectory("/dir/empty");
    host.label("/dir", "user.a", ByteString.copyFromUtf8("b"));
    host.client.createSnapshot("/dir", "monday");
    host.client.delete("/dir/old", false);
    host.write("/dir/new", 200);
    compactAway();
    host.release();

    assertThat(salvage()).as("%s", report).isTrue();
    String monday = "/lost+found/dir/salvaged-snapshots/monday";
    assertThat(lines("SNAPSHOT"))
        .containsExactly(
            "SNAPSHOT /dir/.snapshot/monday: it is now the ordinary directory " + monday);
    assertThat(copy.files()).containsOnlyKeys("/dir/new", monday + "/old");
    assertThat(copy.read(monday + "/old")).isEqualTo(bytes("/dir/old", 100));
    assertThat(copy.client.status(monday + "/empty").getDirectory()).isTrue();
    assertThat(copy.client.extendedAttributes(monday)).containsOnlyKeys("user.a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"checkpoints/manifests/", "checkpoints/pages/"})
  void theOlderCheckpointThatIsKeptReplacesADamagedOneExactly(String prefix) throws IOException {
    host.write("/old", 10);
    compactAway();
    host.write("/new", 20);
    host.client.delete("/old", false);
    checkpointAndRelease(host);
    flipWithTwin(volume.bucket.under(prefix).lastKey(), 20);

    assertThat(salvage()).as("%s", report).isTrue();
    assertThat(lines("DAMAGED")).hasSize(1);
    assertThat(copy.files()).containsOnlyKeys("/new");
  }

  @Test
  void aCompactedFileComesBackAtItsLatestPath() throws IOException {
    host.write("/staging/file", 100);
    host.write("/file", 10);
    host.write("/pins-the-blob", 10);
    host.client.sync();
    Map<String, byte[]> originals = Map.copyOf(volume.bucket.under("blobs/"));
    host.client.delete("/file", false);
    host.rename("/staging/file", "/file");
    host.setMode("/file", 0600);
    compactAway();
    volume.bucket.under("").putAll(originals);

    salvageFromFooters();
    assertThat(copy.read("/file")).isEqualTo(bytes("/staging/file", 100));
    assertThat(copy.client.status("/file").getAttributes().getMode()).isEqualTo(0600);
    assertThat(copy.files()).doesNotContainKey("/staging/file");
  }

  @Test
  void changesBeforeAndAfterACompactionAreJoinedWithIt() throws IOException {
    for (String path :
        List.of("/appended", "/cut", "/cut-later", "/replaced", "/joined", "/part")) {
      host.write(path, 200 * KIB);
    }
    append(host, "/appended", MORE);
    host.client.truncate("/cut", 150 * KIB);
    host.client.concat("/joined", List.of("/part"));
    compactAway();
    append(host, "/appended", MORE);
    append(host, "/cut", MORE);
    host.client.truncate("/cut-later", 140 * KIB);
    append(host, "/cut-later", MORE);
    host.write("/replaced", 10);
    Map<String, byte[]> expected = new TreeMap<>();
    for (String path : host.files().keySet()) {
      expected.put(path, host.read(path));
    }

    salvageFromFooters();
    assertThat(lines("PARTIAL")).isEmpty();
    for (String path : expected.keySet()) {
      assertThat(copy.read(path)).as(path).isEqualTo(expected.get(path));
    }
  }

  @Test
  void aCopyOfSomeExtentsIsJoinedWithTheOthers() throws IOException {
    // A blob of this size is neither merged nor worth rewriting.
    host.write("/file", 4200 * KIB);
    host.client.sync();
    append(host, "/file", MORE);
    host.write("/gone", 100 * KIB);
    host.client.sync();
    append(host, "/file", bytes("tail", 4200 * KIB));
    host.client.truncate("/file", 8400 * KIB);
    host.client.delete("/gone", false);
    host.rename("/file", "/moved");
    assertThat(host.collect().getRewrittenBlobs()).isEqualTo(1);
    byte[] expected = host.read("/moved");

    salvageFromFooters();
    assertThat(copy.files()).containsOnlyKeys("/moved");
    assertThat(copy.read("/moved")).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFileThatWasOpenWhenItWasCompactedIsWholeOnlyIfItWasClosed(boolean closed)
      throws IOException {
    PackOutput out = host.create("/log");
    out.write(MORE);
    out.hflush();
    compactAway();
    out.write(MORE);
    out.hflush();
    if (closed) {
      out.close();
    }

    salvageFromFooters();
    String path = closed ? "/log" : "/lost+found/log.partial";
    assertThat(copy.files()).containsOnlyKeys(path);
    assertThat(copy.read(path)).isEqualTo(join(MORE, MORE));
  }

  @Test
  void aFileWhoseMiddleWasDeduplicatedIsPartial() throws IOException {
    appendADuplicate("/file", 100);
    append(host, "/file", bytes("end", 10));

    salvageFromFooters();
    assertThat(copy.files())
        .containsOnlyKeys("/twin", "/lost+found/file.partial", "/lost+found/file.from-150.partial");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bytesThatATruncateTookNeverStandInForAnUnknownMiddle(boolean compacted) throws IOException {
    appendADuplicate("/file", 4200 * KIB + MORE.length, 4200 * KIB);
    append(host, "/file", bytes("end", 10));
    if (compacted) {
      Map<String, byte[]> before = Map.copyOf(volume.bucket.under("blobs/"));
      String twin = keyOf(rangeOf(host, "/twin", 0));
      host.write("/gone", 100 * KIB);
      host.client.delete("/gone", false);
      assertThat(host.collect().getRewrittenBlobs()).isEqualTo(1);
      assertThat(volume.bucket.under("blobs/")).containsKeys(twin).hasSize(before.size() + 1);
    }

    salvageFromFooters();
    assertThat(copy.files()).containsOnlyKeys("/twin", "/lost+found/file.partial");
    assertThat(lines("PARTIAL")).singleElement().asString().contains("before a truncate");
  }

  @Test
  void aStaleRowDoesNotStandInForADeduplicatedEndThatFellInAGap() throws IOException {
    host.write("/log", 50);
    for (int extent = 1; extent < 6; extent++) {
      append(host, "/log", bytes(extent, 50));
    }
    List<String> gap =
        journaled(
            host,
            () -> {
              host.client.truncate("/log", 210);
              append(host, "/log", MORE);
            });
    host.setMode("/log", 0600);
    host.release();
    gap.forEach(volume.bucket::delete);
    // As a deduplication of the append would.
    volume.bucket.delete(volume.bucket.under("blobs/").lastKey());

    salvage();
    assertThat(copy.files()).containsOnlyKeys("/lost+found/log.partial");
  }

  @Test
  void aDeduplicatedFileComesBackOnceTheBytesThatItSharesAreCompacted() throws IOException {
    appendADuplicate("/file", 0);
    host.client.sync();
    compactAway();

    salvageFromFooters();
    assertThat(copy.read("/file")).isEqualTo(MORE);
    assertThat(copy.read("/twin")).isEqualTo(MORE);
  }

  @Test
  void aCopyOfTheMiddleOfAnExtentLeavesBothOfItsEnds() throws IOException {
    byte[] shared = bytes("shared", 1500 * KIB);
    byte[] whole = join(join(bytes("start", 1500 * KIB), shared), bytes("end", 1500 * KIB));
    host.write("/gone", 5000 * KIB);
    try (PackOutput out = host.create("/twin")) {
      out.write(shared);
    }
    host.client.sync();
    try (PackOutput out = host.create("/file")) {
      out.write(whole);
    }
    host.client.sync();
    // With no horizon, no blob is worth rewriting.
    host.collect(Collect.newBuilder().setDedup(true).putSettings("gc.horizon", "0s"));
    String own = keyOf(rangeOf(host, "/file", 0));
    byte[] original = volume.bucket.under("").get(own);
    // Damaged bytes are not copied, so only the shared ones move.
    volume.bucket.under("").put(own, new byte[original.length]);
    host.client.delete("/gone", false);
    host.client.delete("/twin", false);
    compact(host);
    volume.bucket.under("").put(own, original);
    assertThat(volume.bucket.under("blobs/")).hasSize(2);

    salvageFromFooters();
    assertThat(copy.files()).containsOnlyKeys("/file");
    assertThat(copy.read("/file")).isEqualTo(whole);
  }

  @Test
  void aFileOfASnapshotThatOnlyAFooterKnowsGoesWhereSnapshotsDo() throws IOException {
    host.write("/dir/file", 100);
    host.client.createSnapshot("/dir", "monday");
    host.client.delete("/dir/file", false);
    compactAway();

    salvageFromFooters();
    assertThat(copy.files()).containsOnlyKeys("/lost+found/dir/salvaged-snapshots/monday/file");
    assertThat(lines("SNAPSHOT")).hasSize(1);
  }

  @Test
  void aCompactedFileThatWasDeletedStaysDeletedBesideAGap() throws IOException {
    host.write("/deleted", 100);
    host.write("/kept", 100);
    compactAway();
    host.client.delete("/deleted", false);
    List<String> gap = journaled(host, () -> host.write("/new", 10));
    host.release();
    gap.forEach(volume.bucket::delete);

    salvage();
    assertThat(copy.files()).containsOnlyKeys("/kept", "/new");
  }

  @Test
  void aFileThatOnlyDeadBlobsHaveIsSetAsideWhenTheCheckpointsAreLost() throws IOException {
    host.write("/dir/deleted", 100);
    host.write("/kept", 100);
    compactAway();
    host.release();
    host = volume.set("gc.grace", "1h").start("a");
    host.client.delete("/dir", true);
    host.collect(Collect.newBuilder().setCompactAll(true));
    host.release();
    volume.bucket.under("checkpoints/").clear();

    salvage();
    assertThat(copy.files()).containsOnlyKeys("/kept", "/lost+found/dir/deleted");
  }

  @Test
  void aLostPageWithNoNamesBringsNoDeletedFileBack() throws IOException {
    host.write("/deleted", 100);
    host.write("/kept", 100);
    ByteString label = ByteString.copyFrom(bytes("label", 2 * KIB));
    host.label("/kept", "user.a", label);
    host.label("/", "user.a", label);
    host.client.delete("/deleted", false);
    host.env.divideThresholds(64);
    host.collect();
    host.release();
    // Each checkpoint's last page has only extended attributes.
    Set<PagePointer> lastPages = new HashSet<>();
    for (String key : volume.bucket.under("checkpoints/manifests/").keySet()) {
      Manifest manifest =
          Envelope.MANIFEST.read(volume.bucket, key, 0, ObjectStore.TO_END, Manifest.parser());
      lastPages.add(manifest.getPages(manifest.getPagesCount() - 1));
    }
    lastPages.forEach(page -> flipWithTwin(page.getObject(), page.getOffset() + 20));

    assertThat(salvage()).isFalse();
    assertThat(lines("UNKNOWN The extended attributes")).isNotEmpty();
    assertThat(copy.files()).containsOnlyKeys("/kept");
  }

  private void appendADuplicate(String path, int length) throws IOException {
    appendADuplicate(path, length, length);
  }

  /** Leaves no footer that says where the appended bytes are: the file shares those of /twin. */
  private void appendADuplicate(String path, int written, int kept) throws IOException {
    try (PackOutput out = host.create("/twin")) {
      out.write(MORE);
    }
    host.client.sync();
    host.write(path, written);
    host.client.sync();
    host.client.truncate(path, kept);
    append(host, path, MORE);
    host.client.sync();
    String own = keyOf(rangeOf(host, path, kept == 0 ? 0 : 1));
    host.collect(Collect.newBuilder().setDedup(true));
    assertThat(volume.bucket.under("blobs/")).doesNotContainKey(own);
  }

  /** Leaves only copies. */
  private void compactAway() throws IOException {
    host.write("/hole", 10);
    host.client.delete("/hole", false);
    host.client.sync();
    Set<String> originals = Set.copyOf(volume.bucket.under("blobs/").keySet());
    compact(host);
    assertThat(volume.bucket.under("blobs/").keySet()).doesNotContainAnyElementsOf(originals);
  }

  private void salvageFromFooters() throws IOException {
    host.client.sync();
    host.crash();
    volume.bucket.under("").keySet().removeIf(key -> !key.startsWith("blobs/"));
    assertThat(salvage()).isFalse();
  }
}
