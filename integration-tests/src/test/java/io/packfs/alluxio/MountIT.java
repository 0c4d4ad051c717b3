package io.packfs.alluxio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.packfs.harness.Child;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Trees;
import io.packfs.store.ObjectStore;
import io.packfs.store.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One running Alluxio, in which each test mounts volumes of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(ExecutionMode.SAME_THREAD)
@ResourceLock("engine")
class MountIT {
  private static final String[] NEVER_FLUSHING = {
    "fs.pack.flush.interval=1h", "fs.pack.max.lag=2h"
  };
  private static final int LARGE_BYTES = 40 << 20;

  private final Sandbox sandbox = new Sandbox();
  private Cluster cluster;
  private Client client;
  private Store store;

  @BeforeAll
  void startAlluxio() throws Exception {
    sandbox.beforeEach(null);
    cluster = new Cluster(sandbox);
    client = cluster.client;
  }

  @AfterAll
  void stopAlluxio() throws IOException {
    sandbox.afterEach(null);
  }

  @BeforeEach
  void useANewStoreAndBothWorkers() {
    store = Store.onS3();
    client.use(cluster.first, cluster.second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"THROUGH", "CACHE_THROUGH"})
  void filesReadBackFromEitherWorkerWhileBufferedAndOncePacked(String type) throws Exception {
    writeAndReadBack(type, 200);
  }

  @Tag("engines")
  @ParameterizedTest
  @ValueSource(strings = {"THROUGH", "CACHE_THROUGH"})
  void soDoFiveThousand(String type) throws Exception {
    writeAndReadBack(type, 5000);
  }

  @Tag("engines")
  @Test
  void soDoFiveThousandThatAlluxioPersistsLater() throws Exception {
    cluster.startJobService();
    writeAndReadBack("ASYNC_THROUGH", 5000);
  }

  private void writeAndReadBack(String type, int count) throws Exception {
    String mount = "/" + type + count;
    Path tree = Samples.add(smallFiles(count), "large", LARGE_BYTES);
    cluster.mount(mount, store, NEVER_FLUSHING);

    // Not the mount point, where Alluxio keeps the drafts of what it persists.
    String directory = mount + "/files";
    client.put(tree, directory, type).output();
    client.free(directory);

    compareThroughEachWorker(tree, directory);
    long packedEarly = blobBytes() - LARGE_BYTES;
    sandbox.newMachine(store).sync().output();
    // A worker pushes its first few files at once, in case it slept through a barrier.
    assertThat(packedEarly).isLessThan((blobBytes() - LARGE_BYTES) / 2);
    compareThroughEachWorker(tree, directory);
  }

  @Tag("engines")
  @Test
  void writeRequestsFollowTheTimeTakenAndNotTheFileCount() throws Exception {
    Path tree = smallFiles(5000);
    cluster.mount("/counted", store.withVolume(), "fs.pack.flush.interval=2s");
    int before = store.keys("").size();
    long startNanos = System.nanoTime();

    client.put(tree, "/counted", "THROUGH").output();

    // Nothing is overwritten or deleted, so each write request has left an object.
    int writes = store.keys("").size() - before;
    long intervals = Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() / 2 + 1;
    // In each, a blob from either worker, and a journal entry for each of those at most. So too for
    // each of ten directories, which the host makes and a worker's first file must not outrun.
    assertThat((long) writes).isPositive().isLessThanOrEqualTo(4 * (intervals + 1 + 10));
    assertThat(client.list("/counted")).hasSize(5000);
  }

