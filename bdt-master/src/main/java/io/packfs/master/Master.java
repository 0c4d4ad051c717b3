package io.packfs.master;

import static java.util.Objects.requireNonNull;

import io.packfs.api.SafetyRule;
import io.packfs.blob.BlobNames;
import io.packfs.blob.PushedBlob;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.RetryLoop;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobTotals;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.NamedWriter;
import io.packfs.format.VolumeContext;
import io.packfs.format.VolumeObject;
import io.packfs.format.WholeBlob;
import io.packfs.master.RecoveryGate.Stage;
import io.packfs.master.gc.Collector;
import io.packfs.master.gc.SnapshotMaker;
import io.packfs.master.journal.BlobAdopter;
import io.packfs.master.journal.Checkpointer;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.JournalWriter;
import io.packfs.master.journal.Lease;
import io.packfs.master.journal.LeaseRenewer;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.journal.Replica;
import io.packfs.master.loss.LossRecord;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.Casualties;
import io.packfs.master.namespace.LossRows;
import io.packfs.master.namespace.Namespace;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerLoad;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A master's life: claim, recovery, service, release. */
public final class Master implements Closeable {
  /** The worker in the master's own process. */
  public static final class OwnWorker {
    final WorkerInfo info;
    final Supplier<WorkerLoad> load;
    final Runnable hurry;
    final Environment.Work drain;
    final Consumer<Boolean> takeWrites;

    /**
     * @param hurry makes it start to push, without waiting
     * @param drain returns once it has pushed and reported all that it holds
     */
    public OwnWorker(
        WorkerInfo info,
        Supplier<WorkerLoad> load,
        Runnable hurry,
        Environment.Work drain,
        Consumer<Boolean> takeWrites) {
      this.info = info;
      this.load = load;
      this.hurry = hurry;
      this.drain = drain;
      this.takeWrites = takeWrites;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Master.class);

  private final Environment env;
  private final LocalState state;
  private final Ledger ledger;
  private final JournalWriter writer;
  private final Checkpointer checkpointer;

  private final BlobAdopter adopter;
  private final ActivityMeter meter;
  private final Holder self;
  private final LossRecord losses;
  private final Workers workers;
  private final Clients clients;
  private final TableUpkeep upkeep;
  private final Collector collector;
  private final ContentsCounter counter;
  private final Resends resends;
  private final Mirrors mirrors;

  /** Whether the last master may have acknowledged changes that are not in this table. */
  private final boolean lacksChanges;

  private final Recovery recovery;
  private final RecoveryGate gate;
  private final Service calls;
  private final VolumeContext volume;
  private final List<Environment.Running> threads = new CopyOnWriteArrayList<>();
  private volatile @Nullable OwnWorker ownWorker;

  private Master(
      VolumeContext volume, Holder self, LocalState state, Journal journal, Lease lease) {
    this.volume = volume;
    this.env = volume.env;
    this.self = self;
    this.state = state;
    this.ledger = new Ledger(volume, state.table(), state.backlog(), lease);
    this.writer = new JournalWriter(ledger, journal, volume);
    this.checkpointer = new Checkpointer(ledger, writer, volume);
    this.adopter = new BlobAdopter(ledger, volume.store);
    this.losses = new LossRecord(ledger);
    this.clients = new Clients(volume, ledger, losses, self.getClient());
    this.mirrors = new Mirrors(volume, ledger, self.getClient());
    this.resends = new Resends(adopter, clients, mirrors);
    this.workers = new Workers(volume, ledger, adopter, resends);
    this.upkeep = new TableUpkeep(ledger, checkpointer, volume);
    SnapshotMaker snapshots = new SnapshotMaker(volume, ledger, checkpointer);
    Path scratch = state.scratchDirectory;
    this.collector =
        new Collector(volume, ledger, snapshots, upkeep::reclaimAll, scratch.resolve("census"));
    this.counter = new ContentsCounter(env, ledger, scratch.resolve("inventory"));
    this.meter = new ActivityMeter(volume, ledger, workers, mirrors, losses);
    Changes changes = new Changes(ledger, volume.settings.get(Keys.COMMIT_PATTERNS));
    List<NamedWriter> writers =
        state.logIsWhole ? List.of() : ledger.newestEntry().getWritersList();
    this.lacksChanges = !writers.isEmpty();
    this.recovery = new Recovery(env, ledger, changes, losses, writers);
    this.gate = new RecoveryGate(volume, ledger.lease);
    MasterCalls answers =
        new MasterCalls(volume, self.getTask(), ledger, changes, workers, clients, meter);
    answers.answerChanges(snapshots);
    answers.answerSafety(losses, recovery, resends, mirrors);
    answers.answerUpkeep(adopter, collector, counter);
    this.calls = answers.behind(gate);
  }

