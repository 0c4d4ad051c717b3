package io.packfs.worker;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Chunk;
import io.packfs.env.Environment;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.ChunkBytes;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.MirrorStream.Ticket;
import io.packfs.protocol.Nothing;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Service;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Passes spooled chunks on: their bytes to the worker's mirrors, and then word to the master. */
public final class Relay {
  volatile long pushedPosition;
  private final Service master;
  private final AtomicLong barriersBegun = new AtomicLong();
  private final AtomicLong lastPassedBarrier = new AtomicLong();
  private volatile Supplier<MirrorStream> streams;
  private volatile boolean sharesMirrors;

  Relay(Service master, Environment env) {
    MirrorStream none = MirrorStream.toNobody(env);
    this.master = master;
    this.streams = () -> none;
  }

  public void useMirrors(Supplier<MirrorStream> own) {
    streams = own;
  }

  /** In the host, bytes precede their change in the master's stream, which saves them a trip. */
  public void shareMirrors(Supplier<MirrorStream> masters) {
    useMirrors(masters);
    sharesMirrors = true;
  }

  /** The mirrors need nothing from before this place in the spool. */
  public long pushedPosition() {
    return pushedPosition;
  }

  /** For when the spool has lost chunks, which only the mirrors can push now. */
  void leaveCopiesWithMirrors() {
    MirrorStream stream = streams.get();
    if (stream.takesCopies()) {
      stream.end();
    }
  }

  Nothing extend(Chunk spooled, ChunkBytes write, CallContext from) throws IOException {
    MirrorStream stream = streams.get();
    copy(stream, spooled, write.getBytes());
    return tell(Calls.EXTEND, spooled, stream.soFar(), from);
  }

  Puts link(Puts spooled, Puts withBytes, CallContext from) throws IOException {
    MirrorStream stream = streams.get();
    for (int i = 0; i < spooled.getFilesCount(); i++) {
      copy(stream, spooled.getFiles(i).getChunk(), withBytes.getFiles(i).getBytes());
    }
    return tell(Calls.LINK_PUTS, spooled, stream.soFar(), from);
  }

  private static void copy(MirrorStream stream, Chunk chunk, ByteString bytes) {
    if (stream.takesCopies() && !bytes.isEmpty()) {
      stream.add(ChunkBytes.newBuilder().setChunk(chunk).setBytes(bytes).build());
    }
  }

  private <Q, A> A tell(Call<Q, A> call, Q question, Ticket copies, CallContext from)
      throws IOException {
    if (!sharesMirrors) {
      awaitMirrors(copies);
    }
    A answer = master.call(call, question, from);
    // The host's own change has no id only if it was made before there were mirrors.
    if ((from.id != null || !sharesMirrors) && !copies.isDone()) {
      long earlierBarriers = barriersBegun.get();
      from.beforeReply.apply(() -> awaitMirrorsOrBucket(copies, earlierBarriers));
    }
    return answer;
  }

  /** Or this worker's death could leave the master with a chunk that nobody has. */
  @SafetyRule("bytes reach the mirrors before the master hears of them")
  private static void awaitMirrors(Ticket copies) throws IOException {
    copies.await();
  }

  /** Held replies wait in turn, so one barrier must do for all that were held before it. */
  private void awaitMirrorsOrBucket(Ticket copies, long earlierBarriers) throws IOException {
    if (!copies.await() && lastPassedBarrier.get() <= earlierBarriers) {
      long barrier = barriersBegun.incrementAndGet();
      master.call(Calls.BARRIER, Calls.NONE);
      lastPassedBarrier.accumulateAndGet(barrier, Math::max);
    }
  }
}
