package io.packfs.master;

import static io.packfs.protocol.Paths.parentOf;
import static java.util.Objects.requireNonNull;

import io.packfs.api.SafetyRule;
import io.packfs.config.CommitPatterns;
import io.packfs.config.CommitPatterns.Use;
import io.packfs.config.Keys;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.format.Writer;
import io.packfs.master.Changes.Effect;
import io.packfs.master.Changes.Rule;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.journal.Trace;
import io.packfs.master.loss.Verdicts;
import io.packfs.master.namespace.Answers;
import io.packfs.master.namespace.CollectionSchedule;
import io.packfs.master.namespace.LossRows;
import io.packfs.master.namespace.Scopes;
import io.packfs.master.namespace.Stagings;
import io.packfs.master.namespace.Transaction;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Inode;
import io.packfs.protocol.MakeDirectory;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Replay;
import io.packfs.protocol.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Makes a client's change, once however often it arrives, and only when a crash right after it
 * would be safe: the journal names its writer, and its replay needs nothing that could be lost.
 */
final class Admission {
  /** Discards a change, which is tried again after the wait. */
  private static final class NotYet extends IOException {
    private static final long serialVersionUID = 1L;
    final boolean needsBarrier;

    NotYet(boolean needsBarrier) {
      this.needsBarrier = needsBarrier;
    }
  }

  /** Discards a change that would begin a job in another run's staging directory. */
  private static final class Occupied extends IOException {
    private static final long serialVersionUID = 1L;

    final String staging;
    final transient Inode directory;

    Occupied(String staging, Inode directory) {
      this.staging = staging;
      this.directory = directory;
    }
  }

  private final Ledger ledger;
  private final Changes changes;
  private final Clients clients;
  private final CommitPatterns patterns;
  private final long ownClient;

  /** Under a task, each change is followed by a barrier, so a crash hurts no directory. */
  private final boolean strict;

  Admission(VolumeContext volume, Ledger ledger, Changes changes, Clients clients, boolean strict) {
    this.ledger = ledger;
    this.changes = changes;
    this.clients = clients;
    this.patterns = volume.settings.get(Keys.COMMIT_PATTERNS);
    this.ownClient = clients.ownClient;
    this.strict = strict;
  }

  static Writer writerOf(CallContext from) {
    return from.sender.hasWriter()
        ? from.sender.getWriter()
        : Writer.newBuilder().setClient(from.client).build();
  }

  /** The answer is a row of the same change, so the next master has both or neither. */
  <Q, A> A make(Rule<Q, A> rule, Q question, CallContext from) throws IOException {
    boolean kept = from.id != null && (from.client != ownClient || ledger.mirrored.isOn());
    A answer = makeWhenAdmitted(rule, question, from, kept);
    if (kept && isReplayable(rule)) {
      ledger.mirrored.awaitCopies(from.beforeReply);
    }
    return answer;
  }

  private boolean isReplayable(Rule<?, ?> rule) {
    return changes.replayable.containsKey(rule.call.toString());
  }

  private <Q, A> A makeWhenAdmitted(Rule<Q, A> rule, Q question, CallContext from, boolean kept)
      throws IOException {
    // One barrier covers all that the caller can have known of. A put's is before its grant, since
    // a later one would push its bytes and so end that grant.
    boolean mayNeedBarrier = kept && !rule.call.equals(Calls.LINK_PUTS);
    long livingStaging = 0;
    while (true) {
      boolean wary = mayNeedBarrier;
      long shared = livingStaging;
      try {
        return ledger.change(
            kept,
            (txn, trace) -> {
              if (!kept && ledger.mirrored.isOn()) {
                // Its retry has an id, without which a mirror's replay would repeat it.
                throw Kind.NO_MASTER.failure("The master has just got a mirror.");
              }
              Optional<Reply> earlier =
                  from.id == null ? Optional.empty() : new Answers(txn).earlier(from);
              if (earlier.isPresent()) {
                return rule.call.answerIn(earlier.get(), from);
              }
              if (question instanceof MakeDirectory) {
                beginJob(txn, ((MakeDirectory) question).getPath(), from, shared);
              }
              new CollectionSchedule(txn).noteChange();
              A answer = rule.step.apply(txn, question, writerOf(from));
              admit(rule, rule.paths.apply(question), from, txn, trace, kept, wary);
              from.latestLoss = new LossRows(txn).all().getLatest();
              boolean replays = kept && isReplayable(rule);
              from.receipt = replays ? trace.receipt(txn.newId(), txn.nowMillis()) : null;
              if (from.id != null) {
                Reply reply = rule.call.toReply(answer, from);
                new Answers(txn).record(from, reply);
                if (replays && ledger.mirrored.isOn()) {
                  trace.copy = copyOf(rule.call, question, answer, reply, from);
                }
              }
              return answer;
            });
      } catch (Occupied found) {
        livingStaging = clearIfDead(found, writerOf(from)) ? 0 : found.directory.getId();
      } catch (NotYet wait) {
        if (wait.needsBarrier) {
          ledger.barriers.await();
          mayNeedBarrier = false;
        } else {
          ledger.roster.awaitEntry();
        }
      }
    }
  }

