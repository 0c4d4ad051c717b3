package io.packfs.node.routing;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.master.Master;
import io.packfs.node.slot.Slot;
import io.packfs.node.slot.ThisProcess;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.Call;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** One volume's master and a worker, running in this process for one epoch. */
public final class Host implements Closeable {
  public final Master master;
  final Slot slot;
  private final Worker worker;
  private final VolumeContext volume;

  private Host(VolumeContext volume, Slot slot, Master master, Worker worker) {
    this.volume = volume;
    this.slot = slot;
    this.master = master;
    this.worker = worker;
  }

  /**
   * Claims the volume after {@code head}, and begins to recover. Unless that works, it closes the
   * slot.
   */
  static Optional<Host> start(
      VolumeContext volume, Peers peers, JournalEntry head, Holder self, Slot slot, Duration window)
      throws IOException {
    Master master = null;
    Worker worker = null;
    try {
      master = Master.claim(volume, head, self, slot.masterDirectory).orElse(null);
      if (master == null) {
        slot.close();
        return Optional.empty();
      }
      worker = Worker.start(volume, slot.id, slot.workerDirectory, master.calls());
      worker.announceBlobsTo(master::expect);
      WorkerInfo info =
          ThisProcess.asWorker(volume)
              .setId(slot.id)
              .setAddress(self.getAddress())
              .setPort(self.getPort())
              .setCertificate(self.getCertificate())
              .setReaderToken(self.getReaderToken())
              .setTakesWrites(true)
              .build();
      worker.relay.shareMirrors(
          master.mirrorThrough(peers::at, info, worker.relay::pushedPosition));
      master.open(
          new Master.OwnWorker(
              info, worker::load, worker::hurry, worker::drain, worker::setTakesWrites),
          window);
      return Optional.of(new Host(volume, slot, master, worker));
    } catch (IOException | RuntimeException | Error e) {
      try (slot;
          Master closingMaster = master;
          Worker closingWorker = worker) {
        throw e;
      }
    }
  }

  Service serviceFor(Call<?, ?> call) {
    return call.is(Call.Trait.TO_WRITERS_WORKER) || call.is(Call.Trait.TO_EXTENTS_WORKER)
        ? worker
        : master.calls();
  }

  boolean isRunning() {
    return master.isRunning() && worker.isRunning();
  }

  /** Puts everything in the bucket and gives the volume up. {@link #close} must follow. */
  void release(long successor) throws IOException {
    master.release(successor);
  }

  /** Adds to a barrier's failure where the data waits. */
  public PackException leftBehind(IOException cause) {
    return Kind.UNAVAILABLE.failure(
        cause,
        "Not everything has reached %s. The rest waits in %s: keep that directory, and the next"
            + " process that opens the volume on this machine will push it. %s",
        volume.store,
        slot.path,
        cause.getMessage());
  }

  /** Stops as a kill would, leaving in the slot whatever is not in the bucket. */
  @Override
  public void close() throws IOException {
    try (slot;
        master;
        worker) {
      master.stop();
    }
  }
}
