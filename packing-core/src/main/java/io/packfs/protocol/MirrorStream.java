package io.packfs.protocol;

import com.google.common.util.concurrent.RateLimiter;
import io.packfs.api.SafetyRule;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A primary's copies on their way to its mirrors, in order and many to a message. Nothing is sent
 * twice: the first failure ends the stream, so a mirror has a prefix of it, and whoever still waits
 * must wait for the bucket instead. Thread-safe.
 */
public final class MirrorStream {
  /** A mirror takes a longer silence to mean that the stream has ended. */
  public static final Duration HEARTBEAT = Duration.ofSeconds(3);

  private static final Logger LOG = LoggerFactory.getLogger(MirrorStream.class);
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final int MESSAGE_BYTES = 1 << 20;

  /** What all streams of one primary share. */
  public static final class Source {
    private final Environment env;
    private final Function<WorkerInfo, Service> peers;
    private final Consumer<Copies.Builder> header;
    private final RateLimiter warnings = RateLimiter.create(1.0 / 60);

    /** The header says whose copies a message has, and which earlier ones are safe by now. */
    public Source(
        Environment env, Function<WorkerInfo, Service> peers, Consumer<Copies.Builder> header) {
      this.env = env;
      this.peers = peers;
      this.header = header;
    }

    public MirrorStream start(List<MirrorInfo> mirrors) {
      if (mirrors.isEmpty()) {
        return toNobody(env);
      }
      MirrorStream stream = new MirrorStream(env, env.randomLong() | 1, mirrors);
      stream.onFailure = this::warn;
      stream.sender = env.startWork("packfs-mirror", () -> stream.send(this), stream::fail);
      return stream;
    }

    /** Not of each stream, since one follows another while a mirror fails. */
    private void warn(PackException why) {
      if (warnings.tryAcquire()) {
        LOG.warn("A mirror has failed, so changes wait for the bucket: {}", why.getMessage());
      }
    }
  }

  /** Where a copy is in the stream. */
  public final class Ticket {
    private final long message;

    private Ticket(long message) {
      this.message = message;
    }

    /** Whether all mirrors have the copy, and all before it. */
    public boolean isDone() {
      return id == 0 ? !ended : delivered >= message;
    }

    /** As {@link #isDone}, after a short wait. */
    @SafetyRule(value = "a change waits for its mirrors", brokenAs = true)
    public boolean await() throws IOException {
      // Patience is for one message, so that a long queue on a busy link is no failure.
      for (long seen = delivered; seen > 0 && seen < message && !ended; seen = delivered) {
        awaitMessageAfter(seen);
      }
      return isDone();
    }
  }

  /** 0 if it goes to nobody. */
  public final long id;

  public final List<MirrorInfo> mirrors;
  private final Monitor answers;
  private final Monitor queue;
  private volatile Environment.Running sender = () -> {};
  private volatile Consumer<PackException> onFailure = why -> {};
  private volatile boolean ended;
  private volatile long calling;
  private volatile long failed;

  /** How many messages the mirrors have. The first is empty, and shows that they answer. */
  private volatile long delivered;

  // Guarded by the queue's lock.
  private final Deque<Copies.Builder> unsent = new ArrayDeque<>(List.of(Copies.newBuilder()));
  private long begun = 1;
  private long room;

  private MirrorStream(Environment env, long id, List<MirrorInfo> mirrors) {
    this.id = id;
    this.mirrors = mirrors;
    this.answers = new Monitor(env);
    this.queue = new Monitor(env);
  }

  /** The stream of a primary that is not mirrored. Nobody waits for it. */
  public static MirrorStream toNobody(Environment env) {
    return new MirrorStream(env, 0, List.of());
  }

  /** Stands for mirrors that are not known yet. */
  public static MirrorStream ended(Environment env) {
    MirrorStream stream = new MirrorStream(env, -1, List.of());
    stream.ended = true;
    return stream;
  }

  public boolean takesCopies() {
    return id != 0 && !ended;
  }

  public boolean goesTo(List<MirrorInfo> wanted) {
    return !ended && mirrors.equals(wanted);
  }

  public List<Long> clients() {
    return mirrors.stream().map(MirrorInfo::getClient).collect(Collectors.toList());
  }

  /** The client of the mirror that ended it, or 0. */
  public long failedMirror() {
    return failed;
  }

  public void add(Replay change) {
    add(change.getSerializedSize(), message -> message.addChanges(change));
  }

  public void add(ChunkBytes chunk) {
    add(chunk.getSerializedSize(), message -> message.addChunks(chunk));
  }

  private void add(int bytes, Consumer<Copies.Builder> copy) {
    try (Monitor.Held held = queue.enter()) {
      if (takesCopies()) {
        if (unsent.isEmpty() || bytes > room) {
          unsent.add(Copies.newBuilder());
          begun++;
          room = MESSAGE_BYTES;
          queue.signalAll();
        }
        copy.accept(unsent.getLast());
        room -= bytes;
      }
    }
  }

  /** Of the last copy that was added. */
  public Ticket soFar() {
    return new Ticket(takesCopies() ? queue.get(() -> begun) : Long.MAX_VALUE);
  }

  private void awaitMessageAfter(long seen) throws IOException {
    try (Monitor.Held held = answers.enter()) {
      if (!answers.await(PATIENCE, () -> ended || delivered > seen)) {
        fail(
            PackException.Kind.UNREACHABLE.failure(
                "It has not answered for %s s.", PATIENCE.toSeconds()));
      }
    }
  }

  private void send(Source source) throws IOException {
    while (!ended) {
      Copies.Builder message = nextMessage().setStream(id);
      source.header.accept(message);
      for (MirrorInfo mirror : mirrors) {
        calling = mirror.getClient();
        Service peer = source.peers.apply(mirror.getProcess());
        peer.call(Calls.COPY, message.setKey(mirror.getKey()).build());
      }
      answers.update(this::noteDelivered);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the sender's thread.
  private void noteDelivered() {
    delivered++;
  }

  private Copies.Builder nextMessage() throws IOException {
    try (Monitor.Held held = queue.enter()) {
      if (queue.await(HEARTBEAT, () -> !unsent.isEmpty())) {
        return unsent.remove();
      }
      begun++;
      return Copies.newBuilder();
    }
  }

  private void fail(PackException why) {
    if (!ended) {
      failed = calling;
      end();
      onFailure.accept(why);
    }
  }

  /** The mirrors hear no more, so they keep what they have until the bucket is sure to have it. */
  public void end() {
    answers.update(() -> ended = true);
  }

  /** Ends it, and waits for its thread. */
  public void stop() {
    end();
    sender.stop();
  }
}
