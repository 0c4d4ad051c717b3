package io.packfs.master;

import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.MirroredLog;
import io.packfs.master.placement.Placement;
import io.packfs.master.placement.Site;
import io.packfs.protocol.MirrorInfo;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.Mirroring;
import io.packfs.protocol.Renewal;
import io.packfs.protocol.Standing;
import io.packfs.protocol.WorkerInfo;
import io.packfs.protocol.WorkerStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The daemons, as their renewals tell of them, and whom each mirrors. Thread-safe. */
final class Mirrors {
  private static final Logger LOG = LoggerFactory.getLogger(Mirrors.class);
  private static final Duration SILENCE = Duration.ofSeconds(5);

  /** How long a mirror that has failed a primary is used only for want of another. */
  private static final Duration SUSPICION = Duration.ofSeconds(30);

  private final Monitor monitor;
  private final MirroredLog log;
  private final long ownClient;
  private final int copies;
  private final Map<Long, Renewal> daemons = new TreeMap<>();
  private final SilenceWatch silence = new SilenceWatch(SILENCE);
  private final SilenceWatch suspects = new SilenceWatch(SUSPICION);

  /** The workers whose chunks a daemon has. One that is busy pushing them may be silent. */
  private final SilenceWatch heldWorkers = new SilenceWatch(Duration.ofMinutes(1));

  private Map<Long, List<Long>> placed = new HashMap<>();
  private boolean stale;
  private WorkerInfo host = WorkerInfo.getDefaultInstance();
  private MirrorStream.@Nullable Source source;

  /** While the last master's daemons find this one, nobody goes on with fewer mirrors. */
  private long unsettledTicks;

  Mirrors(VolumeContext volume, Ledger ledger, long ownClient) {
    this.monitor = new Monitor(volume.env);
    this.log = ledger.mirrored;
    this.ownClient = ownClient;
    this.copies = volume.settings.get(Keys.COPIES);
    this.unsettledTicks = log.isOn() ? SILENCE.dividedBy(SilenceWatch.TICK) : 0;
  }

  void start(WorkerInfo ownWorker, MirrorStream.Source streams) {
    try (Monitor.Held held = monitor.enter()) {
      host = ownWorker;
      source = streams;
    }
  }

  /** Tells a daemon which mirrors its worker should have. */
  void hear(Renewal renewal, Standing.Builder standing) {
    long client = renewal.getOffer().getClient();
    try (Monitor.Held held = monitor.enter()) {
      Renewal last = daemons.put(client, renewal);
      silence.heard(client);
      stale |= last == null || last.getLeaving() != renewal.getLeaving();
      suspect(renewal.getFailedMirror());
      renewal.getHeldWorkersList().forEach(heldWorkers::heard);
      if (unsettledTicks == 0) {
        place();
      }
      standing.addAllMirrors(mirrorsOf(client));
      boolean isServed = renewal.getMirrorsCount() > 0 && renewal.getFailedMirror() == 0;
      standing.setMirrorsUnsettled(
          (unsettledTicks > 0 && isServed) || isTooEarlyFor(standing.getMirrorsList()));
    }
  }

  private void suspect(long mirror) {
    if (mirror != 0) {
      stale |= !suspects.isWatched(mirror);
      suspects.heard(mirror);
    }
  }

  private boolean isTooEarlyFor(List<MirrorInfo> mirrors) {
    return unsettledTicks > 0 && mirrors.size() < copies - 1;
  }

  /** Whether a daemon that lives may have copies of a worker's chunks. */
  boolean mayHold(long worker) {
    return monitor.get(() -> unsettledTicks > 0 || heldWorkers.isWatched(worker));
  }

