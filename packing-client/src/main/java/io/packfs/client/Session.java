package io.packfs.client;

import com.google.protobuf.ByteString;
import io.packfs.blob.Blocks;
import io.packfs.blob.Chunk;
import io.packfs.blob.Write;
import io.packfs.config.Keys;
import io.packfs.config.Keys.Compression;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.env.RetryQueue;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.CallRules;
import io.packfs.protocol.Calls;
import io.packfs.protocol.ChunkBytes;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Nothing;
import io.packfs.protocol.Opened;
import io.packfs.protocol.Sender;
import io.packfs.protocol.Service;
import io.packfs.store.RequestCounts;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What all users of one volume in one process share: its open files, its jobs' commits, and the
 * knowledge of whether a barrier has covered all its changes.
 */
public final class Session implements Service {
  private static final int LARGEST_PUT_BYTES = 1 << 20;
  private static final int LARGEST_SLICE_BYTES = Blocks.MAX_COMPRESSED_BYTES;
  private static final int LARGEST_CHUNK_BYTES = 8 << 20;
  private static final int MAX_OUTPUTS = 50_000;

  /** Enough for a footer of one chunk with the longest path. */
  private static final int FOOTER_ROOM_BYTES = 32 * 1024;

  public final UsageTally usage;
  final Environment env;
  final Commits commits;
  final Identity identity;
  final Unsynced unsynced;
  final WriteMemory memory;
  final SliceUploads slices;
  final int sliceBytes;
  final int slicesAhead;
  final int largeBytes;
  final int chunkBytes;
  final int largestPutBytes;

  private final VolumeContext volume;
  private final Service router;
  private final long client;
  private final BlobCache cache;
  private final RetryQueue unended;
  private final Map<Long, PackOutput> outputs = new ConcurrentHashMap<>();
  private final Semaphore freeOutputs = new Semaphore(MAX_OUTPUTS);
  private volatile boolean leaving;
  private volatile boolean hostIsTask;

  public Session(
      VolumeContext volume, Service router, long client, BlobCache cache, WriteMemory memory) {
    this.env = volume.env;
    this.volume = volume;
    this.usage = new UsageTally(volume.store, volume.requests);
    this.router = router;
    this.client = client;
    this.cache = cache;
    this.unended = new RetryQueue(env, "close a file whose stream has failed");
    this.identity = new Identity(volume, client);
    this.unsynced = new Unsynced(env);
    this.commits = new Commits(this, volume.settings, unended);
    this.memory = memory;
    this.slices = new SliceUploads(volume, this, client);
    Settings settings = volume.settings;
    long blobBodyBytes = settings.get(Keys.BLOB_SIZE) - FOOTER_ROOM_BYTES;
    sliceBytes = (int) Math.min(LARGEST_SLICE_BYTES, blobBodyBytes);
    slicesAhead = 2 * settings.get(Keys.PACKING_THREADS);
    largeBytes = (int) Math.min(sliceBytes, settings.get(Keys.LARGE_FILE_SIZE));
    long spoolShare = settings.get(Keys.SPOOL_SIZE) / 16;
    chunkBytes = (int) Math.min(LARGEST_CHUNK_BYTES, Math.min(blobBodyBytes, spoolShare));
    largestPutBytes = Math.min(LARGEST_PUT_BYTES, chunkBytes);
  }

  /** Jobs that show no beginning of their own began at this id. */
  public void joinedAt(long id) {
    commits.jobs.joinedAt(id);
  }

  /** A share in this session, whose user has these settings. */
  public Membership membership(Settings settings, Failures.Action<Boolean> release) {
    return new Membership(settings) {
      @Override
      public Session join(boolean makeVolume) {
        return Session.this;
      }

      @Override
      public void release(boolean wrote) throws IOException {
        release.apply(wrote);
      }

      @Override
      public RequestCounts requests() {
        return volume.requests;
      }
    };
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question) throws IOException {
    return call(call, question, newContext());
  }

  CallContext newContext() {
    return new CallContext(client);
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
    if (!call.is(Call.Trait.CHANGE)) {
      return router.call(call, question, context);
    }
    A answer = send(call, question, context);
    hostIsTask = context.strict;
    // If a stream's opening is lost, the stream itself will say so.
    if (!call.is(Call.Trait.OPENS_FILE)) {
      unsynced.noteChange(context.latestLoss);
    }
    return answer;
  }

  /** A call that the master judges by who sends it, and by what that one may have lost. */
  private <Q, A> A send(Call<Q, A> call, Q question, CallContext context) throws IOException {
    Sender.Builder sender = Sender.newBuilder().setWriter(identity.writer()).setLeaving(leaving);
    unsynced.since().ifPresent(sender::setUnsyncedSince);
    context.sender = sender.build();
    try {
      return router.call(call, question, context);
    } catch (PackException e) {
      if (e.kind() == Kind.DATA_LOST && unsynced.mayHaveUntoldLoss()) {
        noteIfOwn(e, call.equals(Calls.BARRIER));
      }
      throw e;
    }
  }

  /** Only a barrier tells this process's own loss from one of its job. */
  private void noteIfOwn(PackException loss, boolean isOwn) {
    try {
      if (isOwn) {
        unsynced.noteTold(explained(loss), call(Calls.PING, Calls.NONE));
      } else {
        barrier(Calls.BARRIER, Calls.NONE);
      }
    } catch (IOException e) {
      if (!PackException.is(e, Kind.DATA_LOST)) {
        loss.addSuppressed(e);
      }
    }
  }

