package io.packfs.worker;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.PushedBlob;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.env.RetryLoop;
import io.packfs.env.StopSwitch;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.format.WholeBlob;
import io.packfs.price.Tiering;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Handlers;
import io.packfs.protocol.Put;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerLoad;
import io.packfs.state.WorkerPosition;
import io.packfs.table.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes chunks into the spool, serves them from there, and keeps pushing them until they are in the
 * bucket. Its lock guards the spool and the batches, and is never held across a call to the store
 * or the master.
 */
public final class Worker extends Handlers implements Closeable {
  private static final class Upload {
    final Batch batch;
    final List<Chunk> chunks;
    final long timestampMillis;
    long startNanos;
    long failuresBefore;

    /** Set once the journal may carry it. No damage to the spool can then keep it from its PUT. */
    @Nullable WholeBlob whole;

    Upload(Batch batch, List<Chunk> chunks, long timestampMillis) {
      this.batch = batch;
      this.chunks = chunks;
      this.timestampMillis = timestampMillis;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final String SPOOL = "spool";
  private static final int MOST_SKIPPED_MILLIS = 60_000;

  /** A larger blob takes longer to send twice than to wait for. */
  private static final int MOST_CARRIED_BYTES = 4 << 20;

  public final Relay relay;
  private final VolumeContext volume;
  private final Environment env;
  private final long workerId;
  private final Spool spool;
  private final PushedTable table;
  private final ChunkOrder order;
  private final Tiering tiering;
  private final Service master;
  private final Monitor monitor;
  private final StopSwitch stopSwitch;
  private final Batches batches;
  private final Duration timeout;
  private final Deque<Upload> queued = new ArrayDeque<>();
  private final List<Environment.Running> threads = new ArrayList<>();
  private final Set<Upload> underWay = new HashSet<>();
  private boolean takesWrites;
  private int uploaders;
  private int unfinishedUploads;
  private long lastTimestampMillis;
  private long lostBeforePosition;
  private long failuresAtLastPush = -1;
  private volatile @Nullable BiConsumer<PushedBlob, WholeBlob> carrier;

  private Worker(
      VolumeContext volume, long workerId, Path directory, PushedTable table, Service master)
      throws IOException {
    this.volume = volume;
    this.env = volume.env;
    this.workerId = workerId;
    this.table = table;
    this.master = master;
    this.relay = new Relay(master, env);
    this.order = ChunkOrder.named(volume.settings.get(Keys.POLICY));
    this.tiering = new Tiering(volume.settings);
    this.monitor = new Monitor(env);
    this.stopSwitch = new StopSwitch(env, monitor, "worker");
    this.batches = new Batches(volume.settings);
    this.timeout = volume.settings.get(Keys.TIMEOUT);
    WorkerPosition position = table.position();
    this.spool =
        new Spool(
            env.disk(),
            directory.resolve(SPOOL),
            workerId,
            volume.settings.get(Keys.SPOOL_SIZE),
            position.getPushedPosition());
    lastTimestampMillis = position.getLastTimestampMillis();
    if (lastTimestampMillis >= env.wallMillis()) {
      // Counting on from there would repeat the names of blobs that the last process did not
      // record.
      lastTimestampMillis += Math.floorMod(env.randomLong(), MOST_SKIPPED_MILLIS);
    }
    for (Chunk chunk : spool.leftovers(position.getPushedPosition())) {
      batches.add(chunk, env.monotonicNanos());
    }
    // The master sees the client's own request id, so a retry at any worker counts once.
    on(
        Calls.WRITE,
        (write, from) -> relay.extend(take(write.getChunk(), write.getBytes()), write, from));
    on(Calls.PUT, (puts, from) -> relay.link(take(puts), puts, from));
    on(Calls.READ, (extent, from) -> isOwn(extent) ? spool.read(extent) : Optional.empty());
    on(Calls.LOCATE, (extent, from) -> isOwn(extent) ? table.locate(extent) : Optional.empty());
  }

  /** Starts a worker in its part of a locked slot, with whatever an earlier one left there. */
  public static Worker start(VolumeContext volume, long id, Path directory, Service master)
      throws IOException {
    PushedTable table = new PushedTable(volume.env, directory.resolve("table"));
    try {
      Worker worker = new Worker(volume, id, directory, table, master);
      try (Monitor.Held held = worker.monitor.enter()) {
        worker.startThread("packfs-packer", worker::sealBatches);
      }
      return worker;
    } catch (IOException | RuntimeException | Error e) {
      try (table) {
        throw e;
      }
    }
  }

  /** Whether a worker stopped in this directory before it had pushed everything. */
  public static boolean hasLeftovers(Disk disk, Path directory) throws IOException {
    return !disk.list(directory.resolve(SPOOL)).isEmpty();
  }

  /** Fails as starting a worker would, if this process cannot load its packing policy. */
  public static void checkPolicy(Settings settings) throws PackException {
    ChunkOrder.named(settings.get(Keys.POLICY));
  }

  private boolean isOwn(Extent buffered) {
    return buffered.getBuffered().getWorker() == workerId;
  }

  /** All at once: a blob that landed with the first of them would end their grants. */
  private Puts take(Puts puts) throws IOException {
    Puts.Builder spooled = puts.toBuilder();
    try (Monitor.Held held = monitor.enter()) {
      awaitRoom(puts.getFilesList().stream().mapToLong(put -> Spool.size(put.getChunk())).sum());
      for (Put.Builder put : spooled.getFilesBuilderList()) {
        put.setChunk(stopSwitch.change(() -> append(put.getChunk(), put.getBytes()))).clearBytes();
      }
    }
    return spooled.build();
  }

  /** Spools a chunk, once there is room. Returns it with its place. */
  private Chunk take(Chunk chunk, ByteString bytes) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      awaitRoom(Spool.size(chunk));
      return stopSwitch.change(() -> append(chunk, bytes));
    }
  }