  private static <Q, A> Replay copyOf(
      Call<Q, A> call, Q question, A answer, Reply reply, CallContext from) {
    Replay change =
        call.equals(Calls.LINK_PUTS)
            ? Calls.LINK_PUTS.toReplay(
                Calls.linkedOf((Puts) question, (Puts) answer), reply.getReceipt())
            : call.toReplay(question, reply.getReceipt());
    return change.toBuilder()
        .setClient(from.client)
        .setId(requireNonNull(from.id))
        .setReply(reply.toBuilder().clearReceipt())
        .build();
  }

  private void admit(
      Rule<?, ?> rule,
      List<String> paths,
      CallContext from,
      Transaction txn,
      Trace trace,
      boolean kept,
      boolean wary)
      throws IOException {
    Writer writer = writerOf(from);
    trace.byHost = from.client == ownClient;
    boolean waits = false;
    if (rule.effect != Effect.CONTINUES) {
      new Stagings(txn, patterns, writer).checkNotFenced(paths);
      boolean destroys =
          rule.effect != Effect.ADDS
              && trace.metSoundNode
              && !paths.stream().allMatch(patterns::isStaged);
      if (destroys) {
        Verdicts.checkMayDestroy(new LossRows(txn).all(), from.sender, paths.get(0));
      }
      waits =
          wary
              && (followsHost(trace)
                  || rule.effect == Effect.SPLICES
                  || (destroys && trace.removesSafeData && ledger.roster.mayFollowAnother(writer)));
    }
    boolean directory = trace.metDirectory || rule.call.equals(Calls.MAKE_DIRECTORY);
    boolean named =
        ledger.roster.admits(
            writer,
            kept,
            strict || writer.getGateway() ? List.of() : paths,
            path -> scopeFor(path, directory),
            rule.effect != Effect.DELETES);
    if (waits || !named) {
      throw new NotYet(waits);
    }
  }

  @SafetyRule("a change waits for the host's that it follows")
  private boolean followsHost(Trace trace) {
    return trace.followsHost && (!trace.byHost || mayFollowTheMasterItself());
  }

  /** Mirrors have the host's calls, but not what the master does unasked, such as a clearing. */
  @SafetyRule("a mirrored host waits for the master's own changes")
  private boolean mayFollowTheMasterItself() {
    return ledger.hasUnmirroredNames();
  }

  /** Wide enough that the writer's next changes need no entry, and no wider. */
  private String scopeFor(String path, boolean directory) {
    Optional<String> staging = patterns.outermost(Use.STAGING, path);
    if (staging.isPresent()) {
      return Stagings.begunBy(path, patterns).isPresent() ? parentOf(staging.get()) : staging.get();
    }
    return directory ? path : Scopes.aroundFile(path);
  }

  /** In the change itself, since a dead run's last call may make the directory at any time. */
  @SafetyRule("a new run clears a dead one's staging")
  private void beginJob(Transaction txn, String path, CallContext from, long shared)
      throws IOException {
    Optional<String> staging = Stagings.begunBy(path, patterns);
    if (staging.isPresent()) {
      Optional<Inode> found =
          new Stagings(txn, patterns, writerOf(from)).ofAnotherRun(staging.get(), path);
      if (found.isPresent() && found.get().getId() != shared) {
        throw new Occupied(staging.get(), found.get());
      }
      ledger.roster.makeWayFor(writerOf(from), parentOf(staging.get()));
    }
  }

  private boolean clearIfDead(Occupied found, Writer writer) throws IOException {
    Inode directory = found.directory;
    boolean dead =
        ledger.get(Needs.LEASE, txn -> new Stagings(txn, patterns, writer).isDoomed(directory))
            || !clients.showsItself(directory.getMaker().getClient());
    if (dead) {
      ledger.run(
          Needs.ROOM, txn -> new Stagings(txn, patterns, writer).clear(found.staging, directory));
    }
    return dead;
  }

  /** A retry's refusal is recorded, so that the first attempt cannot take effect after it. */
  <A> A refuse(Call<?, A> call, CallContext from, PackException refusal) throws IOException {
    if (from.id == null
        || !from.id.getRetry()
        || refusal.callsForAnotherPeer()
        || refusal.kind() == Kind.UNAVAILABLE) {
      throw refusal;
    }
    Optional<Reply> earlier =
        ledger.get(
            Needs.ROOM,
            txn -> {
              // The first attempt may have slipped in since.
              Optional<Reply> reply = new Answers(txn).earlier(from);
              if (reply.isEmpty()) {
                new Answers(txn).recordRefusal(from, refusal);
              }
              return reply;
            });
    return call.answerIn(earlier.orElseThrow(() -> refusal), from);
  }
}