  @Test
  void changesReachTheVolumeAndAMetadataSyncDropsNothing() throws Exception {
    cluster.mount("/changed", store, NEVER_FLUSHING);
    Path expected = Samples.add(sandbox.newDirectory(), "d0/f0", 10);
    Path old = smallFiles(3);
    client.put(old, "/changed/old", "CACHE_THROUGH").output();

    client.fs("mv", "/changed/old", "/changed/new");
    client.put(expected, "/changed/new", "CACHE_THROUGH").output();
    client.fs("mv", "/changed/new/d1/f1", "/changed/new/moved");
    Files.copy(old.resolve("d1/f1"), expected.resolve("moved"));
    client.fs("rm", "-R", "/changed/new/d2");
    client.fs("chmod", "600", "/changed/new/moved");
    List<Client.Entry> before = client.list("/changed");

    assertThat(client.syncAndList("/changed")).hasSize(2).isEqualTo(before);
    Driver outside = sandbox.newMachine(store).driver();
    outside.sync().output();
    assertThat(client.syncAndList("/changed")).isEqualTo(before);

    client.startAndCancelWrite("/changed/new/cancelled");
    Cluster.eventually(
        () -> assertThat(outside.fs("-test", "-e", "/new/cancelled").status()).isOne());
    Path copy = sandbox.newDirectory().resolve("copy");
    outside.fs("-get", "/new", copy.toString()).output();
    assertThat(Trees.digests(copy)).isEqualTo(Trees.digests(expected));
    assertThat(outside.fs("-stat", "%a", "/new/moved").lines()).containsExactly("600");
    outside.exit();
  }

  @Test
  void alluxioAndAHadoopClientWriteAtOnceAndReadEachOther() throws Exception {
    Path ours = smallFiles(100);
    Path theirs = smallFiles(100);
    Driver outside = sandbox.newMachine(store).driver();
    outside.fs("-mkdir", "/hosted-elsewhere").output();
    cluster.mount("/shared", store);
    assertThat(store.hostPid()).isEqualTo(cluster.master.child().pid());

    FutureTask<Outcome> put = new FutureTask<>(() -> outside.fs("-put", "" + theirs, "/theirs"));
    new Thread(put).start();
    client.put(ours, "/shared/ours", "THROUGH").output();
    put.get().output();

    assertThat(client.syncAndList("/shared")).hasSize(200);
    client.compare(theirs, "/shared/theirs").output();
    Path copy = sandbox.newDirectory().resolve("copy");
    outside.fs("-get", "/ours", copy.toString()).output();
    assertThat(Trees.digests(copy)).isEqualTo(Trees.digests(ours));

    Path unknown = Samples.add(sandbox.newDirectory(), "late", 10);
    outside.fs("-put", unknown + "/late", "/theirs").output();
    Path rival = Samples.add(sandbox.newDirectory(), "late", 20);
    assertThat(client.put(rival, "/shared/theirs", "THROUGH").out()).contains("already exists");
    assertThat(client.syncAndList("/shared")).hasSize(201);
    client.compare(unknown, "/shared/theirs").output();
    client.put(rival, "/shared/theirs", "THROUGH").output();
    client.compare(rival, "/shared/theirs").output();
    outside.exit();
  }

  @Test
  void aReadOnlyMountOnlyReadsAndItsSiblingWithTheSameOptionsWrites() throws Exception {
    Path tree = smallFiles(4);
    Driver outside = sandbox.newMachine(store).driver();
    outside.fs("-mkdir", "/out").output();
    outside.fs("-put", "" + tree, "/in").output();
    outside.exit();
    List<String> before = store.keys("");

    client.mount("/in", "pack://both/in", Cluster.options(store), "--readonly").output();
    compareThroughEachWorker(tree, "/in");
    assertThat(store.keys("")).isEqualTo(before);

    client.mount("/out", "pack://both/out", Cluster.options(store)).output();
    client.put(tree, "/out", "THROUGH").output();
    compareThroughEachWorker(tree, "/out");
  }

  @Test
  void aSnapshotIsReadThroughAlluxioAndOutlivesADeleteThere() throws Exception {
    Path tree = smallFiles(5);
    Driver outside = sandbox.newMachine(store).driver();
    outside.fs("-put", "" + tree, "/d").output();
    outside.fs("-createSnapshot", "/d", "s").output();
    cluster.mount("/frozen", store);

    assertThat(client.syncAndList("/frozen")).hasSize(5);
    assertThat(client.tryFs("mv", "/frozen/d", "/frozen/e").out()).contains("has snapshots");
    assertThat(client.tryFs("rm", "-R", "-U", "/frozen/d").out()).contains("has snapshots");
    client.compare(tree, "/frozen/d/.snapshot/s").output();
    assertThat(client.put(tree, "/frozen/d/.snapshot/s/new", "THROUGH").out())
        .contains("read-only");
    outside.exit();
  }

