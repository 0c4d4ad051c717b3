package io.packfs.host;

import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.WorkerInfo;
import io.packfs.rpc.Addresses;
import io.packfs.rpc.Transport;
import io.packfs.worker.Heartbeats;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker that outlives masters, and follows the volume from each to the next. */
final class WorkerDaemon implements Daemon {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);

  private final VolumeContext volume;
  private final Node node;
  private final Slot slot;
  private final Worker worker;
  private final WorkerInfo info;
  private final Heartbeats heartbeats;
  private final Environment.Running beating;
  private volatile @Nullable PackException silenced;

  WorkerDaemon(VolumeContext volume, Transport transport) throws IOException {
    Environment env = volume.env();
    Node opened = new Node(volume, Role.NEVER, transport);
    Slot locked = null;
    Worker started = null;
    try {
      locked =
          Slot.lock(volume.settings().get(Keys.STATE_DIR), volume.identity(), Slot.Use.WORKER, env);
      started = Worker.start(volume, locked.id(), locked.workerDirectory(), opened);
      String address = Addresses.advertised(volume.settings());
      info =
          ThisProcess.asWorker(locked, address, opened.peers.listen(started), env)
              .setDaemon(true)
              .build();
    } catch (IOException | RuntimeException e) {
      try (Slot closingSlot = locked;
          Worker closingWorker = started;
          opened) {
        throw e;
      }
    }
    this.volume = volume;
    this.node = opened;
    this.slot = locked;
    this.worker = started;
    this.heartbeats = new Heartbeats(worker, node, info, env);
    this.beating = env.startWork("packfs-heartbeat", heartbeats::run, why -> silenced = why);
  }

  @Override
  public void run(Consumer<String> news) throws IOException {
    news.accept("Looking for the master of " + volume.store());
    heartbeats.signIn();
    node.startAsDaemon();
    news.accept(
        "Serving as a worker of "
            + volume.store()
            + " at "
            + info.getAddress()
            + ":"
            + info.getPort());
    while (worker.isRunning()) {
      PackException why = silenced;
      if (why != null) {
        throw why.again(); // The master gives up on a silent worker, so it serves nobody.
      }
      volume.env().sleep(CHECK_EVERY);
    }
    worker.drain(); // Throws what stopped the worker.
  }

  @Override
  public void close() throws IOException {
    try (slot;
        worker;
        Closeable silence = beating::stop;
        node) {
      heartbeats.windDown();
      beating.stop();
      node.tellMaster(heartbeats.farewell());
    } catch (PackException e) {
      throw new PackException(
          Kind.UNAVAILABLE,
          String.format(
              "Not everything has reached %s. The rest waits in %s: start a worker on it again. %s",
              volume.store(), slot.path(), e.getMessage()),
          e);
    }
  }
}
