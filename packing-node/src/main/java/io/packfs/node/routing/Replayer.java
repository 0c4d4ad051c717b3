package io.packfs.node.routing;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.Blocks;
import io.packfs.blob.Chunk;
import io.packfs.blob.PushedBlob;
import io.packfs.blob.SpoolPlace;
import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Journal;
import io.packfs.node.routing.KeptChanges.Kept;
import io.packfs.price.Tiering;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.ChunkBytes;
import io.packfs.protocol.Put;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Receipt;
import io.packfs.protocol.Renewal;
import io.packfs.protocol.Replay;
import io.packfs.protocol.Replays;
import io.packfs.protocol.Standing;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Keeps this process's changes until the journal has them. It brings them to a new master, and
 * pushes their bytes itself when their worker is gone. It does the same with a {@link Mirror}'s
 * copies. One thread calls {@link #checkIn}.
 */
final class Replayer implements Closeable {
  private static final Duration HURRIED_PAUSE = Duration.ofMillis(100);

  /** What a master takes in even when blocked calls have filled its memory. */
  private static final int MESSAGE_BYTES = 128 * 1024;

  /** Small enough that a slow link shows progress before the master gives up. */
  private static final long BLOB_BYTES = 16 << 20;

  /** Room for a footer's envelope. */
  private static final long BLOB_MARGIN = 1024;

  private final VolumeContext volume;
  private final Router router;
  private final RequestIds ids;
  private final long client;
  private final KeptChanges kept;
  private final Map<CallContext, Supplier<Kept>> underWay =
      Collections.synchronizedMap(new LinkedHashMap<>());

  /** One check-in at a time, since the master takes two as proof that this process lives. */
  private final Monitor renewing;

  private long settledRequests;
  private long lastBlobMillis;

  Replayer(VolumeContext volume, Router router, RequestIds ids, long client) {
    this.volume = volume;
    this.router = router;
    this.ids = ids;
    this.client = client;
    this.renewing = new Monitor(volume.env);
    this.kept = new KeptChanges(volume);
  }

  /** Before a change. */
  void makeRoom() throws IOException {
    if (kept.isFull()) {
      router.call(Calls.BARRIER, Calls.NONE, new CallContext(client));
      kept.dropThrough(renew().getJournaledId());
    }
  }

  /** Returns false if the answer has come too late to count, so that the call must be repeated. */
  <Q, A> boolean keep(Call<Q, A> call, Q question, A answer, CallContext context) {
    Receipt receipt = context.receipt;
    return receipt == null
        || asReplay(
            call, question, answer, receipt, (it, bytes) -> kept.add(it, bytes, context.master));
  }

  /** A write that waits for the bucket waits for its own bytes, which its worker may lose. */
  @SafetyRule("a write under way is sent again too")
  <Q> void noteUnderWay(Call<Q, ?> call, Q question, CallContext context) {
    Receipt none = Receipt.getDefaultInstance();
    underWay.put(context, () -> asReplay(call, question, question, none, kept::loose));
  }

  void noteEnded(CallContext context) {
    underWay.remove(context);
  }

  private static <Q, T> T asReplay(
      Call<Q, ?> call,
      Q question,
      Object answer,
      Receipt receipt,
      BiFunction<Replay, ByteString, T> withBytes) {
    if (call.equals(Calls.WRITE)) {
      ChunkBytes write = (ChunkBytes) question;
      Replay extend = Calls.EXTEND.toReplay(atNoWorker(write.getChunk()), receipt);
      return withBytes.apply(extend, write.getBytes());
    }
    if (call.equals(Calls.PUT) || call.equals(Calls.LINK_PUTS)) {
      Puts.Builder linked = Puts.newBuilder();
      ByteString bytes = ByteString.EMPTY;
      for (Put put : Calls.linkedOf((Puts) question, (Puts) answer).getFilesList()) {
        linked.addFiles(put.toBuilder().setChunk(atNoWorker(put.getChunk())).clearBytes());
        bytes = bytes.concat(put.getBytes());
      }
      return withBytes.apply(Calls.LINK_PUTS.toReplay(linked.build(), receipt), bytes);
    }
    return withBytes.apply(call.toReplay(question, receipt), ByteString.EMPTY);
  }

  /** A process that packs its own writes has told the master their place, and keeps no bytes. */
  private static Chunk atNoWorker(Chunk chunk) {
    if (chunk.getExtent().hasBuffered()) {
      return chunk;
    }
    SpoolPlace.Builder place = SpoolPlace.newBuilder().setWriteId(chunk.getWrite().getId());
    return chunk.toBuilder().setExtent(chunk.getExtent().toBuilder().setBuffered(place)).build();
  }

  /** Whether a master may want something of this process. */
  boolean isNeeded() {
    return ids.given() != settledRequests;
  }

  /**
   * Asks the master what it wants, and does that.
   *
   * @param insists whether to find a master even if the journal does not name this process
   */
  void checkIn(boolean insists) throws IOException {
    long requests = ids.givenIfAllEnded();
    Optional<Standing> standing =
        insists || router.mirror.isOffered()
            ? Optional.of(renew(!insists && !isNeeded()))
            : renewIfNamed();
    for (long replayedTo = 0; standing.isPresent(); standing = Optional.of(renew())) {
      if (standing.get().getReplayTo() != 0) {
        replayedTo = standing.get().getReplayTo();
        replay(replayedTo, standing.get().getReplayStream());
        continue;
      }
      kept.dropThrough(standing.get().getJournaledId());
      if (!resend(standing.get().getChunksList())) {
        if (standing.get().getJournaledId() >= replayedTo) {
          break;
        }
        // The recovery goes on, and may yet want bytes.
        volume.env.sleep(HURRIED_PAUSE);
      }
    }
    if (requests >= 0 && kept.isEmpty() && standing.filter(Standing::getNamed).isEmpty()) {
      settledRequests = requests;
    }
  }

  private Standing renew() throws IOException {
    return renew(false);
  }

  private Standing renew(boolean atRest) throws IOException {
    try (Monitor.Held held = renewing.enter()) {
      Renewal.Builder renewal = renewal().setAtRest(atRest);
      router.mirror.describe(renewal);
      Standing standing = router.call(Calls.RENEW, renewal.build(), new CallContext(client));
      router.mirror.follow(standing);
      return standing;
    }
  }

  private Renewal.Builder renewal() {
    return Renewal.newBuilder().setKeeps(!kept.isEmpty());
  }

  /** A master that has left in order needs no successor for this process's sake. */
  private Optional<Standing> renewIfNamed() throws IOException {
    try (Monitor.Held held = renewing.enter()) {
      return Optional.of(router.askKnownMaster(Calls.RENEW, renewal().build()));
    } catch (PackException e) {
      if (!e.callsForAnotherPeer()) {
        throw e;
      }
    }
    long newest = kept.newestStamp();
    if (new Journal(volume)
        .head().getWritersList().stream()
            .anyMatch(named -> named.getWriter().getClient() == client)) {
      return Optional.of(renew());
    }
    kept.dropThrough(newest);
    return Optional.empty();
  }

  private void replay(long master, long stream) throws IOException {
    Replays.Builder message = Replays.newBuilder().setMaster(master).setStream(stream);
    message.setDroppedThrough(router.mirror.droppedThrough());
    int bytes = 0;
    for (Kept change : stream == 0 ? toReplay(master) : router.mirror.sealFor(master, stream)) {
      if (bytes > 0 && bytes + change.replay.size() > MESSAGE_BYTES) {
        router.call(Calls.REPLAY, message.build(), new CallContext(client));
        message.clearChanges();
        bytes = 0;
      }
      message.addChanges(Replay.parseFrom(change.replay));
      bytes += change.replay.size();
    }
    router.call(Calls.REPLAY, message.setLast(true).build(), new CallContext(client));
  }

  @SafetyRule("a writer replays its changes")
  private List<Kept> toReplay(long master) {
    return kept.sealFor(master);
  }

  /** Pushes some of these chunks as one blob. Returns false if it has none of them. */
  private boolean resend(List<Standing.Wanted> asked) throws IOException {
    if (asked.isEmpty()) {
      return false;
    }
    Set<Standing.Wanted> wanted = new HashSet<>(asked);
    List<Chunk> chunks = new ArrayList<>();
    List<ByteString> body = new ArrayList<>();
    long room = Math.min(BLOB_BYTES, volume.settings.get(Keys.BLOB_SIZE)) - BLOB_MARGIN;
    List<Kept> unanswered = Lists.transform(new ArrayList<>(underWay.values()), Supplier::get);
    for (Kept change : Iterables.concat(kept.all(), router.mirror.chunks(), unanswered)) {
      int end = 0;
      Optional<byte[]> all = Optional.empty();
      for (Chunk chunk : change.length == 0 || room < 0 ? List.<Chunk>of() : chunksIn(change)) {
        int start = end;
        end += (int) Blocks.storedLength(chunk.getExtent());
        if (wanted.remove(nameOf(chunk))) {
          room -= BlobLayout.bytesFor(chunk);
          all = all.isPresent() ? all : change.bytes();
          byte[] bytes = all.isPresent() ? Arrays.copyOfRange(all.get(), start, end) : null;
          if (bytes != null
              && (room >= 0 || chunks.isEmpty())
              && Blocks.decode(chunk.getExtent(), bytes).isPresent()) {
            chunks.add(chunk);
            body.add(ByteString.copyFrom(bytes));
          }
        }
      }
    }
    if (!chunks.isEmpty()) {
      pushForTheMasterThatAsked(chunks, ByteString.copyFrom(body));
    }
    return !chunks.isEmpty();
  }

  /** The next master would hold this call until it has the replay, which this thread must send. */
  private void pushForTheMasterThatAsked(List<Chunk> chunks, ByteString body) throws IOException {
    try {
      router.askKnownMasterAfter(() -> push(chunks, body), Calls.ADOPT_BLOB);
    } catch (PackException e) {
      // The next finds the blob, or asks again.
      if (!e.callsForAnotherPeer()) {
        throw e;
      }
    }
  }

  private PushedBlob push(List<Chunk> chunks, ByteString body) throws IOException {
    lastBlobMillis = Math.max(volume.env.wallMillis(), lastBlobMillis + 1);
    return BlobLayout.push(
        volume.store,
        client,
        lastBlobMillis,
        chunks,
        new Tiering(volume.settings).classOf(chunks),
        body::newInput);
  }

  private static List<Chunk> chunksIn(Kept change) throws IOException {
    Replay replay = Replay.parseFrom(change.replay);
    return replay.getCall().equals(Calls.EXTEND.toString())
        ? List.of(Calls.EXTEND.questionIn(replay))
        : Calls.LINK_PUTS.questionIn(replay).getFilesList().stream()
            .map(Put::getChunk)
            .collect(Collectors.toList());
  }

  private static Standing.Wanted nameOf(Chunk chunk) {
    return Standing.Wanted.newBuilder()
        .setWriteId(chunk.getWrite().getId())
        .setFileOffset(chunk.getExtent().getFileOffset())
        .build();
  }

  @Override
  public void close() throws IOException {
    kept.close();
  }
}
