package io.packfs.node;

import io.packfs.client.BlobCache;
import io.packfs.client.Session;
import io.packfs.client.UsageTally;
import io.packfs.client.WriteMemory;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.RetryLoop;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Contender;
import io.packfs.node.routing.Host;
import io.packfs.node.routing.Mastership;
import io.packfs.node.routing.Role;
import io.packfs.node.routing.Router;
import io.packfs.node.slot.Slot;
import io.packfs.node.slot.ThisProcess;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Service;
import io.packfs.protocol.UsageReport;
import io.packfs.protocol.WorkerInfo;
import io.packfs.rpc.Addresses;
import io.packfs.rpc.Transport;
import io.packfs.worker.Worker;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process as a member of a volume: a client of its master, and at times that master. */
final class Node implements Member {
  private static final Logger LOG = LoggerFactory.getLogger(Node.class);
  private static final Duration TIDY_EVERY = Duration.ofSeconds(5);

  /** Often, since this is how an idle writer learns that a new master waits for it. */
  private static final Duration CHECK_IN_EVERY = Duration.ofSeconds(1);

  final Peers peers;
  final Mastership mastership;
  final Router router;
  final WebPage webPage;

  private final VolumeContext volume;
  private final Role role;
  private final long client;

  private final List<Environment.Running> upkeep = new CopyOnWriteArrayList<>();
  private boolean spoolWaits;
  private volatile UsageTally usage;
  private volatile boolean mayReport = true;

  /** Costs no request. It closes the volume's store when it is closed. */
  Node(VolumeContext volume, Role role, Transport transport) throws IOException {
    this.volume = volume;
    this.role = role;
    this.client = volume.env.randomLong() | 1; // 0 means no client.
    this.peers = new Peers(volume, transport);
    this.usage = new UsageTally(volume.store, volume.requests);
    this.webPage = new WebPage(volume, this::calls);
    this.mastership = new Mastership(volume, peers, role, client, webPage::hostChanged);
    this.router = new Router(volume, mastership, peers, client);
  }

  @Override
  public Session join(BlobCache cache, WriteMemory memory) throws IOException {
    return join(router, cache, memory);
  }

  /** For a session whose calls go to {@code calls}. */
  Session join(Service calls, BlobCache cache, WriteMemory memory) throws IOException {
    Session session = new Session(volume, calls, client, cache, memory);
    usage = session.usage;
    // However short the timeout, a dead master must be outwaited once.
    Duration limit = volume.settings.get(Keys.TIMEOUT);
    Duration patience = role == Role.NEVER ? limit : limit.plus(Contender.LONGEST_WAIT);
    session.joinedAt(router.call(Calls.PING, Calls.NONE, new CallContext(client), patience));
    pushLeftovers();
    startUpkeep(() -> session.hasOpenOutputs() || session.hasJobs());
    return session;
  }

  /** A daemon does not {@link #join}, yet must push what dead processes left on its machine. */
  void startAsDaemon() {
    spoolWaits = true;
    startUpkeep(() -> false);
  }

  /** How the others reach this process, which listens at that port. */
  WorkerInfo.Builder asDaemon(int port) throws IOException {
    return ThisProcess.asWorker(volume)
        .setAddress(Addresses.advertised(volume.settings))
        .setPort(port)
        .setCertificate(peers.transport.certificate())
        .setReaderToken(peers.readerToken)
        .setDaemon(true);
  }

  private void startUpkeep(BooleanSupplier needsLeases) {
    // Apart, so that a slow push cannot cost this process its leases.
    repeat(
        "renew this process's leases",
        "packfs-renew",
        CHECK_IN_EVERY,
        () -> {
          router.resumeCancellations();
          router.checkIn(needsLeases.getAsBoolean());
        });
    repeat("push a deposed host's spool", "packfs-upkeep", TIDY_EVERY, this::tidyAfterHost);
    repeat("report what it has used", "packfs-usage", TIDY_EVERY, this::reportUsage);
  }

  private Service calls() {
    return router;
  }

  private void reportUsage() {
    Mastership.Route route = mastership.known();
    if (route == null || !mayReport || !usage.isWorthAProof()) {
      return;
    }
    try {
      Optional<UsageReport> report = usage.take();
      if (report.isPresent()) {
        route.calls.call(Calls.REPORT_USAGE, report.get(), new CallContext(client));
      }
    } catch (IOException e) {
      mayReport = !PackException.is(e, Kind.ACCESS_DENIED);
      LOG.debug("The bill and the tiering of {} miss a report", volume.store, e);
    }
  }

  private void repeat(String purpose, String thread, Duration pause, Environment.Work chore) {
    Environment env = volume.env;
    RetryLoop retries = new RetryLoop(env, purpose);
    upkeep.add(env.startChore(thread, pause, () -> retries.insistOn(chore)));
  }

  private void tidyAfterHost() throws IOException {
    mastership.tidy();
    router.mirror.dropEndedStreams();
    spoolWaits |= mastership.leftSpoolBehind();
    if (spoolWaits && !Slot.withLeftovers(volume).isEmpty()) {
      // First a master must stand, or the push would keep the volume's own slot from it.
      router.call(Calls.PING, Calls.NONE);
      pushLeftovers();
    }
    spoolWaits = false;
  }

  /** Pushes the spools that dead or deposed processes left on this machine. */
  private void pushLeftovers() throws IOException {
    for (Path path : Slot.withLeftovers(volume)) {
      Optional<Slot> locked = Slot.tryLock(path, volume);
      if (locked.isPresent()) {
        try (Slot slot = locked.get();
            Worker worker = Worker.start(volume, slot.id, slot.workerDirectory, router)) {
          worker.drain();
        } catch (PackException e) {
          LOG.warn("Cannot push the files that wait in {}: {}", path, e.getMessage());
        }
      }
    }
  }

  @Override
  public IOException explain(IOException barrierFailure) {
    Host host = mastership.host();
    return host == null || PackException.is(barrierFailure, Kind.DATA_LOST)
        ? barrierFailure
        : host.leftBehind(barrierFailure);
  }

  @Override
  public void leave() throws IOException {
    stopUpkeep();
    reportUsage();
    router.leave();
    mastership.resign();
  }

  private void stopUpkeep() {
    upkeep.forEach(Environment.Running::stop);
  }

  @Override
  public void close() throws IOException {
    // Closed from last to first: without the store and the links, no thread stays stuck in a
    // request.
    try (router;
        Closeable threads = this::stopUpkeep;
        peers;
        webPage;
        mastership;
        Closeable store = volume.store) {
      peers.hangUp();
      Host host = mastership.host();
      if (host != null) {
        host.master.stop(); // Fails every call, those that wait included.
      }
    }
  }
}
