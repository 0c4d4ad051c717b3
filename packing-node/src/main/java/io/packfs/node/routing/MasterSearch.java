package io.packfs.node.routing;

import com.google.common.base.Throwables;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Journal;
import io.packfs.node.routing.Contender.Silence;
import io.packfs.node.routing.Contender.Step;
import io.packfs.node.routing.Mastership.Route;
import io.packfs.node.slot.Slot;
import io.packfs.node.slot.ThisProcess;
import io.packfs.node.trust.HostLink;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Service;
import io.packfs.rpc.Addresses;
import java.io.IOException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the master in the journal, or becomes it. One thread at a time may take a step. */
final class MasterSearch {
  private static final Logger LOG = LoggerFactory.getLogger(MasterSearch.class);

  private static final Duration WARN_AFTER = Duration.ofSeconds(3);

  private static final Duration LIST_EVERY = Duration.ofMinutes(1);
  private static final Duration QUICK = Duration.ofSeconds(2);

  /** How long the old master's writers have to find this one. */
  private static final Duration WINDOW = Duration.ofSeconds(6);

  /** They may be waiting for a silent master too, for as long as a connection attempt takes. */
  private static final Duration SLOW_WINDOW = Duration.ofSeconds(20);

  private final VolumeContext volume;
  private final Environment env;
  private final Journal journal;
  private final Peers peers;
  private final Role role;
  private final long client;
  private final Service served;
  private final AtomicReference<@Nullable JournalEntry> seen = new AtomicReference<>();

  /** What the latest look met. */
  volatile PackException obstacle;

  /** Null between searches. */
  private @Nullable Contender watching;

  private @Nullable JournalEntry head;
  private long startNanos;
  private long nextLookNanos;
  private long listedNanos;
  private boolean everReached;
  private boolean warned;

  /** {@code served} answers peers if this process becomes the master. */
  MasterSearch(VolumeContext volume, Peers peers, Role role, long client, Service served) {
    this.volume = volume;
    this.env = volume.env;
    this.journal = new Journal(volume);
    this.peers = peers;
    this.role = role;
    this.client = client;
    this.served = served;
    this.obstacle = notTheMaster();
  }

  /** Looks once, if a look is due. Throws what stands in the way for now. */
  Route step() throws IOException {
    Contender contender = watching;
    if (contender == null) {
      contender = new Contender(client, role == Role.PINNED, role == Role.TASK);
      startNanos = env.monotonicNanos();
      nextLookNanos = startNanos;
      head = null;
      warned = false;
      watching = contender;
    } else if (env.monotonicNanos() - nextLookNanos < 0) {
      throw obstacle.again();
    }
    try {
      Route found = look(contender);
      watching = null;
      everReached = true;
      return found;
    } catch (PackException e) {
      // A search that goes on for days must cost little.
      long pauseMillis = Math.max(200, Math.min(2000, age().toMillis() / 30));
      nextLookNanos = env.monotonicNanos() + Duration.ofMillis(pauseMillis).toNanos();
      if (e.callsForAnotherPeer()) {
        obstacle = e;
      }
      // A partition may heal, but a master that this process never could reach is a setting.
      if (e.kind() == Kind.UNREACHABLE && !everReached && contender.holderIsAlive()) {
        throw Kind.MISCONFIGURED.failure(
            e, "%s It is alive, and writes the journal.", e.getMessage());
      }
      throw e;
    }
  }

  private Route look(Contender contender) throws IOException {
    JournalEntry newest = newestEntry();
    contender.see(newest, env.monotonicNanos());
    PackException met;
    Silence silence = Silence.REFUSED;
    boolean unheld = false;
    if (newest.getKind() == JournalEntry.Kind.RELEASE) {
      met = nobodyHosts("");
    } else {
      // Locking the holder's own slot proves that it is dead.
      Optional<Slot> vacated =
          role == Role.NEVER ? Optional.empty() : Slot.lockVacated(volume, newest);
      if (vacated.isPresent()) {
        return claim(newest, vacated.get(), silence);
      }
      HostLink named = peers.hostIn(newest);
      long askedNanos = env.monotonicNanos();
      try {
        named.call(Calls.GREET, Calls.NONE);
        return new Route(newest.getHolder(), named, null);
      } catch (PackException e) {
        silence = silenceOf(e, env.monotonicNanos() - askedNanos);
        // The host of a copy's original holds no lease on the copy, so there is none to outwait.
        unheld = named.servesAnotherStore();
        met = unheld ? nobodyHosts(e.getMessage() + " ") : unanswered(newest, e);
      }
    }
    Step step = unheld ? Step.CLAIM : contender.next(silence, env.monotonicNanos());
    if (step == Step.CHALLENGE) {
      challenge(newest, contender);
    } else if (step == Step.CLAIM && role != Role.NEVER) {
      return claim(newest, Slot.lock(volume, Slot.Use.HOST), silence);
    }
    throw met;
  }