  /**
   * Claims the volume. {@link #open} must follow. Empty if a rival claimed first.
   *
   * @param head the journal's newest entry, whose writer must have given up or lost its lease
   * @param directory the master's part of a slot that {@code self} has locked
   */
  public static Optional<Master> claim(
      VolumeContext volume, JournalEntry head, Holder self, Path directory) throws IOException {
    Journal journal = new Journal(volume);
    Election election = new Election(journal, self, volume.env);
    LocalState state = new LocalState(directory, volume.env);
    Closeable opened = state;
    try {
      // Before the claim, so that a damaged journal or a careless store is left as it was.
      state.catchUp(head, journal, election, volume.store);
      VolumeObject.probePutIfAbsent(volume.store, volume.identity);
      journal.finish(head);
      Lease lease = new Lease(volume.env);
      Optional<JournalEntry> claim = election.claim(head);
      if (claim.isEmpty()) {
        state.close();
        return Optional.empty();
      }
      state.table().apply(claim.get());
      state.noteClaimed();
      VolumeObject.upgrade(volume.store, volume.identity);
      Master master = new Master(volume, self, state, journal, lease);
      opened = master;
      master.start(journal);
      return Optional.of(master);
    } catch (IOException | RuntimeException | Error e) {
      try (Closeable closing = opened) {
        throw e;
      }
    }
  }

  private void start(Journal journal) {
    if (lacksChanges) {
      ledger.holdCut();
    }
    threads.add(env.startWork("packfs-journal", writer::run, ledger.lease::stop));
    startChore("packfs-lease", new LeaseRenewer(ledger, journal, volume)::run);
  }

  /** Whether a master's directory has a table that cannot be of this volume's journal. */
  public static boolean isOfAnotherHistory(Path directory, VolumeContext volume)
      throws IOException {
    try (LocalState state = new LocalState(directory, volume.env)) {
      return state.contradicts(new Journal(volume));
    }
  }

  /** The calls of a process that has no master, and only reads. */
  public static Service callsOf(Replica replica, VolumeContext volume) {
    return MasterCalls.ofReplica(replica, volume);
  }

  public Service calls() {
    return calls;
  }

  /** Lets the next entry carry a blob that this process's worker is about to push. */
  public void expect(PushedBlob blob, WholeBlob whole) {
    adopter.expect(blob, whole);
  }

  /**
   * Lets it have mirrors, which its worker shares. Call it before {@link #open}.
   *
   * @param pushedPosition how far that worker has pushed its spool
   * @return the stream to them, as it is at each moment
   */
  public Supplier<MirrorStream> mirrorThrough(
      Function<WorkerInfo, Service> peers, WorkerInfo worker, LongSupplier pushedPosition) {
    mirrors.start(
        worker,
        new MirrorStream.Source(
            env,
            peers,
            message ->
                message
                    .setMaster(ledger.firstId)
                    .setJournaledId(ledger.lastIdJournaled())
                    .setWorker(worker.getId())
                    .setPushedPosition(pushedPosition.getAsLong())));
    return ledger.mirrored::stream;
  }

  /** Whether this process's own changes need ids, as those of others do. */
  public boolean isMirrored() {
    return ledger.mirrored.isOn();
  }

  /** Where this process serves the web page, for those who ask what it is doing. */
  public void setWebUrl(String url) {
    meter.webUrl = url;
  }

  /**
   * Recovers, and begins to serve. If writers must bring their changes first, that happens in the
   * background, while they can reach this master and other calls wait.
   *
   * @param window how long those writers have
   */
  public void open(OwnWorker worker, Duration window) throws IOException {
    ownWorker = worker;
    recovery.expectOverwriters(List.of(self.getClient(), state.predecessorInSlot));
    if (recovery.awaitsAnybody()) {
      threads.add(
          env.startWork("packfs-recovery", () -> recover(worker, window), ledger.lease::stop));
    } else {
      recover(worker, window);
    }
  }

  private void recover(OwnWorker worker, Duration window) throws IOException {
    if (lacksChanges) {
      ledger.run(Needs.LEASE, txn -> new LossRows(txn).noteGap());
    }
    ledger.run(Needs.LEASE, txn -> new Namespace(txn).makeRootIfAbsent(volume.identity));
    BlobTotals totals = BlobRows.totals(ledger.runner(Needs.LEASE));
    ledger.run(Needs.LEASE, txn -> new BlobRows(txn).keepTotals(totals));
    recovery.gather(window);
    List<Long> fenced = recovery.apply();
    readFooters();
    adopter.footersWereRead();
    clients.start();
    gate.enter(Stage.LANDING);
    worker.drain.run();
    losses.orphanFilesOf(fenced);
    if (state.predecessorInSlot != 0 && state.predecessorInSlot != self.getClient()) {
      losses.endWritesOf(state.predecessorInSlot);
    }
    for (long client : recovery.silentOverwriters()) {
      losses.endWritesOf(client, Casualties::isUnfinishedOverwrite);
    }
    workers.start(worker, state.head().getHolder().getSlotId());
    ledger.mirrored.start();
    ledger.pushers.setWorkers(workers::ids);
    repeat("packfs-watch", "give up on a silent process", SilenceWatch.TICK, this::watchPeers);
    if (lacksChanges) {
      ledger.roster.fence(fenced);
      ledger.releaseCut();
      journalTheRecovery();
    }
    state.markWhole();
    ledger.lease.allowIdling();
    repeat("packfs-housekeeper", "tidy the table", TableUpkeep.REST, this::tidy);
    startChore("packfs-collector", () -> collector.run(!self.getPinned()));
    worker.takeWrites.accept(true);
    gate.enter(Stage.SERVING);
  }