  private void awaitRoom(long bytes) throws IOException {
    await(
        "room in the spool (fs.pack.spool.size)",
        () -> {
          if (!takesWrites) {
            throw Kind.UNREACHABLE.failure("The worker is starting or stopping");
          }
          if (batches.isEmpty()) {
            // Kills and failed appends leave segments that no batch will ever release.
            spool.releaseAll();
          }
          boolean room = spool.hasRoomFor(bytes);
          if (!room) {
            hurry();
          }
          return room;
        });
  }

  private Chunk append(Chunk chunk, ByteString bytes) throws IOException {
    Chunk buffered;
    try {
      buffered = spool.append(chunk, bytes);
    } catch (PackException e) {
      if (e.kind() == Kind.CLOSED) {
        // The slot is gone. The writer can go on at another worker, or at this one's successor.
        stopSwitch.stop(e);
        checkRunning();
      }
      throw e;
    }
    if (batches.add(buffered, env.monotonicNanos())) {
      monitor.signalAll();
    }
    return buffered;
  }

  /** Tells a master of each small blob that a barrier waits for. It must stop when this does. */
  public void announceBlobsTo(BiConsumer<PushedBlob, WholeBlob> ownMaster) {
    carrier = ownMaster;
  }

  /** A worker refuses writes until it is told to take them. */
  public void setTakesWrites(boolean takes) {
    monitor.update(() -> takesWrites = takes);
  }

  /** A slow upload is not stuck: the store must have failed since the upload began. */
  boolean isStuck() {
    long limit = env.monotonicNanos() - volume.settings.get(Keys.MAX_LAG).toNanos() / 2;
    try (Monitor.Held held = monitor.enter()) {
      long failures = volume.lastFailure.count();
      return underWay.stream()
          .anyMatch(upload -> upload.startNanos - limit < 0 && upload.failuresBefore < failures);
    }
  }

