package io.packfs.node.routing;

import static io.packfs.protocol.Calls.NONE;

import io.packfs.blob.Extent;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.env.RetryQueue;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Mastership.Route;
import io.packfs.node.slot.ThisProcess;
import io.packfs.node.trust.HostLink;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.Call;
import io.packfs.protocol.Call.Trait;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Reply;
import io.packfs.protocol.RequestId;
import io.packfs.protocol.Service;
import io.packfs.protocol.WorkerInfo;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes each call to the master or to a worker, wherever they are now. While they change, a call
 * waits and is sent again, and its id makes it take effect once.
 */
public final class Router implements Service, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);
  private static final long FIRST_PAUSE_MILLIS = 10;
  private static final long LONGEST_PAUSE_MILLIS = 250;

  /** More than one, since the master may change again between a proof and the next attempt. */
  private static final int MOST_DENIALS = 3;

  public final Mirror mirror;
  private final Environment env;
  private final Duration timeout;
  private final Mastership mastership;
  private final Peers peers;
  private final long client;
  private final WorkerChoice workers;
  private final RequestIds ids = new RequestIds();
  private final RetryQueue cancellations;
  private final Replayer replayer;

  public Router(VolumeContext volume, Mastership mastership, Peers peers, long client)
      throws IOException {
    this.env = volume.env;
    this.timeout = volume.settings.get(Keys.TIMEOUT);
    this.mastership = mastership;
    this.peers = peers;
    this.client = client;
    this.mirror = new Mirror(volume, this, peers, client);
    this.replayer = new Replayer(volume, this, ids, client);
    this.cancellations = new RetryQueue(env, "take back a create that got no answer");
    this.workers =
        new WorkerChoice(
            () -> askMaster(Calls.WORKERS, NONE, new CallContext(client)).getWorkersList(),
            ThisProcess.asWorker(volume).build(),
            client,
            env);
  }

  @Override
  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
    return call(call, question, context, timeout);
  }

  public <Q, A> A call(Call<Q, A> call, Q question, CallContext context, Duration limit)
      throws IOException {
    // A worker passes a client's write on under that client's id.
    boolean ownsId = context.id == null;
    if (ownsId && call.is(Trait.CHANGE)) {
      replayer.makeRoom();
    }
    boolean lostAnAttempt = false;
    int denials = 0;
    long startNanos = env.monotonicNanos();
    try {
      if (ownsId && call.is(Trait.TO_WRITERS_WORKER)) {
        replayer.noteUnderWay(call, question, context);
      }
      for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
        try {
          A answer =
              call.is(Trait.TO_WRITERS_WORKER) || call.is(Trait.TO_EXTENTS_WORKER)
                  ? askWorker(call, question, context)
                  : askMaster(call, question, context);
          if (ownsId && !replayer.keep(call, question, answer, context)) {
            throw Kind.UNREACHABLE.failure("The master that answered has been replaced.");
          }
          return answer;
        } catch (PackException e) {
          if (e.kind() == Kind.ACCESS_DENIED
              && call.is(Trait.TO_WRITERS_WORKER)
              && denials < MOST_DENIALS) {
            denials += proveToMaster() ? 1 : 0;
          } else if (!e.callsForAnotherPeer()) {
            throw e;
          }
          if (ownsId && context.id != null && e.kind() == Kind.UNREACHABLE) {
            ids.noteStray();
            lostAnAttempt = true;
          }
          if (env.monotonicNanos() - startNanos >= limit.toNanos()) {
            throw Kind.UNAVAILABLE.failure(
                e, "Gave up after %s ms. %s", limit.toMillis(), e.getMessage());
          }
        }
        env.sleep(Duration.ofMillis(pause));
      }
    } catch (IOException | RuntimeException | Error e) {
      boolean refused =
          !lostAnAttempt && e instanceof PackException && !PackException.is(e, Kind.UNAVAILABLE);
      if (context.id != null && call.is(Trait.OPENS_FILE) && !refused) {
        cancel(context.id);
        context.id = null;
      }
      throw e;
    } finally {
      if (call.is(Trait.TO_WRITERS_WORKER)) {
        replayer.noteEnded(context);
      }
      if (ownsId && context.id != null) {
        ids.giveBack(context.id);
        context.id = null;
      }
    }
  }

  /** One attempt, at the master last known. One that does not hear finds out by the silence. */
  public <Q> void tellMaster(Call<Q, ?> farewell, Q question) {
    Route route = mastership.known();
    try {
      if (route != null) {
        route.calls.call(farewell, question, new CallContext(client));
      }
    } catch (IOException e) {
      LOG.debug("The master did not hear this process leave", e);
    }
  }

  /** One attempt, at the master last known. */
  <Q, A> A askKnownMaster(Call<Q, A> call, Q question) throws IOException {
    return askKnownMasterAfter(() -> question, call);
  }

  /** At the master that was known before the question was made, which may take long. */
  <Q, A> A askKnownMasterAfter(Task<Q> question, Call<Q, A> call) throws IOException {
    Route route = mastership.known();
    if (route == null) {
      throw mastership.search.notTheMaster();
    }
    return ask(route, call, question.run(), new CallContext(client));
  }

  /**
   * Tells the master that this process lives, and gives it what it wants of the kept changes.
   *
   * @param insists whether to do so even if there are none
   */
  public void checkIn(boolean insists) throws IOException {
    if (insists || replayer.isNeeded() || mirror.isOffered()) {
      replayer.checkIn(insists);
    }
  }

  /** Signs off, if this process has changed anything through another. */
  public void leave() {
    if (ids.given() > 0) {
      tellMaster(Calls.LEAVE, !ids.hasStrays());
    }
  }

  @Override
  public void close() throws IOException {
    try (mirror) {
      replayer.close();
    }
  }

  /** See {@link RetryQueue#resume}. */
  public void resumeCancellations() {
    cancellations.resume();
  }

  /**
   * A create that got no answer may have opened a file, or may yet, which no stream would close.
   * Its lane stays taken meanwhile: the next call there would replace the answer to this one.
   */
  private void cancel(RequestId id) {
    ids.noteStray();
    cancellations.add(
        () -> {
          CallContext context = new CallContext(client);
          context.id = id;
          call(Calls.CANCEL, NONE, context);
          ids.giveBack(id);
        });
  }

  private <Q, A> A askMaster(Call<Q, A> call, Q question, CallContext context) throws IOException {
    return ask(mastership.route(call), call, question, context);
  }

  private <Q, A> A ask(Route route, Call<Q, A> call, Q question, CallContext context)
      throws IOException {
    try {
      if (route.host != null) {
        return send(
            route.host.serviceFor(call), route.host.master.isMirrored(), call, question, context);
      }
      A answer = send(route.calls, true, call, question, context);
      if (((HostLink) route.calls).servesThisStore()) {
        mastership.search.saw(context.journaled);
      }
      return answer;
    } catch (PackException e) {
      if (e.callsForAnotherPeer()) {
        mastership.failed(route);
      }
      throw e;
    }
  }

  private <Q, A> A askWorker(Call<Q, A> call, Q question, CallContext context) throws IOException {
    Route route = mastership.known();
    boolean writes = call.is(Trait.TO_WRITERS_WORKER);
    long owner = writes ? 0 : ((Extent) question).getBuffered().getWorker();
    if (route != null && route.host != null && (writes || route.host.slot.id == owner)) {
      return ask(route, call, question, context);
    }
    Optional<WorkerInfo> worker =
        writes ? Optional.of(workers.forWriting()) : workers.withId(owner);
    if (worker.isEmpty()) {
      return call.answerIn(Reply.getDefaultInstance(), context);
    }
    try {
      return send(peers.at(worker.get()), true, call, question, context);
    } catch (PackException e) {
      if (e.callsForAnotherPeer()) {
        workers.failed(worker.get());
      }
      throw e;
    }
  }

  private <Q, A> A send(
      Service to, boolean needsId, Call<Q, A> call, Q question, CallContext context)
      throws IOException {
    if (needsId && context.id == null && call.is(Trait.CHANGE)) {
      context.id = ids.take();
    }
    try {
      return to.call(call, question, context);
    } finally {
      context.markSent();
    }
  }

  /**
   * A worker asks the master who may write, and a new master has yet to learn it. False if none
   * answers.
   */
  private boolean proveToMaster() throws IOException {
    Route route = null;
    try {
      route = mastership.route(Calls.PING);
      if (route.host == null) {
        ((HostLink) route.calls).prove();
      }
      return true;
    } catch (PackException e) {
      if (!e.callsForAnotherPeer()) {
        throw e;
      }
      if (route != null) {
        mastership.failed(route);
      }
      return false;
    }
  }
}
