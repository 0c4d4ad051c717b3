package io.packfs.node.routing;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Blocks;
import io.packfs.blob.Extent;
import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Journal;
import io.packfs.node.routing.KeptChanges.Kept;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.Calls;
import io.packfs.protocol.ChunkBytes;
import io.packfs.protocol.Copies;
import io.packfs.protocol.Handlers;
import io.packfs.protocol.MirrorInfo;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.Nothing;
import io.packfs.protocol.Receipt;
import io.packfs.protocol.Renewal;
import io.packfs.protocol.Replay;
import io.packfs.protocol.Standing;
import io.packfs.protocol.WorkerInfo;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The copies that a daemon keeps for other processes, as a writer keeps its own. They end with the
 * process, so one that the journal names has all that it was sent. Thread-safe.
 */
public final class Mirror implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Mirror.class);
  private static final Duration ENDED_AFTER = MirrorStream.HEARTBEAT.multipliedBy(5);
  private static final long MOST_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 4;

  /** What one stream has brought. */
  private final class Stream implements Closeable {
    final KeptChanges changes = new KeptChanges(volume);

    /** Each is stamped with its end in the worker's spool. */
    final KeptChanges chunks = new KeptChanges(volume);

    /** The last message, without its copies. */
    Copies last = Copies.getDefaultInstance();

    long heardNanos;

    void take(Copies message) throws IOException {
      if (message.getJournaledId() != last.getJournaledId()) {
        changes.dropThrough(message.getJournaledId());
      }
      if (message.getPushedPosition() != last.getPushedPosition()) {
        chunks.dropThrough(message.getPushedPosition());
      }
      last = message.toBuilder().clearChanges().clearChunks().build();
      heardNanos = volume.env.monotonicNanos();
      for (ChunkBytes copy : message.getChunksList()) {
        Extent extent = copy.getChunk().getExtent();
        long end = extent.getBuffered().getPosition() + Blocks.storedLength(extent);
        Receipt stamp = Receipt.newBuilder().setStamp(end).build();
        chunks.add(Calls.EXTEND.toReplay(copy.getChunk(), stamp), copy.getBytes(), 0);
      }
      for (Replay change : message.getChangesList()) {
        changes.add(change, ByteString.EMPTY, 0);
      }
    }

    boolean isEmpty() {
      return changes.isEmpty() && chunks.isEmpty();
    }

    @Override
    public void close() throws IOException {
      try (changes) {
        chunks.close();
      }
    }
  }

  private final VolumeContext volume;
  private final Router router;
  private final Peers peers;
  private final long client;
  private final Monitor monitor;
  private final Map<Long, Stream> streams = new LinkedHashMap<>();
  private volatile @Nullable MirrorInfo offer;
  private volatile @Nullable WorkersMirrors own;
  private boolean leaving;
  private long sealedBelow;
  private long droppedThrough;

  Mirror(VolumeContext volume, Router router, Peers peers, long client) {
    this.volume = volume;
    this.router = router;
    this.peers = peers;
    this.client = client;
    this.monitor = new Monitor(volume.env);
  }

  /** From now on this process keeps copies, and the master finds mirrors for its worker. */
  public void offer(WorkerInfo process, @Nullable Worker worker) {
    ByteString key = peers.newSecret();
    Handlers calls = new Handlers();
    calls.on(Calls.COPY, (message, from) -> take(message, key));
    peers.mirror = calls;
    own = worker == null ? null : new WorkersMirrors(volume.env, peers, worker, process.getId());
    offer =
        MirrorInfo.newBuilder()
            .setClient(client)
            .setProcess(process)
            .setCapacity(volume.settings.get(Keys.SPOOL_SIZE))
            .setKey(key)
            .build();
  }

  boolean isOffered() {
    return offer != null;
  }

  private Nothing take(Copies message, ByteString key) throws IOException {
    if (!MessageDigest.isEqual(key.toByteArray(), message.getKey().toByteArray())) {
      throw Kind.ACCESS_DENIED.failure("Only a primary that the master has sent may leave copies.");
    }
    try (Monitor.Held held = monitor.enter()) {
      if (leaving || isTooLate(message.getMaster())) {
        throw Kind.UNREACHABLE.failure("The mirror is stopping, or has a newer master.");
      }
      if (isFull() && !makesRoom(message)) {
        throw Kind.UNREACHABLE.failure("The mirror is full: raise its heap or its spool.size.");
      }
      droppedThrough = Math.max(droppedThrough, message.getJournaledId());
      streams.computeIfAbsent(message.getStream(), id -> new Stream()).take(message);
      return Calls.NONE;
    }
  }

  @SafetyRule("a mirror that has replayed takes no more")
  private boolean isTooLate(long master) {
    return master != 0 && master < sealedBelow;
  }

  /** What a primary says is safe holds for its ended streams too. */
  private boolean makesRoom(Copies message) throws IOException {
    for (Stream stream : streams.values()) {
      stream.changes.dropThrough(message.getJournaledId());
      if (stream.last.getWorker() == message.getWorker()) {
        stream.chunks.dropThrough(message.getPushedPosition());
      }
    }
    return !isFull();
  }

  private boolean isFull() {
    long heap = 0;
    long disk = 0;
    for (Stream stream : streams.values()) {
      heap += stream.changes.heapBytes() + stream.chunks.heapBytes();
      disk += stream.chunks.diskBytes();
    }
    return heap > MOST_HEAP_BYTES || disk > volume.settings.get(Keys.SPOOL_SIZE);
  }

  /** A stream's changes, for the master with this first id. */
  List<Kept> sealFor(long master, long id) {
    try (Monitor.Held held = monitor.enter()) {
      sealedBelow = Math.max(sealedBelow, master);
      Stream stream = streams.get(id);
      return stream == null ? List.of() : stream.changes.all();
    }
  }

  long droppedThrough() {
    return monitor.get(() -> droppedThrough);
  }

  List<Kept> chunks() {
    List<Kept> all = new ArrayList<>();
    monitor.update(() -> streams.values().forEach(stream -> all.addAll(stream.chunks.all())));
    return all;
  }

  void describe(Renewal.Builder renewal) {
    MirrorInfo offered = offer;
    if (offered == null) {
      return;
    }
    try (Monitor.Held held = monitor.enter()) {
      renewal.setOffer(offered).setLeaving(leaving);
      for (Stream stream : streams.values()) {
        renewal.setAtRest(renewal.getAtRest() && stream.isEmpty());
        renewal.addHeldWorkers(stream.last.getWorker());
      }
    }
    if (own != null) {
      own.describe(renewal);
    }
  }

  void follow(Standing standing) {
    if (own != null) {
      own.follow(standing);
    }
  }

  /** No primary will say that these copies are safe, so this process makes sure itself. */
  public void dropEndedStreams() throws IOException {
    long endedBy = volume.env.monotonicNanos() - ENDED_AFTER.toNanos();
    dropStreamsHeardBy(endedBy);
  }

  /** Takes no more copies, and returns once nobody needs those that it has. */
  public void withdraw() throws IOException {
    if (isOffered()) {
      monitor.update(() -> leaving = true);
      Renewal.Builder farewell = Renewal.newBuilder();
      describe(farewell);
      router.tellMaster(Calls.RENEW, farewell.build());
      try {
        dropStreamsHeardBy(volume.env.monotonicNanos());
      } catch (PackException e) {
        throw e.kind()
            .failure(
                e,
                "The copies that this daemon kept end with it, and %s may lack them. The next master"
                    + " says whose changes are lost. %s",
                volume.store,
                e.getMessage());
      }
    }
  }

  private void dropStreamsHeardBy(long nanos) throws IOException {
    if (monitor.get(() -> heardBy(nanos).stream().anyMatch(stream -> !stream.isEmpty()))) {
      awaitBucket();
    }
    try (Monitor.Held held = monitor.enter()) {
      List<Stream> ended = heardBy(nanos);
      streams.values().removeAll(ended);
      Failures.attemptAll(ended, Stream::close);
    }
  }

  private List<Stream> heardBy(long nanos) {
    List<Stream> ended = new ArrayList<>(streams.values());
    ended.removeIf(stream -> stream.heardNanos - nanos > 0);
    return ended;
  }

  /** A master that has left in order needs no successor for this. */
  @SafetyRule("a mirror drops only what the bucket has")
  private void awaitBucket() throws IOException {
    try {
      router.askKnownMaster(Calls.BARRIER, Calls.NONE);
    } catch (PackException e) {
      if (!e.callsForAnotherPeer()) {
        throw e;
      }
      if (!Journal.isDrained(new Journal(volume).head())) {
        if (monitor.get(() -> leaving)) {
          LOG.warn(
              "This daemon may have the only copy of some changes. Start a master to take them.");
        }
        router.call(Calls.BARRIER, Calls.NONE);
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (own != null) {
      own.stop();
    }
    try (Monitor.Held held = monitor.enter()) {
      leaving = true;
      Failures.attemptAll(streams.values(), Stream::close);
    }
  }
}
