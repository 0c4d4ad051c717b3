package io.packfs.node;

import static java.util.Objects.requireNonNull;

import io.packfs.client.BlobCache;
import io.packfs.client.Session;
import io.packfs.client.WriteMemory;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.env.RetryLoop;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Role;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Service;
import io.packfs.rpc.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A member that packs its own writes, and never hosts: a master that restarts on its state
 * directory loses nothing, however long that takes, as long as nobody has taken its place.
 *
 * <p>It sends heartbeats only around its writes, because they keep the master renewing its lease:
 * at rest, neither sends the store anything.
 */
final class PackingNode implements Member, Service {
  /** How long after its last flush it signs off. */
  private static final Duration LINGER = Duration.ofSeconds(10);

  private final VolumeContext volume;
  private final Environment env;
  private final Node node;
  private final Duration quiet;
  private final Monitor monitor;
  private volatile Environment.Running shifts = () -> {};
  private volatile @Nullable StandaloneWorker started;
  private boolean onDuty;
  private int writing;
  private long lastWriteNanos;

  PackingNode(VolumeContext volume, Transport transport) throws IOException {
    this.volume = volume;
    this.env = volume.env;
    this.node = new Node(volume, Role.NEVER, transport);
    this.quiet = volume.settings.get(Keys.FLUSH_INTERVAL).plus(LINGER);
    this.monitor = new Monitor(env);
  }

  /** Pushes what an earlier process left in the slot, and lets the master give up on the rest. */
  @Override
  public Session join(BlobCache cache, WriteMemory memory) throws IOException {
    Session session = node.join(this, cache, memory);
    StandaloneWorker post = new StandaloneWorker(volume, node);
    started = post;
    post.worker.drain();
    node.router.call(Calls.HEARTBEAT, post.heartbeats.farewell());
    node.router.checkIn(true); // For its mirrors.
    post.worker.setTakesWrites(true);
    shifts = post.start("packfs-shifts", () -> workShifts(post));
    return session;
  }

  /** A write does not wait for the first heartbeat: the master expects one from then on. */
  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
    if (!call.is(Call.Trait.TO_WRITERS_WORKER)) {
      return node.router.call(call, question, context);
    }
    StandaloneWorker post = requireNonNull(started);
    post.checkNotSilenced();
    try (Monitor.Held held = monitor.enter()) {
      writing++;
      if (!onDuty) {
        onDuty = true;
        monitor.signalAll();
      }
    }
    try {
      return post.worker.call(call, question, context);
    } finally {
      try (Monitor.Held held = monitor.enter()) {
        writing--;
        lastWriteNanos = env.monotonicNanos();
      }
    }
  }

  private void workShifts(StandaloneWorker post) throws IOException {
    while (true) {
      try (Monitor.Held held = monitor.enter()) {
        monitor.await(() -> onDuty);
      }
      workShift(post);
    }
  }

  private void workShift(StandaloneWorker post) throws IOException {
    Environment.Running beating = post.startBeating();
    try {
      long lastWrite;
      do {
        lastWrite = awaitQuiet();
        new RetryLoop(env, "push the last buffered files").insistOn(post.worker::drain);
      } while (!signOff(post, lastWrite, beating));
    } finally {
      beating.stop();
    }
  }

  /** Returns when the last write ended. */
  private long awaitQuiet() throws IOException {
    try (Monitor.Held held = monitor.enter()) {
      while (true) {
        Duration left =
            writing > 0 ? quiet : quiet.minusNanos(env.monotonicNanos() - lastWriteNanos);
        if (left.isNegative() || left.isZero()) {
          return lastWriteNanos;
        }
        monitor.awaitSignal(left);
      }
    }
  }

  /** Keeps writers out meanwhile: the master takes a farewell to mean that the spool is empty. */
  private boolean signOff(StandaloneWorker post, long lastWrite, Environment.Running beating) {
    try (Monitor.Held held = monitor.enter()) {
      if (writing > 0 || lastWriteNanos != lastWrite) {
        return false;
      }
      beating.stop();
      node.router.tellMaster(Calls.HEARTBEAT, post.heartbeats.farewell());
      onDuty = false;
      return true;
    }
  }

  /** Pushes what is buffered, and signs off for good. */
  @Override
  public void leave() throws IOException {
    requireNonNull(started).leave(shifts);
    node.leave();
  }

  @Override
  public void close() throws IOException {
    try (StandaloneWorker post = started;
        Closeable stopping = shifts::stop) {
      node.close();
    }
  }
}
