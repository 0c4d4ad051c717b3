package io.packfs.master;

import io.packfs.api.SafetyRule;
import io.packfs.env.Environment;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.NamedWriter;
import io.packfs.format.Writer;
import io.packfs.master.Changes.Rule;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.loss.LossRecord;
import io.packfs.master.namespace.Answers;
import io.packfs.master.namespace.Casualties;
import io.packfs.master.namespace.ChunkAdoption;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.master.namespace.Transaction;
import io.packfs.master.namespace.TruncateAndConcat;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Replay;
import io.packfs.protocol.Replays;
import io.packfs.protocol.Standing;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes again what the last master acknowledged and did not journal, from the copies that its
 * writers keep, or one of its mirrors. A writer for whom nobody comes, or whose change no longer
 * applies, has a loss.
 */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final Duration STEP = Duration.ofMillis(100);

  /** For a writer that has begun, between two of its messages. */
  private static final long PAUSE_STEPS = Duration.ofSeconds(5).dividedBy(STEP);

  /** Any other failure is this master's own, and ends the recovery. */
  private static final Set<Kind> CONFLICTS = EnumSet.range(Kind.NOT_FOUND, Kind.DATA_LOST);

  private final Environment env;
  private final Ledger ledger;
  private final Changes changes;
  private final LossRecord losses;
  private final Monitor monitor;
  private final long lastKnownId;
  private final long stream;

  /** The last master made every change wait for the bucket. */
  private final boolean allWereJournaled;

  private final Map<Long, NamedWriter> named = new LinkedHashMap<>();

  // Guarded by the monitor, and then for the thread that applies them.
  private final Set<Long> awaited = new LinkedHashSet<>();
  private final Set<Long> mirrors = new LinkedHashSet<>();
  private final Set<Long> unheard = new LinkedHashSet<>();
  private final Set<Long> replayed = new LinkedHashSet<>();
  private final NavigableMap<Long, Replay> byStamp = new TreeMap<>();
  private long graceSteps;

  /** The writers are those of the last master, or none if this one has all of its changes. */
  Recovery(
      Environment env,
      Ledger ledger,
      Changes changes,
      LossRecord losses,
      List<NamedWriter> writers) {
    this.env = env;
    this.ledger = ledger;
    this.changes = changes;
    this.losses = losses;
    this.monitor = new Monitor(env);
    this.lastKnownId = ledger.lastId();
    this.stream = ledger.newestEntry().getMirrorStream();
    this.mirrors.addAll(ledger.newestEntry().getMirrorsList());
    for (NamedWriter writer : writers) {
      named.put(writer.getWriter().getClient(), writer);
      if (!writer.getHosted()) {
        awaited.add(writer.getWriter().getClient());
      }
    }
    this.allWereJournaled = stream != 0 && mirrors.isEmpty();
    if (allWereJournaled) {
      cover(named.keySet());
    }
  }

  /**
   * Also waits for a word from those who are in the middle of an overwrite. Hosts that each live a
   * moment would never see a dead one's lease end, and the old file would never come back.
   */
  @SafetyRule("a new master looks for those who overwrite")
  void expectOverwriters(List<Long> except) throws IOException {
    losses.forEachUnsettledFile(
        (file, row) -> {
          if (Casualties.isUnfinishedOverwrite(row) && !except.contains(row.getClient())) {
            monitor.update(() -> unheard.add(row.getClient()));
          }
        });
    named.forEach((client, writer) -> heard(client));
  }

  void heard(long client) {
    try (Monitor.Held held = monitor.enter()) {
      unheard.remove(client);
    }
  }

  List<Long> silentOverwriters() {
    return monitor.get(() -> List.copyOf(unheard));
  }

  boolean awaitsAnybody() {
    return monitor.get(() -> !awaited.isEmpty() || !unheard.isEmpty() || awaitsMirror());
  }

  @SafetyRule("a mirror replays in the writers' place")
  private boolean awaitsMirror() {
    return !mirrors.isEmpty() && replayed.size() < named.size();
  }

  /** Asks a process for the changes that it keeps, if they are wanted. */
  void ask(long client, Standing.Builder standing) {
    try (Monitor.Held held = monitor.enter()) {
      if (mirrors.contains(client) && awaitsMirror()) {
        standing.setReplayTo(ledger.firstId).setReplayStream(stream);
      } else if (awaited.contains(client)) {
        standing.setReplayTo(ledger.firstId);
      }
    }
  }

  /** Each message may come twice. One that is late, or was meant for another master, is ignored. */
  void take(Replays message, long client) {
    try (Monitor.Held held = monitor.enter()) {
      boolean ofMirror = message.getStream() != 0;
      if (message.getMaster() != ledger.firstId
          || !(ofMirror ? mirrors : awaited).contains(client)) {
        return;
      }
      if (ofMirror && message.getDroppedThrough() > lastKnownId) {
        mirrors.remove(client); // The bucket has lost entries, and the mirror lacks their changes.
        return;
      }
      for (Replay change : message.getChangesList()) {
        if (!isInHistory(change)) {
          Replay signed = ofMirror ? change : change.toBuilder().setClient(client).build();
          byStamp.merge(
              change.getReceipt().getStamp(), signed, (one, same) -> one.hasId() ? one : same);
        }
      }
      if (message.getLast()) {
        cover(ofMirror ? named.keySet() : Set.of(client));
      } else {
        graceSteps = PAUSE_STEPS;
      }
    }
  }

  private void cover(Set<Long> writers) {
    awaited.removeAll(writers);
    replayed.addAll(writers);
  }

  @SafetyRule("a change is replayed only once")
  private boolean isInHistory(Replay change) {
    return change.getReceipt().getStamp() <= lastKnownId;
  }

  /** Counts steps and not time: a master that was paused or cut off must not blame the writers. */
  @SafetyRule("a new master waits for the writers")
  void gather(Duration window) throws IOException {
    for (long steps = window.dividedBy(STEP); goesOn(steps); steps--) {
      env.sleep(STEP);
      ledger.lease.ping();
    }
  }

  private boolean goesOn(long stepsLeft) {
    return monitor.get(() -> awaitsAnybody() && Math.max(stepsLeft, graceSteps--) > 0);
  }

  /** Applies the changes in their old order. Returns the writers that have a loss. */
  List<Long> apply() throws IOException {
    monitor.update(
        () -> {
          awaited.clear();
          mirrors.clear();
        });
    // First, so that the renames which follow carry their scopes.
    losses.declareFenced(casualties().stream().map(named::get).collect(Collectors.toList()));
    while (!byStamp.isEmpty()) {
      Replay next = byStamp.pollFirstEntry().getValue();
      NamedWriter writer = named.get(next.getClient());
      if (writer != null
          && replayed.contains(next.getClient())
          && !applies(next, writer.getWriter())) {
        replayed.remove(next.getClient());
        losses.declareFenced(List.of(writer));
      }
    }
    if (!replayed.isEmpty() && !allWereJournaled) {
      ledger.run(
          Needs.LEASE,
          txn -> new ChunkAdoption(txn).noteGap(lastKnownId, ledger.firstId, replayed));
    }
    return casualties();
  }

  private List<Long> casualties() {
    List<Long> clients = new ArrayList<>(named.keySet());
    clients.removeAll(replayed);
    return clients;
  }

  private boolean applies(Replay change, Writer writer) throws IOException {
    try {
      Rule<?, ?> rule = changes.replayable.get(change.getCall());
      if (rule == null) {
        throw Kind.INVALID_ARGUMENT.failure("This release does not know that call");
      }
      apply(rule, change, writer);
      return true;
    } catch (PackException | TruncateAndConcat.StillBuffered e) {
      if (e instanceof PackException && !CONFLICTS.contains(((PackException) e).kind())) {
        throw e;
      }
      LOG.warn(
          "Process {} on {} loses its changes from a {} on, which followed one that is lost: {}",
          writer.getPid(),
          writer.getHost(),
          change.getCall(),
          e.getMessage());
      return false;
    }
  }

  private <Q> void apply(Rule<Q, ?> rule, Replay change, Writer writer) throws IOException {
    Q question = rule.call.questionIn(change);
    ledger.replay(
        change.getReceipt(),
        (txn, trace) -> {
          new CollectionSchedule(txn).noteChange();
          rule.step.apply(txn, question, writer);
          if (!trace.metTheSame(change.getReceipt(), lastKnownId)) {
            throw Kind.NOT_FOUND.failure("%s is not as it was", rule.paths.apply(question));
          }
          if (change.hasId()) {
            keepAnswer(change, txn);
          }
          return true;
        });
  }

  @SafetyRule("a mirror's replay answers a retry")
  private static void keepAnswer(Replay change, Transaction txn) {
    CallContext request = new CallContext(change.getClient());
    request.id = change.getId();
    new Answers(txn).record(request, change.getReply());
  }
}