  /** Forgets the silent daemons, and gives the master the mirrors that it should have. */
  void tick() {
    MirrorStream present = log.stream();
    try (Monitor.Held held = monitor.enter()) {
      if (unsettledTicks > 0) {
        // Each time from what the workers have, so that those who come late cause no moves.
        unsettledTicks--;
        daemons.forEach((client, daemon) -> placed.put(client, daemon.getMirrorsList()));
        placed.put(ownClient, present.clients());
        stale = true;
      }
      heldWorkers.tick().forEach(heldWorkers::forget);
      for (long client : silence.tick()) {
        silence.forget(client);
        stale |= daemons.remove(client) != null;
      }
      for (long client : suspects.tick()) {
        suspects.forget(client);
        stale = true;
      }
      suspect(present.failedMirror());
      place();
      List<MirrorInfo> wanted = mirrorsOf(ownClient);
      if (source == null || present.goesTo(wanted) || isTooEarlyFor(wanted)) {
        return;
      }
      if (wanted.isEmpty() && !present.mirrors.isEmpty()) {
        LOG.warn("The volume is no longer mirrored, since no daemon on another machine answers.");
      }
      log.switchTo(source.start(wanted));
    }
    present.stop();
  }

  private void place() {
    if (stale) {
      placed = Placement.of(sites(), copies, placed);
      stale = false;
    }
  }

  private List<MirrorInfo> mirrorsOf(long primary) {
    return placed.getOrDefault(primary, List.of()).stream()
        .map(client -> Objects.requireNonNull(daemons.get(client)).getOffer())
        .collect(Collectors.toList());
  }

  private List<Site> sites() {
    // A process that was told no location is where another on its kernel says that it is.
    Map<String, String> told = new HashMap<>();
    List<WorkerInfo> processes = new ArrayList<>(List.of(host));
    daemons.values().forEach(daemon -> processes.add(daemon.getOffer().getProcess()));
    processes.stream()
        .filter(process -> !process.getLocation().isEmpty())
        .forEach(process -> told.putIfAbsent(process.getMachine(), process.getLocation()));
    List<Site> sound = sites(told, false);
    long machines =
        sound.stream()
            .filter(site -> site.capacity > 0)
            .map(site -> site.machine)
            .distinct()
            .count();
    return machines >= copies ? sound : sites(told, true);
  }

  private List<Site> sites(Map<String, String> told, boolean withSuspects) {
    List<Site> sites = new ArrayList<>();
    if (!daemons.containsKey(ownClient)) {
      sites.add(new Site(ownClient, locationOf(host, told), 0, true));
    }
    daemons.forEach(
        (client, daemon) -> {
          WorkerInfo process = daemon.getOffer().getProcess();
          boolean holds = !daemon.getLeaving() && (withSuspects || !suspects.isWatched(client));
          long capacity = holds ? daemon.getOffer().getCapacity() : 0;
          boolean primary = client == ownClient || (process.getId() != 0 && !daemon.getLeaving());
          sites.add(new Site(client, locationOf(process, told), capacity, primary));
        });
    return sites;
  }

  private static String locationOf(WorkerInfo process, Map<String, String> told) {
    return process.getLocation().isEmpty()
        ? told.getOrDefault(process.getMachine(), "/default-rack/" + process.getMachine())
        : process.getLocation();
  }

  Mirroring summary() {
    try (Monitor.Held held = monitor.enter()) {
      int fewest = mirrorsOf(ownClient).size();
      fewest = placed.values().stream().map(List::size).reduce(fewest, Math::min);
      Mirroring.Builder summary =
          Mirroring.newBuilder()
              .setWantedCopies(copies)
              .setCopies(1 + fewest)
              .setDaemons(daemons.size());
      daemons.forEach(
          (client, daemon) -> {
            if (suspects.isWatched(client) && !daemon.getLeaving()) {
              summary.addFailing(addressOf(daemon.getOffer()));
            }
          });
      return summary.build();
    }
  }

  List<WorkerStatus> addedTo(List<WorkerStatus> workers) {
    try (Monitor.Held held = monitor.enter()) {
      Map<Long, Long> clients = new HashMap<>(Map.of(host.getId(), ownClient));
      daemons.forEach((client, each) -> clients.put(each.getOffer().getProcess().getId(), client));
      List<WorkerStatus> described = new ArrayList<>();
      for (WorkerStatus worker : workers) {
        WorkerStatus.Builder status = worker.toBuilder();
        long client = clients.getOrDefault(worker.getWorker().getId(), 0L);
        mirrorsOf(client).forEach(mirror -> status.addMirrors(addressOf(mirror)));
        described.add(status.build());
      }
      return described;
    }
  }

  private static String addressOf(MirrorInfo mirror) {
    return mirror.getProcess().getAddress() + ":" + mirror.getProcess().getPort();
  }
}
