package io.packfs.host;

import io.packfs.client.BlobCache;
import io.packfs.client.Connection;
import io.packfs.client.WriteMemory;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.error.Trouble;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeIdentity;
import io.packfs.format.VolumeObject;
import io.packfs.master.Master;
import io.packfs.master.journal.Journal;
import io.packfs.metrics.RequestCounts;
import io.packfs.store.ObjectStore;
import io.packfs.worker.Worker;
import io.packfs.worker.policy.ChunkOrder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/** One volume's master and worker, running in this process. */
final class Host implements Closeable {
  private final ObjectStore store;
  private final Slot slot;
  private final Master master;
  private final Worker worker;
  private final VolumeContext volume;

  private Host(VolumeContext volume, Slot slot, Master master, Worker worker) {
    this.volume = volume;
    this.store = volume.store();
    this.slot = slot;
    this.master = master;
    this.worker = worker;
  }

  /** Opens or creates the volume, and claims it. Closes the store if that fails. */
  static Host start(Settings settings, ObjectStore store, Environment env, Trouble trouble)
      throws IOException {
    Slot slot = null;
    Master master = null;
    Worker worker = null;
    try {
      // Whatever can be wrong on this machine is found before the store changes.
      ChunkOrder.named(settings.get(Keys.POLICY));
      Path stateDirectory = settings.get(Keys.STATE_DIR);
      Slot.checkUsable(stateDirectory);

      VolumeIdentity identity =
          VolumeObject.openOrCreate(store, env, System.getProperty("user.name", ""));
      VolumeContext volume = new VolumeContext(settings, store, identity, env, trouble);
      JournalEntry head = new Journal(store, identity.getId()).head();
      slot = Slot.lock(stateDirectory, head, env);
      master = Master.claim(volume, head, ThisProcess.in(slot), slot.masterDirectory());
      worker = Worker.start(volume, slot.id(), slot.workerDirectory(), master.service());
      worker.drain();
      master.serve(worker);
      return new Host(volume, slot, master, worker);
    } catch (IOException | RuntimeException e) {
      try (Slot lastToClose = slot;
          Master closingMaster = master;
          Worker closingWorker = worker;
          store) {
        throw e;
      }
    }
  }

  Connection connect(BlobCache cache, WriteMemory memory, RequestCounts requests) {
    return new Connection(volume, master.service(), worker, cache, memory, requests);
  }

  boolean isRunning() {
    return master.isRunning();
  }

  void barrier() throws IOException {
    try {
      master.service().barrier();
    } catch (IOException e) {
      throw leftBehind(e);
    }
  }

  /** Puts everything in the bucket and hands the volume back. {@link #close} must follow. */
  void release() throws IOException {
    try {
      master.release(worker::drain);
    } catch (IOException e) {
      throw leftBehind(e);
    }
  }

  private PackException leftBehind(IOException cause) {
    return new PackException(
        cause instanceof PackException ? ((PackException) cause).kind() : Kind.UNAVAILABLE,
        String.format(
            "Not everything has reached %s. The rest waits in %s: keep that directory, and the next"
                + " process that opens the volume on this machine will push it. %s",
            store, slot.path(), cause.getMessage()),
        cause);
  }

  /** Stops as a kill would, leaving in the slot whatever is not in the bucket. */
  @Override
  public void close() throws IOException {
    // Closed from last to first: without the store, no thread stays stuck in a request.
    try (slot;
        master;
        worker;
        store) {
      master.stop();
    }
  }
}