  /** Whether the host may be killed without warning, so that it must hold nothing acknowledged. */
  boolean hostIsTask() {
    return hostIsTask;
  }

  /** It fails if this process has lost changes. */
  void barrier() throws IOException {
    try {
      barrier(Calls.BARRIER, Calls.NONE);
    } catch (PackException e) {
      throw e.kind() == Kind.DATA_LOST ? explained(e) : e;
    }
  }

  private PackException explained(PackException loss) {
    return Kind.DATA_LOST.failure(
        "Not everything has reached %s: %s. Rerun the job.", volume.store, loss.getMessage());
  }

  <Q> void barrier(Call<Q, Nothing> call, Q question) throws IOException {
    long changesBefore = unsynced.changes();
    send(call, question, newContext());
    unsynced.noteSynced(changesBefore);
  }

  /** A barrier that fails only if this process has lost changes since it made this one. */
  void barrierFor(CallContext change) throws IOException {
    CallContext context = newContext();
    context.sender = change.sender.toBuilder().setUnsyncedSince(change.latestLoss).build();
    router.call(Calls.BARRIER, Calls.NONE, context);
  }

  PackInput openInput(String path, Inode inode) throws IOException {
    usage.noteOpen();
    return new PackInput(path, inode, this, usage, cache, env);
  }

  /** Gives a plain chunk the form in which it is spooled and stored. */
  ChunkBytes encode(Chunk plain, ByteString bytes, Blocks.FrameKeeper keeper) throws PackException {
    ChunkBytes.Builder stored = ChunkBytes.newBuilder().setChunk(plain).setBytes(bytes);
    if (volume.settings.get(Keys.COMPRESSION) != Compression.NONE) {
      Blocks.Encoded encoded = Blocks.compress(plain.getExtent(), bytes, keeper);
      stored.setChunk(plain.toBuilder().setExtent(encoded.extent)).setBytes(encoded.bytes);
    }
    return stored.build();
  }

  /** Opens a stream, unless too many are open. Then the master is not asked. */
  <Q> PackOutput openOutput(Volume user, String path, Call<Q, Opened> opening, Q question)
      throws IOException {
    if (!freeOutputs.tryAcquire()) {
      throw Kind.UNAVAILABLE.failure(
          "Cannot open %s: this process has %s files of the volume open for writing, the most"
              + " there can be. Close some first.",
          CallRules.shown(path), MAX_OUTPUTS);
    }
    Write write;
    try {
      commits.noteArrival(path);
      Opened opened = call(opening, question);
      write = opened.getWrite();
      commits.keepStaging(opened);
    } catch (IOException | RuntimeException | Error e) {
      freeOutputs.release();
      throw e;
    }
    try {
      PackOutput output = new PackOutput(user, this, write);
      outputs.put(write.getId(), output);
      return output;
    } catch (RuntimeException | Error e) {
      outputs.remove(write.getId());
      endNowOrLater(() -> call(Calls.ABANDON, write), e);
      throw e;
    }
  }

  void closed(PackOutput output) {
    if (outputs.remove(output.write.getId(), output)) {
      freeOutputs.release();
    }
  }

  /** The stream's file counts as open until it is ended, in one of the two ways below. */
  void failed(PackOutput output) {
    outputs.remove(output.write.getId(), output);
  }

  /** The master ends no write of a process that lives, so this goes on until it has worked. */
  void endNowOrLater(Environment.Work endWrite, Throwable cause) {
    unended.nowOrLater(freeingItsPlace(endWrite), cause);
  }

  void endLater(Environment.Work endWrite) {
    unended.add(freeingItsPlace(endWrite));
  }

  private Environment.Work freeingItsPlace(Environment.Work endWrite) {
    return () -> {
      endWrite.run();
      freeOutputs.release();
    };
  }

  /** Whether this process needs its leases, for a stream or to end the file of one that failed. */
  public boolean hasOpenOutputs() {
    return unended.resume() || !outputs.isEmpty();
  }

  /** Whether this process must show that it lives, or another run would clear its job's work. */
  public boolean hasJobs() {
    return !commits.jobs.stagings().isEmpty();
  }

  /** It will change nothing more, so its next barrier also takes it off the journal's writers. */
  public void prepareToLeave() throws IOException {
    leaving = true;
    commits.disownStagings();
  }

  /** A barrier, unless one has already covered all that this process changed. */
  public void syncIfChanged() throws IOException {
    if (unsynced.since().isPresent()) {
      barrier();
    }
  }

  /** Closes streams that are still open, as HDFS's client does when it shuts down. */
  public void closeOutputs(Predicate<PackOutput> chosen) throws IOException {
    List<PackOutput> open = outputs.values().stream().filter(chosen).collect(Collectors.toList());
    Failures.attemptAll(
        open,
        output -> {
          try {
            output.close();
          } catch (PackException e) {
            // Once one close has waited out the timeout, the others must not each do so again.
            if (e.kind() == Kind.UNAVAILABLE) {
              open.forEach(other -> other.giveUp(e));
            }
            throw e;
          }
        });
  }
}
