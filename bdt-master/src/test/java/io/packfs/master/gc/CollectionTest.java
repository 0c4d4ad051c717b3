package io.packfs.master.gc;

import static io.packfs.testkit.Checks.assertFails;
import static io.packfs.testkit.Checks.bytes;
import static io.packfs.testkit.Checks.eventually;
import static io.packfs.testkit.Checks.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.api.SafetyRule;
import io.packfs.client.PackInput;
import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.error.PackException.Kind;
import io.packfs.master.MasterTestBase;
import io.packfs.master.journal.Twins;
import io.packfs.protocol.Collect;
import io.packfs.protocol.CollectReport;
import io.packfs.protocol.Inode;
import io.packfs.testkit.TestProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CollectionTest extends MasterTestBase {
  private static final Collect.Builder ALL = Collect.newBuilder().setCompactAll(true);

  private TestProcess process;

  @BeforeEach
  void startWithNoGrace() throws IOException {
    process = volume.set("gc.grace", "0s").start("a");
  }

  @Test
  void aDeletedTreeLeavesTheBucket() throws IOException {
    writeFiles("/gone", 50, KIB);
    process.client.sync();
    process.write("/kept", KIB);
    process.client.delete("/gone", true);

    CollectReport report = process.collect();

    assertThat(report.getDeadBlobs()).isEqualTo(1);
    assertThat(report.getWaitingBytes()).isZero();
    assertThat(volume.bucket.under("blobs/")).hasSize(1);
    assertThat(volume.bucket.under("checkpoints/manifests/")).hasSize(2);
    process.release();
    volume.start("b").assertHas("/kept", KIB);
  }

  @Test
  void aDeadBlobStaysForTheGrace() throws IOException {
    restartWith("gc.grace", "1h");
    process.write("/gone", KIB);
    PackInput open = process.client.open("/gone");
    process.client.delete("/gone", false);

    assertThat(process.collect().getWaitingBytes()).isGreaterThan(KIB);
    process.env.jump(Duration.ofMinutes(50));
    assertThat(process.collect().getWaitingBytes()).isGreaterThan(KIB);
    assertThat(open.readAllBytes()).isEqualTo(bytes("/gone", KIB));

    process.env.jump(Duration.ofMinutes(11));
    assertThat(process.collect().getWaitingBytes()).isZero();
    assertThat(volume.bucket.under("blobs/")).isEmpty();
  }

  @Test
  void aMasterCollectsInTheBackgroundAndThenRests() throws IOException {
    volume.set("gc.interval", "1h");
    restartWith("gc.grace", "1h");
    process.write("/gone", KIB);
    process.client.delete("/gone", false);
    process.client.sync();

    process.passTimeUntil(Duration.ofMinutes(1), () -> volume.bucket.under("blobs/").isEmpty());

    AtomicInteger quietHours = new AtomicInteger();
    AtomicLong newest = new AtomicLong();
    process.passTimeUntil(
        Duration.ofHours(1),
        () -> {
          long number = volume.newestEntry().getNumber();
          quietHours.set(newest.getAndSet(number) == number ? quietHours.get() + 1 : 0);
          return quietHours.get() > 50;
        });
  }

  @Test
  void aBlobIsRewrittenOnlyIfItsDeadBytesCostMoreThanThat() throws IOException {
    writeFiles("/d", 100, 8 * KIB);
    process.client.sync();
    process.client.delete("/d/0", false);
    assertThat(process.collect().getRewrittenBlobs()).isZero();

    for (int i = 1; i < 50; i++) {
      process.client.delete("/d/" + i, false);
    }
    assertThat(process.collect().getRewrittenBlobs()).isEqualTo(1);

    assertThat(volume.bytesUnder("blobs/")).isBetween(400L * KIB, 410L * KIB);
    process.assertHas("/d/50", 8 * KIB);
  }

  @Test
  void aDryRunPricesWhatACollectionThenDoes() throws IOException {
    writeFiles("/d", 100, 8 * KIB);
    process.write("/other/kept", 8 * KIB);
    process.client.delete("/d", true);
    process.client.sync();
    Set<String> blobs = Set.copyOf(volume.bucket.under("blobs/").keySet());

    CollectReport planned = process.collect(Collect.newBuilder().setDryRun(true));

    assertThat(volume.bucket.under("blobs/").keySet()).isEqualTo(blobs);
    assertThat(planned.getWrittenBytes()).isEqualTo(8 * KIB);
    assertThat(planned.getDollars()).isEqualTo(0.005 / 1000 + 0.0004 / 1000);
    CollectReport done = process.collect();
    assertThat(done.toBuilder().clearDeletedBytes().clearDeletedObjects().build())
        .isEqualTo(planned);
  }

  @Test
  void theSmallBlobsOfBarriersAreMergedAndLaidOutByDirectory() throws IOException {
    for (int i = 0; i < 20; i++) {
      process.write("/d" + i % 2 + "/" + (char) ('a' + i), 100);
      process.client.sync();
    }
    Map<String, Inode> before = process.files();

    process.collect();

    assertThat(volume.bucket.under("blobs/")).hasSize(1);
    long offset = 0;
    for (Map.Entry<String, Inode> file : process.files().entrySet()) {
      assertThat(file.getValue().getExtents(0).getStored().getOffset()).isEqualTo(offset);
      assertThat(file.getValue().getAttributes())
          .isEqualTo(before.get(file.getKey()).getAttributes());
      process.assertHas(file.getKey(), 100);
      offset += 100;
    }
    assertThat(process.collect().getRewrittenBlobs()).isZero();
  }

  @Test
  void aDeadlineForcesOutBytesThatCostNothing() throws IOException {
    volume.set("gc.interval", "1h");
    restartWith("gc.erase.within", "1d");
    // In one message, so that they share a blob.
    process.client.put(
        Stream.of("/secret", "/kept")
            .map(path -> new SmallFile(path, 0644, bytes(path, 100)))
            .toList());
    process.client.delete("/secret", false);
    assertThat(process.collect().getRewrittenBlobs()).isZero();
    assertThat(volume.holds(bytes("/secret", 100))).isTrue();

    process.env.jump(Duration.ofHours(21));
    process.collect();

    assertThat(volume.holds(bytes("/secret", 100))).isFalse();
    process.assertHas("/kept", 100);
  }

  @ParameterizedTest
  @ValueSource(strings = {"buffered", "packed", "renamed", "large"})
  void anOpenFileIsReadToItsEndAfterItsBlobIsCollected(String kind) throws IOException {
    int length = kind.equals("large") ? 17 << 20 : 300 * KIB;
    process.write("/d/file", length);
    process.write("/gone", KIB);
    if (!kind.equals("buffered")) {
      process.client.sync();
    }
    PackInput in = process.client.open("/d/file");
    process.client.truncate("/d/file", length - 1);
    process.client.delete("/gone", false);
    if (kind.equals("renamed")) {
      process.rename("/d", "/e");
    }
    Set<String> old = Set.copyOf(volume.bucket.under("blobs/").keySet());

    process.collect(ALL);

    assertThat(volume.bucket.under("blobs/").keySet()).doesNotContainAnyElementsOf(old);
    assertThat(in.readNBytes(length - 1))
        .isEqualTo(Arrays.copyOf(bytes("/d/file", length), length - 1));
  }

  @Test
  void aStreamThatOutlivesATruncateAndAnAppendReportsNoDamage() throws IOException {
    process.write("/file", 10);
    process.client.sync();
    PackInput in = process.client.open("/file");
    process.client.truncate("/file", 0);
    process.collect();
    try (PackOutput out = process.client.append("/file")) {
      out.write(bytes("new", 10));
    }

    assertThat(in.readAllBytes()).isEqualTo(bytes("new", 10));
  }

  @Test
  void aScanThatFailsHalfwayDeletesNothing() throws IOException {
    for (int i = 0; i < 2000; i++) {
      process.write("/d/" + i + "-".repeat(100), 10);
    }
    process.collect();
    process.write("/gone", KIB);
    process.client.delete("/gone", false);
    process.client.sync();
    byte[] pages = volume.bucket.under("checkpoints/pages/").firstEntry().getValue();
    pages[pages.length / 2] ^= 1;
    volume.bucket.under("checkpoints/twins/").clear();
    Set<String> objects = Set.copyOf(volume.bucket.under("").keySet());

    assertFails(Kind.DAMAGED, () -> process.collect(Collect.newBuilder().setDedup(true)))
        .hasMessageContaining("finding what is in use");

    assertThat(volume.bucket.under("").keySet()).containsAll(objects);
  }

  @Test
  @SafetyRule("a swap changes the inode")
  void theCopyOfALargeFileIsKnownToBeInUse() throws IOException {
    process.write("/large", 17 << 20);
    process.client.truncate("/large", 16_900 * KIB);
    process.collect();

    process.collect(ALL);
    process.collect(ALL);

    process.assertHas("/large", 16_900 * KIB);
  }

  @Test
  void anIndexWhoseCheckpointIsGoneIsMadeAnew() throws IOException {
    restartWith("gc.grace", "1h");
    process.write("/kept", KIB);
    process.collect();
    String indexed = volume.newestEntry().getCheckpoint();
    process.client.createSnapshot("/", "for its checkpoint");
    volume.bucket.delete(indexed);
    volume.bucket.delete(Twins.keyOf(indexed));

    assertThat(process.collect().getLiveBytes()).isEqualTo(KIB);
  }

  @Test
  void damagedBytesAreNotCopiedAndTheirBlobStays() throws IOException {
    writeFiles("/d", 3, KIB);
    process.client.delete("/d/2", false);
    process.client.sync();
    var blob = volume.bucket.under("blobs/").firstEntry();
    blob.getValue()[5] ^= 1;

    assertThat(process.collect(ALL).getDamagedExtents()).isEqualTo(1);

    process.assertHas("/d/1", KIB);
    blob.getValue()[5] ^= 1;
    assertThat(volume.bucket.under("blobs/")).containsKey(blob.getKey());
    process.assertHas("/d/0", KIB);
  }

  @Test
  void aFileThatChangesWhileItIsCopiedKeepsItsNewBytes() throws Exception {
    writeFiles("/d", 4, KIB);
    process.client.delete("/d/3", false);
    process.client.sync();
    process.store.holdPuts("blobs/");
    Future<?> collection = inBackground(() -> process.collect(ALL));
    eventually(() -> !process.store.held().isEmpty());

    process.write("/d/0", 10);
    process.rename("/d/1", "/moved");
    process.store.heal();
    volume.finish(collection);

    process.assertHas("/d/0", 10);
    assertThat(process.read("/moved")).isEqualTo(bytes("/d/1", KIB));
    process.collect(ALL);
    assertThat(volume.bytesUnder("blobs/")).isLessThan(3L * KIB);
  }

  @Test
  @SafetyRule("copies are never adopted")
  void aStrayCopyOfAnAppendIsNotTakenForTheRestOfTheWriteBeforeIt() throws Exception {
    PackOutput cutOff = process.create("/log");
    cutOff.write(bytes("first", KIB));
    cutOff.hsync();
    process.crash();
    volume.run(() -> process = volume.start("b"));
    try (PackOutput out = process.client.append("/log")) {
      out.write(bytes("second", KIB));
    }
    process.client.sync();
    int blobs = volume.bucket.under("blobs/").size();
    process.store.holdPuts("blobs/");
    TestProcess copier = process;
    inBackground(() -> copier.collect(ALL));
    eventually(() -> !copier.store.held().isEmpty());
    copier.store.holdPuts("journal/");
    copier.store.letThrough(copier.store.held().get(0));
    eventually(() -> volume.bucket.under("blobs/").size() > blobs);
    copier.crash();

    volume.run(() -> process = volume.start("c"));

    assertThat(process.files()).containsOnlyKeys("/log");
  }

  @Test
  void aCopyThatNoSwapFollowedIsCollected() throws Exception {
    writeFiles("/d", 2, KIB);
    process.client.delete("/d/1", false);
    process.client.sync();
    process.store.holdPuts("blobs/");
    TestProcess first = process;
    inBackground(() -> first.collect(ALL));
    eventually(() -> !first.store.held().isEmpty());
    first.store.holdPuts("journal/");
    first.store.letThrough(first.store.held().get(0));
    eventually(() -> volume.bucket.under("blobs/").size() == 2);
    first.crash();

    process = volume.start("a");
    process.collect(ALL);

    assertThat(volume.bucket.under("blobs/")).hasSize(1);
    assertThat(process.files()).containsOnlyKeys("/d/0");
    process.assertHas("/d/0", KIB);
  }

  @Test
  void aSliceSurvivesACollectionBetweenItsPutAndItsReport() throws IOException {
    restartWith("large.file.size", "64k");
    restartWith("blob.size", "128k");
    byte[] content = bytes("/large", 500 * KIB);
    try (PackOutput out = process.create("/large")) {
      out.write(content);
      eventually(() -> volume.bucket.under("blobs/").size() == 5);
      process.collect(ALL);
    }

    process.collect(ALL);

    process.assertHas("/large", 500 * KIB);
  }

  @Test
  void aSliceThatOvertookAnEarlierOneSurvivesCompaction() throws Exception {
    volume.set("large.file.size", "64k");
    restartWith("blob.size", "2m");
    process.write("/small", KIB);
    process.client.sync();
    int length = 2200 * KIB;
    PackOutput out = process.create("/large");
    process.store.holdPuts("blobs/");
    out.write(bytes("/large", length));
    eventually(() -> process.store.held().size() == 1);
    String first = process.store.held().get(0);
    Future<?> closing = inBackground(out::close);
    eventually(() -> process.store.held().size() == 2);
    process.store.letThrough(process.store.held().get(1));
    eventually(() -> volume.bucket.under("blobs/").size() == 2);
    Future<?> collection = inBackground(() -> process.collect(ALL));
    eventually(
        () -> {
          process.store.held().stream()
              .filter(key -> !key.equals(first))
              .forEach(process.store::letThrough);
          return collection.isDone();
        });
    volume.finish(collection);
    process.store.heal();
    volume.finish(closing);

    process.assertHas("/large", length);
  }

  @Test
  @SafetyRule("a reader finds a renamed file")
  void aRenamedFileIsReadBackwardsAfterCompaction() throws Exception {
    byte[] content = bytes("/d/file", 8 * KIB);
    try (PackOutput out = process.create("/d/file")) {
      for (int i = 0; i < 8; i++) {
        out.write(content, i * KIB, KIB);
        out.hflush();
      }
    }
    process.write("/gone", KIB);
    process.client.sync();
    PackInput in = process.client.open("/d/file");
    in.checksums(8 * KIB, (crc, bytes) -> {});
    process.client.delete("/gone", false);
    process.rename("/d", "/e");
    process.collect(ALL);

    in.seek(7 * KIB);
    in.readNBytes(KIB);
    in.seek(0);
    assertThat(in.readAllBytes()).isEqualTo(content);
  }

  @Test
  void theSlicesOfAnAbandonedUploadAreCollected() throws IOException {
    restartWith("large.file.size", "64k");
    restartWith("blob.size", "128k");
    PackOutput out = process.create("/large");
    out.write(bytes("/large", 100 * KIB));
    eventually(() -> !volume.bucket.under("blobs/").isEmpty());
    process.client.delete("/large", false);

    process.collect();

    assertThat(volume.bucket.under("blobs/")).isEmpty();
    assertFails(Kind.LEASE_LOST, out::close);
  }

  @Test
  void theOlderCopyOfALostFileStaysUntilTheLossIsAccepted() throws IOException {
    process.write("/file", KIB);
    process.client.sync();
    process.client.delete("/file", false);
    process.write("/file", 2 * KIB);
    process.crash();
    Files.move(volume.spool("a"), directory.resolve("away"));
    process = volume.start("a");

    assertThat(process.collect().getHeldBlobs()).isEqualTo(1);
    assertThat(volume.holds(bytes("/file", KIB))).isTrue();

    process.client.losses(true);
    process.collect();
    assertThat(volume.bucket.under("blobs/")).isEmpty();
  }

  @Test
  void anOlderCopyStaysAlsoIfOnlyRecoveryAdoptedItsBlob() throws IOException {
    process.write("/file", KIB);
    process.client.delete("/file", false);
    PackOutput replacement = process.create("/file");
    process.store.holdPuts("blobs/");
    Future<?> barrier = inBackground(process.client::sync);
    eventually(() -> !process.store.held().isEmpty());
    // The blob's row follows these bytes, and so stays out of the journal.
    replacement.write(new byte[KIB]);
    replacement.close();
    process.store.letThrough(process.store.held().get(0));
    volume.finish(barrier);
    process.crash();
    volume.run(() -> process = volume.start("b"));

    assertThat(process.collect().getHeldBlobs()).isEqualTo(1);
    assertThat(volume.holds(bytes("/file", KIB))).isTrue();
  }

  @Test
  void aLossHoldsWhatDiedAroundItEvenIfTheLostFileIsDeletedAndNothingElse() throws IOException {
    process.write("/output", KIB);
    process.client.sync();
    process.write("/other", KIB);
    process.client.sync();
    process.client.delete("/output", false);
    process.write("/attempt", 2 * KIB);
    process.crash();
    Files.move(volume.spool("a"), directory.resolve("away"));
    process = volume.start("a");
    process.client.delete("/attempt", false);
    process.collect();

    process.client.delete("/other", false);
    process.collect();

    assertThat(volume.holds(bytes("/output", KIB))).isTrue();
    assertThat(volume.holds(bytes("/other", KIB))).isFalse();
  }

  @Test
  void aLossHoldsAnOlderCopyThatReachedTheBucketOnlyAfterIt() throws IOException {
    process.write("/lost", KIB);
    process.crash();
    Files.move(volume.spool("a"), directory.resolve("away"));
    process = volume.start("a");
    process.write("/older", KIB);
    process.client.delete("/older", false);

    assertThat(process.collect().getHeldBlobs()).isEqualTo(1);

    assertThat(volume.holds(bytes("/older", KIB))).isTrue();
  }

  @Test
  void deadBlobsGoEvenIfNoCopyCanBeWritten() throws IOException {
    restartWith("timeout", "1s");
    process.write("/gone", KIB);
    process.client.sync();
    writeFiles("/d", 2, KIB);
    process.client.delete("/gone", false);
    process.client.delete("/d/0", false);
    process.client.sync();
    process.store.failPuts("blobs/");

    assertFails(Kind.UNAVAILABLE, () -> process.collect(ALL)).hasMessageContaining("compacting");

    assertThat(volume.holds(bytes("/gone", KIB))).isFalse();
    process.assertHas("/d/1", KIB);
  }

  @Test
  void aNewDeadlineWakesAVolumeThatWasAtRest() throws IOException {
    writeFiles("/d", 2, 100);
    process.client.delete("/d/0", false);
    process.collect();
    process.collect();
    volume.set("gc.interval", "1h");

    restartWith("gc.erase.within", "3h");

    process.passTimeUntil(Duration.ofMinutes(1), () -> !volume.holds(bytes("/d/0", 100)));
  }

  @Test
  void overwritingTheSameFilesLevelsOff() throws IOException {
    Random random = new Random(1);
    List<Long> sizes = new ArrayList<>();
    List<Integer> counts = new ArrayList<>();
    writeFiles("/d", 200, 8 * KIB);
    for (int round = 0; round < 60; round++) {
      for (int i = 0; i < 40; i++) {
        process.write("/d/" + random.nextInt(200), 8 * KIB);
      }
      process.collect();
      sizes.add(volume.bytesUnder(""));
      counts.add(volume.bucket.under("").size());
    }

    assertThat(Collections.max(sizes)).isLessThan(200L * 8 * KIB * 13 / 10);
    assertThat(Collections.max(counts)).isLessThan(25);
  }

  @Test
  void aReaderOfTheBucketGoesOnAfterItsCheckpointIsPruned() throws IOException {
    writeFiles("/d", 2, KIB);
    process.collect();
    TestProcess reader = volume.set("read.only", "true").start("reader");
    PackInput in = reader.client.open("/d/0");
    process.client.delete("/d/1", false);

    process.collect(ALL);

    assertThat(in.readAllBytes()).isEqualTo(bytes("/d/0", KIB));
  }

  @Test
  void theGraceOfWhoeverAsksCounts() throws IOException {
    restartWith("gc.grace", "1h");
    process.write("/gone", KIB);
    process.client.delete("/gone", false);

    volume.set("gc.grace", "0s").startClient("b").collect();

    assertThat(volume.bucket.under("blobs/")).isEmpty();
  }

  @Test
  @SafetyRule("a collection adopts unknown blobs")
  void aBlobThatLandsLateAndIsNeverReportedIsCollected() throws IOException {
    process.write("/gone", KIB);
    process.client.sync();
    Map<String, byte[]> late = Map.copyOf(volume.bucket.under("blobs/"));
    process.client.delete("/gone", false);
    process.collect();
    process.collect();
    assertThat(volume.bucket.under("blobs/")).isEmpty();

    // As a PUT does that was given up on, and is applied long after its retry.
    volume.bucket.under("").putAll(late);
    process.collect();

    assertThat(volume.bucket.under("blobs/")).isEmpty();
  }

  private void restartWith(String key, String value) throws IOException {
    process.release();
    process = volume.set(key, value).start("a");
  }

  private void writeFiles(String parent, int count, int length) throws IOException {
    for (int i = 0; i < count; i++) {
      process.write(parent + "/" + i, length);
    }
  }
}