  public WorkerLoad load() {
    try (Monitor.Held held = monitor.enter()) {
      return batches
          .load(env.monotonicNanos())
          .setLostBeforePosition(lostBeforePosition)
          .setTraffic(volume.requests.traffic())
          .build();
    }
  }

  public boolean isRunning() {
    return stopSwitch.isRunning();
  }

  /** Starts to push all that is buffered, and returns at once. */
  public void hurry() {
    try (Monitor.Held held = monitor.enter()) {
      if (batches.hurry()) {
        monitor.signalAll();
      }
    }
  }

  /** Returns once all that is buffered is in the bucket, and the master knows. */
  public void drain() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      await(
          "buffered files to reach the bucket",
          () -> {
            hurry();
            return batches.isEmpty();
          });
    }
  }

  /** Stops at once. What is not pushed stays in the spool, for the next worker in this slot. */
  @Override
  public void close() throws IOException {
    stopSwitch.stop(Kind.CLOSED.failure("The volume has been closed"));
    threads.forEach(Environment.Running::stop);
    try (table;
        spool) {
      if (!stopSwitch.isHalfChanged() && batches.isEmpty()) {
        spool.clear();
      }
    }
  }

  private void sealBatches() throws IOException {
    while (true) {
      Batch batch = nextBatch();
      List<Chunk> ordered = order.sort(batch.chunks);
      stopSwitch.edit(() -> queue(batch, ordered));
    }
  }

  private void queue(Batch batch, List<Chunk> ordered) throws IOException {
    checkRunning();
    for (List<Chunk> part : batches.split(batch, ordered)) {
      queued.add(newUpload(batch, part));
    }
    while (uploaders < Math.min(unfinishedUploads, volume.settings.get(Keys.PACKING_THREADS))) {
      startThread("packfs-upload-" + uploaders++, this::upload);
    }
    monitor.signalAll();
  }

  private Upload newUpload(Batch batch, List<Chunk> chunks) {
    lastTimestampMillis = Math.max(env.wallMillis(), lastTimestampMillis + 1);
    unfinishedUploads++;
    return new Upload(batch, chunks, lastTimestampMillis);
  }

  private Batch nextBatch() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      while (true) {
        checkRunning();
        Optional<Batch> batch =
            stopSwitch.change(() -> Optional.ofNullable(batches.start(env.monotonicNanos())));
        if (batch.isPresent()) {
          return batch.get();
        }
        monitor.awaitSignal(Duration.ofNanos(batches.nanosUntilDue(env.monotonicNanos())));
      }
    }
  }

  private void upload() throws IOException {
    RetryLoop retries = new RetryLoop(env, volume.lastFailure, "push a blob");
    while (true) {
      Upload upload = nextUpload();
      Optional<PushedBlob> blob = retries.insist(() -> push(upload));
      if (blob.isPresent()) {
        retries.insist(() -> master.call(Calls.ADOPT_BLOB, blob.get()));
      }
      stopSwitch.edit(
          () -> {
            blob.ifPresent(pushed -> upload.batch.landed(upload.chunks, pushed));
            unfinishedUploads--;
          });
      retries.insistOn(() -> stopSwitch.edit(this::retireLandedBatches));
    }
  }

  /** Empty if the spool is damaged: another upload then has the chunks that are intact. */
  private Optional<PushedBlob> push(Upload upload) throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      if (underWay.add(upload)) {
        upload.startNanos = env.monotonicNanos();
        upload.failuresBefore = volume.lastFailure.count();
      }
    }
    Optional<PushedBlob> blob = Optional.empty();
    try {
      blob = Optional.of(put(upload));
    } catch (PackException e) {
      if (e.kind() != Kind.DAMAGED || !giveUpDamagedChunks(upload)) {
        throw e;
      }
    }
    monitor.update(
        () -> {
          underWay.remove(upload);
          failuresAtLastPush = upload.failuresBefore;
        });
    return blob;
  }

  private PushedBlob put(Upload upload) throws IOException {
    StorageClass storageClass = tiering.classOf(upload.chunks);
    PushedBlob blob =
        BlobLayout.layOut(workerId, upload.timestampMillis, upload.chunks, storageClass);
    WholeBlob whole = upload.whole;
    if (whole == null && storageClass == StorageClass.STANDARD && suitsAnEntry(upload)) {
      try (InputStream body = spool.stream(upload.chunks)) {
        whole = BlobLayout.assemble(blob, body);
      }
      upload.whole = whole;
      Objects.requireNonNull(carrier).accept(blob, whole);
    }
    if (whole == null) {
      return BlobLayout.put(
          volume.store, blob.getId(), blob.getFooter(), () -> spool.stream(upload.chunks));
    }
    BlobLayout.put(volume.store, whole);
    return blob.toBuilder().setSize(whole.getBytes().size()).build();
  }

  /** The journal waits for a blob that it carries, so only if the store has been taking them. */
  private boolean suitsAnEntry(Upload upload) {
    return monitor.get(
        () ->
            carrier != null
                && upload.batch.hurried
                && upload.batch.bytes <= MOST_CARRIED_BYTES
                && unfinishedUploads == 1
                && failuresAtLastPush == volume.lastFailure.count());
  }

  /** Returns whether there were any. */
  private boolean giveUpDamagedChunks(Upload upload) throws IOException {
    List<Chunk> intact = new ArrayList<>();
    String example = "";
    for (Chunk chunk : upload.chunks) {
      Optional<String> damage = spool.damageTo(chunk);
      if (damage.isEmpty()) {
        intact.add(chunk);
      } else {
        example = chunk.getWrite().getPath() + ": " + damage.get();
      }
    }
    int lost = upload.chunks.size() - intact.size();
    if (lost == 0) {
      return false;
    }
    LOG.error(
        "The spool has lost {} pieces of files, such as one of {}. Check its disk, and write those"
            + " files again.",
        lost,
        example);
    stopSwitch.edit(
        () -> {
          upload.batch.lostChunks += lost;
          if (!intact.isEmpty()) {
            // Under a new name, since an earlier PUT of the whole blob may yet land.
            queued.addFirst(newUpload(upload.batch, intact));
          }
        });
    return true;
  }

  private Upload nextUpload() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      monitor.await(() -> !queued.isEmpty() || !isRunning());
      checkRunning();
      return queued.remove();
    }
  }

  private void retireLandedBatches() throws IOException {
    for (Batch batch = batches.landed(); batch != null; batch = batches.landed()) {
      WorkerPosition position =
          WorkerPosition.newBuilder()
              .setPushedPosition(batch.endPosition())
              .setLastTimestampMillis(lastTimestampMillis)
              .build();
      long forgetBefore = env.wallMillis() - volume.settings.get(Keys.GC_GRACE).toMillis();
      table.record(batch, position, forgetBefore);
      spool.release(batch.endPosition());
      if (batch.lostChunks > 0) {
        lostBeforePosition = batch.endPosition();
        relay.leaveCopiesWithMirrors();
      }
      relay.pushedPosition = batch.endPosition();
      batches.retireOldest();
      monitor.signalAll();
    }
  }

  private void await(String what, Monitor.Goal goal) throws IOException {
    Monitor.Goal whileRunning =
        () -> {
          checkRunning();
          return goal.reached();
        };
    if (!monitor.await(timeout, whileRunning)) {
      throw volume.lastFailure.timedOut(timeout, what);
    }
  }

  private void checkRunning() throws PackException {
    checkRunning(Kind.UNREACHABLE);
  }

  /** Throws why the worker has stopped, if it has. */
  void checkRunning(Kind kind) throws PackException {
    stopSwitch.check(kind, "The worker has stopped: ");
  }

  private void startThread(String name, Environment.Work work) {
    threads.add(env.startWork(name, work, this::threadDied));
  }

  @SafetyRule("error: a thread's death stops its worker")
  private void threadDied(PackException why) {
    stopSwitch.stop(why);
  }
}
