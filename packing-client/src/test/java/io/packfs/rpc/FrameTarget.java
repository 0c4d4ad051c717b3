package io.packfs.rpc;

import io.packfs.error.PackException;
import io.packfs.fuzz.Target;
import io.packfs.rpc.FrameSchema.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Bytes that reach either end of a connection, at any step of its handshake or after it. */
public final class FrameTarget implements Target {
  /** The mode's low bits count the frames of the handshake that pass first. */
  private static final int STEPS = 7;

  private static final int ENCRYPTED = 8;
  private static final int TO_CLIENT = 16;

  /** The peer sends the bytes itself, and so encrypts them if it should. */
  private static final int SEALED = 32;

  private static final Failure MESSAGE =
      Failure.newBuilder().setKind("NOT_FOUND").setMessage("why").build();

  @Override
  public List<byte[]> seeds() throws Exception {
    List<byte[]> seeds = new ArrayList<>();
    for (int encrypted : new int[] {0, ENCRYPTED}) {
      for (int step = 0; step < 4; step++) {
        try (Wire wire = new Wire(encrypted != 0, 1)) {
          wire.shakeHands(step);
          boolean toClient = step % 2 == 1;
          byte[] frame = wire.sentBy(toClient ? wire.server : wire.client);
          seeds.add(Target.input(step | encrypted | (toClient ? TO_CLIENT : 0), frame));
        }
      }
      for (int mode : new int[] {4 | encrypted, 4 | encrypted | SEALED}) {
        seeds.add(Target.input(mode, Frame.REQUEST.encode(1, MESSAGE)));
        seeds.add(Target.input(mode | TO_CLIENT, Frame.REPLY.encode(1, MESSAGE)));
        seeds.add(Target.input(mode | TO_CLIENT, Frame.FAILURE.encode(1, MESSAGE)));
        seeds.add(Target.input(mode | TO_CLIENT, Frame.KEEP_ALIVE.empty()));
      }
    }
    return seeds;
  }

  @Override
  public void run(byte mode, byte[] bytes) throws Exception {
    try (Wire wire = new Wire((mode & ENCRYPTED) != 0, 1)) {
      wire.shakeHands(Math.min(4, mode & STEPS));
      // Unanswered, it leaves call 1 open for the bytes to answer.
      callWithoutWaiting(wire);
      Connection victim = (mode & TO_CLIENT) != 0 ? wire.client : wire.server;
      Connection peer = wire.peerOf(victim);
      byte[] arriving = bytes;
      if ((mode & SEALED) != 0 && bytes.length > 0) {
        peer.outbox.send(bytes);
        arriving = wire.sentBy(peer);
      }
      wire.deliver(victim, Arrays.copyOf(arriving, arriving.length / 2));
      wire.deliver(victim, Arrays.copyOfRange(arriving, arriving.length / 2, arriving.length));
      callWithoutWaiting(wire);
    }
  }

  private static void callWithoutWaiting(Wire wire) throws IOException {
    try {
      wire.client.call(MESSAGE, Duration.ZERO);
    } catch (PackException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof RuntimeException || cause instanceof Error) {
          throw e;
        }
      }
    }
  }
}
