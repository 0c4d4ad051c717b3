package io.packfs.node;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.node.slot.Slot;
import io.packfs.node.trust.KnownWriters;
import io.packfs.protocol.Calls;
import io.packfs.protocol.WorkerInfo;
import io.packfs.worker.Heartbeats;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A worker outside the host: its slot, its port, and its word to the master. */
final class StandaloneWorker implements Closeable {
  final Worker worker;
  final WorkerInfo info;
  final Heartbeats heartbeats;

  private final VolumeContext volume;
  private final Node node;
  private final Slot slot;
  private volatile @Nullable PackException silenced;

  /** The node must never host, since the worker takes its port. */
  StandaloneWorker(VolumeContext volume, Node node) throws IOException {
    Environment env = volume.env;
    Slot locked = Slot.lock(volume, Slot.Use.WORKER);
    Worker started = null;
    try {
      started = Worker.start(volume, locked.id, locked.workerDirectory, node.router);
      info =
          node.asDaemon(node.peers.listen(KnownWriters.vouchedBy(node.router, started, volume)))
              .setId(locked.id)
              .build();
    } catch (IOException | RuntimeException | Error e) {
      try (locked;
          Worker closingWorker = started) {
        throw e;
      }
    }
    this.volume = volume;
    this.node = node;
    this.slot = locked;
    this.worker = started;
    node.router.mirror.offer(info, worker);
    this.heartbeats = new Heartbeats(worker, node.router, info, env);
  }

  /** Starts work without which the master would not hear from this worker. */
  Environment.Running start(String thread, Environment.Work work) {
    return volume.env.startWork(thread, work, why -> silenced = why);
  }

  Environment.Running startBeating() {
    return start("packfs-heartbeat", this::beat);
  }

  private void beat() throws IOException {
    try {
      heartbeats.run();
    } catch (IOException e) {
      // An interrupt is how the heartbeats are meant to end.
      if (!Thread.currentThread().isInterrupted()) {
        throw e;
      }
    }
  }

  /** The master gives up on a silent worker, and on whatever it takes in. */
  void checkNotSilenced() throws PackException {
    PackException why = silenced;
    if (why != null) {
      throw why.again();
    }
  }

  /** Pushes what is buffered, ends the thread that sends heartbeats, and signs off. */
  void leave(Environment.Running beating) throws IOException {
    try {
      heartbeats.windDown();
    } catch (PackException e) {
      throw Kind.UNAVAILABLE.failure(
          e,
          "Not everything has reached %s. The rest waits in %s: start a worker on it again. %s",
          volume.store,
          slot.path,
          e.getMessage());
    }
    beating.stop();
    node.router.tellMaster(Calls.HEARTBEAT, heartbeats.farewell());
    node.router.mirror.withdraw();
  }

  /** Close the node first: without it, no upload stays stuck in a request. */
  @Override
  public void close() throws IOException {
    try (slot) {
      worker.close();
    }
  }
}
