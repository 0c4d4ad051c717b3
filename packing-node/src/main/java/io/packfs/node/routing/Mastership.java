package io.packfs.node.routing;

import io.packfs.config.Keys;
import io.packfs.env.BackgroundTask;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.format.VolumeContext;
import io.packfs.node.trust.HostGate;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Service;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who the master is, as this process sees it, and the moves that make it this process or not. */
public final class Mastership implements HostGate.Hosted, Closeable {
  /** The way to the process that was last seen to be the master. */
  public static final class Route {
    public final Holder holder;
    public final Service calls;

    /** Set if the master is this process. */
    public final @Nullable Host host;

    Route(Holder holder, Service calls, @Nullable Host host) {
      this.holder = holder;
      this.calls = calls;
      this.host = host;
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Mastership.class);
  private static final Duration ASK_EVERY = Duration.ofSeconds(5);

  final MasterSearch search;
  private final BiConsumer<Mastership, @Nullable Host> hostChanged;
  private final HostGate gate;

  private final VolumeContext volume;
  private final Environment env;
  private final Peers peers;
  private final Role role;
  private final long client;
  private final AtomicLong nextAskNanos;
  private final AtomicBoolean leftSpoolBehind = new AtomicBoolean();

  /** Held for each look, takeover and release. Callers do not wait for it: they try again later. */
  private final Lock changing;

  private final Monitor starting;
  private volatile @Nullable Route route;
  private volatile boolean wantsToWrite;
  private volatile boolean closed;
  private volatile @Nullable BackgroundTask<Route> looking;

  /** The listener hears of each host that this process starts, and with null of its end. */
  public Mastership(
      VolumeContext volume,
      Peers peers,
      Role role,
      long client,
      BiConsumer<Mastership, @Nullable Host> hostChanged) {
    this.volume = volume;
    this.env = volume.env;
    this.peers = peers;
    this.role = role;
    this.client = client;
    this.changing = env.newLock();
    this.starting = new Monitor(env);
    this.nextAskNanos = new AtomicLong(env.monotonicNanos());
    this.hostChanged = hostChanged;
    this.gate = new HostGate(volume, this);
    this.search = new MasterSearch(volume, peers, role, client, gate);
  }

  /** The way to the master. If there is none yet, throws why, and the caller should try again. */
  Route route(Call<?, ?> call) throws IOException {
    boolean toWrite = call.is(Call.Trait.STARTS_TO_WRITE);
    Route known = route;
    if (known == null) {
      known = look(toWrite);
    }
    // A handover waits for the recovery, which may wait for this very call.
    boolean mayWait = !call.is(Call.Trait.OWN_LINK);
    if (known.host == null && mayWait && wantsToHost(known, toWrite) && hasItsPort()) {
      wantsToWrite = true;
      try {
        if (known.calls.call(Calls.HAND_OVER, role == Role.PINNED, new CallContext(client))) {
          throw Kind.NO_MASTER.failure("The master has handed over to this process.");
        }
        wantsToWrite = false;
      } catch (PackException e) {
        failed(known);
        throw e;
      }
    }
    return known;
  }

  /** Opens the port at which this process serves whenever it is the master. */
  public int listen() throws IOException {
    return peers.listen(gate);
  }

  /** The way to the master if one is known, with no search. */
  public @Nullable Route known() {
    return route;
  }

  /** Why no way to the master is known. */
  public String obstacle() {
    return String.valueOf(search.obstacle.getMessage());
  }

  /** This process's host, if it is the master. */
  public @Nullable Host host() {
    Route known = route;
    return known == null ? null : known.host;
  }

  private boolean wantsToHost(Route known, boolean toWrite) {
    if (known.holder.getPinned() || !(role == Role.PINNED || (role == Role.AUTO && toWrite))) {
      return false;
    }
    long now = env.monotonicNanos();
    long due = nextAskNanos.get();
    return now - due >= 0 && nextAskNanos.compareAndSet(due, now + ASK_EVERY.toNanos());
  }

  /** A fixed port may be the present host's, which keeps it after a handover. */
  private boolean hasItsPort() throws IOException {
    if (volume.settings.get(Keys.PORT) == 0) {
      return true;
    }
    if (!changing.tryLock()) {
      return false;
    }
    try {
      listen();
      return true;
    } catch (PackException e) {
      LOG.debug("Staying a client of {}", volume.store, e);
      return false;
    } finally {
      changing.unlock();
    }
  }