  /** One machine may hear at once that another is gone, while the rest wait for a timeout. */
  static Silence silenceOf(PackException failure, long tookNanos) {
    Throwable cause = Throwables.getRootCause(failure);
    if (tookNanos > QUICK.toNanos()
        || cause instanceof NoRouteToHostException
        || cause instanceof UnknownHostException) {
      return Silence.SLOW;
    }
    return failure.kind() == Kind.UNREACHABLE ? Silence.REFUSED : Silence.DECLINED;
  }

  /** A process that never hosts challenges too, to learn whether the holder lives. */
  private void challenge(JournalEntry newest, Contender contender) throws IOException {
    head = null;
    try {
      journal.append(Journal.challengeOf(newest, env.randomLong()));
    } catch (PackException e) {
      if (role != Role.NEVER || e.kind() != Kind.ACCESS_DENIED) {
        throw e;
      }
      LOG.debug("This process may only read {}", journal, e);
    }
    contender.see(newestEntry(), env.monotonicNanos());
  }

  /** Mostly by a HEAD of the next entry. That costs less than a listing, but misses pruning. */
  private JournalEntry newestEntry() throws IOException {
    JournalEntry newest = head;
    if (newest == null
        || env.monotonicNanos() - listedNanos > LIST_EVERY.toNanos()
        || journal.has(newest.getNumber() + 1)) {
      listedNanos = env.monotonicNanos();
      JournalEntry known = seen.get();
      newest = known == null ? journal.head() : journal.headAfter(known, volume.store);
      head = newest;
      saw(Journal.headerOf(newest));
    }
    return newest;
  }

  /** Later looks give up a journal that has lost this entry, and with it acknowledged changes. */
  void saw(@Nullable JournalEntry entry) {
    if (entry != null) {
      seen.updateAndGet(old -> old == null || entry.getNumber() > old.getNumber() ? entry : old);
    }
  }

  private Route claim(JournalEntry after, Slot slot, Silence silence) throws IOException {
    Holder self;
    try {
      // The slot's last user may have written more before it let go.
      if (journal.has(after.getNumber() + 1)) {
        throw overtaken();
      }
      self =
          ThisProcess.asHolder(slot, env)
              .setClient(client)
              .setAddress(Addresses.advertised(volume.settings))
              .setPort(listen())
              .setCertificate(peers.transport.certificate())
              .setReaderToken(peers.readerToken)
              .setPinned(role == Role.PINNED)
              .setTask(role == Role.TASK)
              .build();
    } catch (IOException | RuntimeException | Error e) {
      try (slot) {
        throw e;
      }
    }
    head = null;
    try {
      Host host =
          Host.start(
                  volume, peers, after, self, slot, silence == Silence.SLOW ? SLOW_WINDOW : WINDOW)
              .orElseThrow(this::overtaken);
      return new Route(self, host.master.calls(), host);
    } catch (PackException e) {
      // What a slow contender misses may have been pruned, once a faster one had moved on.
      if (e.kind() == Kind.DAMAGED
          && journal.head().getHolder().getClient() != client
          && journal.newestAfter(after.getNumber()).isPresent()) {
        throw overtaken();
      }
      throw e;
    }
  }

  private int listen() throws IOException {
    try {
      return peers.listen(served);
    } catch (PackException e) {
      // A host on this machine that exits keeps its fixed port for a moment after its release.
      if (e.kind() == Kind.MISCONFIGURED && age().compareTo(WARN_AFTER) < 0) {
        throw new PackException(Kind.NO_MASTER, String.valueOf(e.getMessage()), e);
      }
      throw e;
    }
  }

  private Duration age() {
    return Duration.ofNanos(env.monotonicNanos() - startNanos);
  }

  private PackException unanswered(JournalEntry newest, PackException failure)
      throws PackException {
    if (!failure.callsForAnotherPeer()) {
      throw failure;
    }
    String what = journal + " is held by " + Journal.writerOf(newest) + ", which does not answer";
    if (!warned && age().compareTo(WARN_AFTER) > 0) {
      warned = true;
      LOG.warn("{}. Unless it shows itself, another process will take over.", what);
    }
    return new PackException(failure.kind(), what + ". " + failure.getMessage(), failure);
  }

  private PackException nobodyHosts(String why) {
    return Kind.NO_MASTER.failure(
        "%sNo process hosts %s%s",
        why,
        journal,
        (role == Role.NEVER ? ". Start \"packfs master\", or set fs.pack.host to auto." : " yet."));
  }

  private PackException overtaken() {
    return Kind.NO_MASTER.failure("Another process claimed %s first.", journal);
  }

  PackException notTheMaster() {
    return Kind.NO_MASTER.failure("The master of %s is changing.", volume.store);
  }
}