  @Test
  void mountsOfOneVolumeShareItsFilesAndThoseOfAnotherDoNot() throws Exception {
    Path tree = smallFiles(20);
    cluster.mount("/one", store);
    cluster.mount("/again", store);
    cluster.mount("/retuned", store, "fs.pack.policy=arrival", "fs.pack.packing.threads=2");
    cluster.mount("/other", Store.onS3());

    client.put(tree, "/one/a", "THROUGH").output();
    client.put(tree, "/retuned/b", "THROUGH").output();

    assertThat(client.syncAndList("/again")).hasSize(40);
    client.compare(tree, "/again/b").output();
    client.compare(tree, "/retuned/a").output();
    assertThat(client.syncAndList("/other")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "fs.pack.blobsize=1m, Did you mean fs.pack.blob.size?",
    "fs.pack.flush.interval=soon, fs.pack.flush.interval = \"soon\"",
    "fs.pack.policy=no.such.Policy, no.such.Policy",
    "fs.pack.store=s3://no-such-bucket/store, no-such-bucket",
    "fs.pack.store=hdfs://127.0.0.1:1/store, needs Hadoop's client"
  })
  void aWrongOptionFailsTheMountWithTheCause(String option, String cause) throws Exception {
    Outcome mount = client.mount("/wrong", "pack://wrong/", Cluster.options(store, option));

    assertThat(mount.status()).isNotZero();
    assertThat(mount.out()).contains(cause);
    assertThat(client.fs("mount")).doesNotContain("/wrong");
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void aJobThatWritesThroughHasItsOutputInTheBucket() throws Exception {
    countWords("THROUGH");
  }

  @Tag("engines")
  @Test
  void soHasOneThatAlsoCaches() throws Exception {
    countWords("CACHE_THROUGH");
  }

  private void countWords(String type) throws Exception {
    String mount = "/job-" + type;
    cluster.mount(mount, store, NEVER_FLUSHING);
    Path input = sandbox.newDirectory();
    Files.writeString(input.resolve("text"), "to be or not to be");
    client.put(input, mount + "/in", type).output();

    String[] job = {
      "wordcount",
      "-Dmapreduce.job.reduces=3",
      cluster.uri(mount + "/in"),
      cluster.uri(mount + "/out")
    };
    cluster.runJob(type, job).output();

    Driver bucket = sandbox.newMachine(store).set("fs.pack.read.only", "true").driver();
    assertThat(bucket.fs("-cat", "/out/part-*").lines())
        .containsExactlyInAnyOrder("be 2", "not 1", "or 1", "to 2");
    assertThat(bucket.fs("-stat", "%n", "/out/_*").lines()).containsExactly("_SUCCESS");
    bucket.exit();
  }

  @Tag("engines")
  @Test
  void anUnmountedVolumePushesItsFilesThenSendsNothingAndStillServesOthers() throws Exception {
    try (Tap tap = new Tap(store.settings().get("fs.pack.s3.endpoint"))) {
      cluster.mount("/gone", store, "fs.pack.s3.endpoint=" + tap.endpoint());
      client.put(smallFiles(20), "/gone", "THROUGH").output();

      client.fs("unmount", "/gone");

      // Longer than a master's lease, which it would have renewed.
      AtomicLong seen = new AtomicLong();
      await()
          .dontCatchUncaughtExceptions()
          .during(Duration.ofSeconds(25))
          .atMost(Child.PATIENCE)
          .until(() -> seen.getAndSet(tap.bytesSent()) == tap.bytesSent());
      assertThat(seen).hasPositiveValue();
      Machine bucket = sandbox.newMachine(store).set("fs.pack.read.only", "true");
      assertThat(bucket.fs("-stat", "%n", "/d*/f*").lines()).hasSize(20);
      sandbox.newMachine(store).fs("-rm", "-r", "/d0").output();
      assertThat(store.hostPid()).isEqualTo(cluster.master.child().pid());
    }
  }

  private Path smallFiles(int count) throws IOException {
    return Samples.smallFiles(sandbox.newDirectory(), count);
  }

  private void compareThroughEachWorker(Path tree, String directory) throws IOException {
    for (Cluster.Server worker : List.of(cluster.first, cluster.second)) {
      client.use(worker);
      client.compare(tree, directory).output();
    }
  }

  private long blobBytes() throws IOException {
    try (ObjectStore objects = store.open()) {
      return Stores.listAll(objects, "blobs/", "").stream().mapToLong(object -> object.size).sum();
    }
  }
}