  /** Looks on a thread of its own, so that a caller's interrupt cannot cut a takeover short. */
  private Route look(boolean toWrite) throws IOException {
    BackgroundTask<Route> task;
    try (Monitor.Held held = starting.enter()) {
      if (closed) {
        throw Kind.CLOSED.failure("%s has been closed", volume.store);
      }
      if (looking != null && !looking.isDone()) {
        throw search.obstacle.again();
      }
      task = BackgroundTask.start(env, "packfs-search", () -> lookNow(toWrite));
      looking = task;
    }
    return task.await();
  }

  private Route lookNow(boolean toWrite) throws IOException {
    if (!changing.tryLock()) {
      throw search.obstacle.again();
    }
    try {
      if (closed) {
        throw Kind.CLOSED.failure("%s has been closed", volume.store);
      }
      Route found = route;
      if (found == null) {
        found = search.step();
        if (found.host != null && (toWrite || wantsToWrite)) {
          found.host.master.expectWrites();
        }
        wantsToWrite = false;
        route = found;
        if (found.host != null) {
          hostChanged.accept(this, found.host);
        }
      }
      return found;
    } finally {
      changing.unlock();
    }
  }

  /** Notes that a call along this route found no master at its end. */
  @SuppressWarnings("ReferenceEquality") // A route that was found again is another object.
  void failed(Route tried) throws IOException {
    if ((tried.host != null && tried.host.isRunning()) || !changing.tryLock()) {
      return;
    }
    try {
      if (route == tried) {
        route = null;
        if (tried.host != null) {
          search.saw(tried.host.master.newestEntry());
          hostChanged.accept(this, null);
          tried.host.master.noteProcessLives();
          tried.host.close();
          leftSpoolBehind.set(true);
        }
      }
    } finally {
      changing.unlock();
    }
  }

  /** Notices that this process was deposed, even if it makes no call. */
  public void tidy() throws IOException {
    Route known = route;
    if (known != null && known.host != null) {
      failed(known);
    }
    gate.expireProofs();
  }

  /** Whether a deposed host has left a spool to push, since this was last asked. */
  public boolean leftSpoolBehind() {
    return leftSpoolBehind.getAndSet(false);
  }

  @Override
  public Service serviceFor(Call<?, ?> call) throws PackException {
    return running().serviceFor(call);
  }

  @Override
  public Supplier<JournalEntry> journalMarks() throws PackException {
    return running().master::newestEntry;
  }

  private Host running() throws PackException {
    Host host = host();
    if (host == null) {
      throw search.notTheMaster();
    }
    return host;
  }

  @Override
  public boolean handOver(long successor, boolean insists) throws IOException {
    Host host = running();
    boolean willing = insists || role == Role.TASK || host.master.isQuiet();
    if (role == Role.PINNED || !willing || !changing.tryLock()) {
      return false;
    }
    try {
      if (host.equals(host())) {
        release(host, successor);
      }
      return true;
    } catch (IOException e) {
      LOG.warn("Cannot hand {} over: {}", volume.store, e.getMessage());
      throw search.notTheMaster();
    } finally {
      changing.unlock();
    }
  }

  /** Releases the volume if this process hosts it, and never hosts it again. */
  public void resign() throws IOException {
    closed = true;
    changing.lock();
    try {
      Host host = host();
      if (host != null) {
        release(host, 0);
      }
    } finally {
      changing.unlock();
    }
  }

  private void release(Host host, long successor) throws IOException {
    try (host) {
      hostChanged.accept(this, null);
      host.release(successor);
    } catch (IOException e) {
      leftSpoolBehind.set(true);
      // Deposed with nothing pending: every barrier of this process has been answered.
      if (!PackException.is(e, Kind.NO_MASTER) || !host.master.hadNothingPending()) {
        throw host.leftBehind(e);
      }
    } finally {
      search.saw(host.master.newestEntry());
      route = null;
    }
  }

  /** Stops a host as a kill would. */
  @Override
  public void close() throws IOException {
    closed = true;
    BackgroundTask<Route> task = looking;
    if (task != null) {
      task.stop();
    }
    changing.lock();
    try (Host host = host()) {
      route = null;
    } finally {
      changing.unlock();
    }
  }
}