  /** Adopts the blobs that the last master pushed but did not journal. */
  @SafetyRule("recovery reads footers")
  private void readFooters() throws IOException {
    if (losses.open().stream().anyMatch(loss -> loss.getMissingChunks() > 0)) {
      // A lost worker's last PUT may have landed since, and no entry names that worker any more.
      adopter.adoptStrays(BlobNames.PREFIX);
    } else if (!state.wasReleased) {
      adopter.adoptRecentStrays(state.head());
    }
  }

  /** From then on no writer keeps a change of an earlier master, and no fenced one is let in. */
  @SafetyRule("a recovery ends with a barrier")
  private void journalTheRecovery() throws IOException {
    new RetryLoop(env, "journal the recovery").insistOn(ledger.barriers::await);
  }

  private void tidy() throws IOException {
    upkeep.tick();
    meter.accounts.saveIfDue();
    losses.expire(volume.settings.get(Keys.LOSS_HOLD));
  }

  private void watchPeers() throws IOException {
    // Nobody is to blame for silence while this master cannot answer.
    if (ledger.lease.canAnswer()) {
      workers.tick();
      clients.tick();
      mirrors.tick();
      resends.tick();
      ledger.roster.review();
    }
  }

  private void repeat(String name, String purpose, Duration pause, Environment.Work chore) {
    RetryLoop retries = new RetryLoop(env, purpose);
    startChore(
        name,
        () -> {
          while (true) {
            env.sleep(pause);
            retries.insistOn(chore);
          }
        });
  }

  /** Whether the journal has every change that this master acknowledged. */
  public boolean hadNothingPending() {
    return ledger.isDrained();
  }

  /** The number and tag of the newest entry that this master has written. */
  public JournalEntry newestEntry() {
    JournalEntry newest = ledger.newestEntry();
    return JournalEntry.newBuilder().setNumber(newest.getNumber()).setTag(newest.getTag()).build();
  }

  /** Whether no client has changed anything lately. */
  public boolean isQuiet() {
    return gate.isOpen() && clients.areQuiet();
  }

  /** Counts as a client's change, so that a process which hosts in order to write gets to. */
  public void expectWrites() {
    clients.changed(self.getClient());
  }

  /** False once this master was deposed, has failed, or has released the volume. */
  public boolean isRunning() {
    return ledger.lease.isRunning();
  }

  /**
   * Stops acknowledging, puts everything in the bucket, and lets the next process claim at once.
   *
   * @param successor the client that should claim next, or 0
   */
  public void release(long successor) throws IOException {
    gate.await(Stage.SERVING);
    if (successor == 0) {
      collector.awaitShare();
    }
    OwnWorker worker = requireNonNull(ownWorker);
    worker.takeWrites.accept(false);
    ledger.lease.refuseChanges();
    worker.drain.run();
    meter.accounts.saveIfAwake();
    try {
      checkpointer.prepareRelease();
    } catch (IOException e) {
      LOG.warn("Cannot write a checkpoint, so the next open is slower: {}", e.getMessage());
    }
    writer.release(successor);
  }

  /** Before the close of a master that has failed in a process which goes on. */
  public void noteProcessLives() {
    state.noteProcessLives();
  }

  /** Makes every call fail from now on, those that wait included. */
  public void stop() {
    ledger.lease.stop(Kind.CLOSED.failure("The volume has been closed"));
  }

  /** Ends the threads and closes the table, with or without a release. */
  @Override
  public void close() throws IOException {
    stop();
    // By index, since the recovery may start more before it ends.
    for (int i = 0; i < threads.size(); i++) {
      threads.get(i).stop();
    }
    ledger.mirrored.stream().stop();
    counter.stop();
    state.close();
  }

  /** A chore that is refused during a release must not stop that release. */
  private void startChore(String name, Environment.Work work) {
    threads.add(
        env.startWork(
            name,
            work,
            failure -> {
              if (failure.kind() != Kind.NO_MASTER) {
                ledger.lease.stop(failure);
              }
            }));
  }
}
