package io.packfs.master;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeObject;
import io.packfs.master.election.Election;
import io.packfs.master.journal.Checkpointer;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.JournalWriter;
import io.packfs.master.journal.Lease;
import io.packfs.master.journal.Ledger;
import io.packfs.master.recovery.LocalState;
import io.packfs.master.recovery.Recovery;
import io.packfs.protocol.MasterService;
import io.packfs.protocol.WorkerService;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A master's life: claim, recovery, service, release. */
public final class Master implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Master.class);

  private final Environment env;
  private final LocalState state;
  private final Ledger ledger;
  private final JournalWriter writer;
  private final Checkpointer checkpointer;
  private final Recovery recovery;
  private final List<Environment.Running> threads = new ArrayList<>();

  private Master(VolumeContext volume, LocalState state, Journal journal, Lease lease) {
    this.env = volume.env();
    this.state = state;
    this.ledger = new Ledger(volume, state.table(), state.backlog(), lease);
    this.writer = new JournalWriter(ledger, journal, volume);
    this.checkpointer = new Checkpointer(ledger, writer, volume);
    this.recovery = new Recovery(state, ledger, volume);
  }

  /**
   * Claims the volume and adopts the blobs that its journal lacks. The worker may then push what it
   * has left, and {@link #serve} must follow.
   *
   * @param head the journal's newest entry, as the caller last saw it
   * @param directory the master's part of a slot that {@code self} has locked
   */
  public static Master claim(VolumeContext volume, JournalEntry head, Holder self, Path directory)
      throws IOException {
    Journal journal = new Journal(volume.store(), volume.identity().getId());
    Election election = new Election(journal, self, volume.env());
    LocalState state = new LocalState(directory, volume.env());
    Closeable opened = state;
    try {
      Lease lease = win(volume, head, journal, election, state);
      Master master = new Master(volume, state, journal, lease);
      opened = master;
      master.start("packfs-journal", master.writer::run);
      master.recovery.adoptBlobs();
      return master;
    } catch (IOException | RuntimeException e) {
      try (Closeable closing = opened) {
        throw e;
      }
    }
  }

  private static Lease win(
      VolumeContext volume, JournalEntry seen, Journal journal, Election election, LocalState state)
      throws IOException {
    for (JournalEntry head = seen; ; head = journal.head()) {
      JournalEntry vacant = election.awaitVacancy(head);
      // Before the claim, so that a damaged journal or a careless store is left as it was.
      state.catchUp(vacant, journal, election, volume.store());
      VolumeObject.probePutIfAbsent(volume.store(), volume.identity());
      Lease lease = new Lease(volume.env());
      Optional<JournalEntry> claim = election.claim(vacant);
      if (claim.isPresent()) {
        state.table().apply(claim.get());
        return lease;
      }
    }
  }

  public MasterService service() {
    return new MasterCalls(ledger);
  }

  /** Ends the recovery, once the worker has pushed what earlier processes left in its spool. */
  public void serve(WorkerService worker) throws IOException {
    ledger.onHurry(worker::pushNow);
    recovery.finish();
    start("packfs-housekeeper", new Housekeeper(ledger, checkpointer, env)::run);
  }

  /** False once this master was deposed, has failed, or has released the volume. */
  public boolean isRunning() {
    return ledger.isRunning();
  }

  /**
   * Stops acknowledging, puts everything in the bucket, and lets the next process claim at once.
   *
   * @param drainWorkers returns once the workers have pushed and reported all that they hold
   */
  public void release(Environment.Work drainWorkers) throws IOException {
    ledger.refuseChanges();
    drainWorkers.run();
    try {
      checkpointer.prepareRelease();
    } catch (IOException e) {
      LOG.warn("Cannot write a checkpoint, so the next open is slower: {}", e.getMessage());
    }
    writer.release();
  }

  /** Makes every call fail from now on, those that wait included. */
  public void stop() {
    ledger.stop(new PackException(Kind.CLOSED, "The volume has been closed"));
  }

  /** Ends the threads and closes the table, with or without a release. */
  @Override
  public void close() throws IOException {
    stop();
    threads.forEach(Environment.Running::stop);
    state.close();
  }

  private void start(String name, Environment.Work work) {
    threads.add(env.startWork(name, work, ledger::stop));
  }
}
