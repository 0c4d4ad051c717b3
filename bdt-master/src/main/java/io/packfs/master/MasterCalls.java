package io.packfs.master;

import static io.packfs.protocol.Calls.NONE;

import com.google.common.collect.Streams;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Chunk;
import io.packfs.blob.PushedBlob;
import io.packfs.config.Keys;
import io.packfs.env.Environment;
import io.packfs.error.Failures.Action;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.master.Changes.Rule;
import io.packfs.master.gc.Collector;
import io.packfs.master.gc.SnapshotMaker;
import io.packfs.master.journal.BlobAdopter;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.journal.Replica;
import io.packfs.master.loss.LossRecord;
import io.packfs.master.namespace.BlobRows;
import io.packfs.master.namespace.ExtendedAttributeRows;
import io.packfs.master.namespace.Extents;
import io.packfs.master.namespace.FileSearch;
import io.packfs.master.namespace.Inventory;
import io.packfs.master.namespace.KeyWalk;
import io.packfs.master.namespace.LossRows;
import io.packfs.master.namespace.Namespace;
import io.packfs.master.namespace.ObjectRows;
import io.packfs.master.namespace.Transaction;
import io.packfs.master.namespace.TruncateAndConcat;
import io.packfs.master.namespace.Writes;
import io.packfs.protocol.Call;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Child;
import io.packfs.protocol.Described;
import io.packfs.protocol.Handlers;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Listing;
import io.packfs.protocol.Nothing;
import io.packfs.protocol.Puts;
import io.packfs.protocol.Service;
import io.packfs.protocol.Snapshot;
import io.packfs.protocol.Standing;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The master's answer to each call. */
final class MasterCalls extends Handlers {
  /** Takes a call with no answer. */
  private interface Notice<Q> {
    void take(Q question, CallContext from) throws IOException;
  }

  private static final Duration RECHECK = Duration.ofMillis(250);
  private static final int MOST_BARRIERS = 5;

  private final Environment env;
  private final boolean strict;
  private final Ledger ledger;
  private final Workers workers;
  private final Clients clients;
  private final ActivityMeter meter;
  private final Changes changes;
  private final Admission admission;
  private final long workersBackByNanos;

  MasterCalls(
      VolumeContext volume,
      boolean strict,
      Ledger ledger,
      Changes changes,
      Workers workers,
      Clients clients,
      ActivityMeter meter) {
    this.meter = meter;
    this.env = volume.env;
    this.strict = strict;
    this.ledger = ledger;
    this.changes = changes;
    this.workers = workers;
    this.clients = clients;
    this.admission = new Admission(volume, ledger, changes, clients, strict);
    this.workersBackByNanos =
        env.monotonicNanos() + volume.settings.get(Keys.MAX_LAG).dividedBy(4).toNanos();
    answerReads(this, ledger.reader(Needs.LEASE), ledger.roster::noteLook, this::awaitJournaled);
  }

  /** Whoever sees an object may build on it, as a table's next commit does. Its barrier is near. */
  @SafetyRule("an object is shown only once it is durable")
  private void awaitJournaled(Inode object) throws IOException {
    if (object.hasDigests() && object.getChangedAt() > ledger.lastIdJournaled()) {
      ledger.barriers.await();
    }
  }

  Service behind(RecoveryGate gate) {
    return new Service() {
      @Override
      public <Q, A> A call(Call<Q, A> call, Q question, CallContext context) throws IOException {
        gate.admit(call);
        return MasterCalls.this.call(call, question, context);
      }
    };
  }

  /** A replica answers the same reads, and knows no worker. */
  static Service ofReplica(Replica replica, VolumeContext volume) {
    Handlers calls =
        new Handlers() {
          @Override
          protected <Q, A> A otherwise(Call<Q, A> call, Q question, CallContext context)
              throws PackException {
            throw Kind.ACCESS_DENIED.failure(
                "%s is open read-only: unset fs.pack.read.only", volume.store);
          }
        };
    answerReads(calls, replica, client -> {}, object -> {});
    calls.on(Calls.READ, (extent, from) -> Optional.empty());
    calls.on(Calls.LOCATE, (extent, from) -> Optional.empty());
    calls.on(
        Calls.PING,
        (none, from) -> {
          replica.expire();
          return 0L;
        });
    return calls;
  }

  private static void answerReads(
      Handlers calls, Transaction.Runner table, LongConsumer onLook, Action<Inode> beforeShowing) {
    calls.on(
        Calls.DESCRIBE,
        (path, from) -> {
          Described object = look(table, onLook, from, txn -> new ObjectRows(txn).describe(path));
          beforeShowing.apply(object.getInode());
          return object;
        });
    calls.on(
        Calls.LIST_KEYS,
        (list, from) -> {
          Listing page = look(table, onLook, from, txn -> new KeyWalk(txn, list).list());
          for (Child child : page.getChildrenList()) {
            beforeShowing.apply(child.getInode());
          }
          return page;
        });
    calls.on(
        Calls.STATUS,
        (path, from) ->
            look(
                table,
                onLook,
                from,
                txn -> {
                  from.latestLoss = new LossRows(txn).all().getLatest();
                  return new Namespace(txn).status(path);
                }));
    calls.on(
        Calls.LIST,
        (list, from) ->
            look(
                table,
                onLook,
                from,
                txn -> new Namespace(txn).list(list.getPath(), list.getAfter())));
    calls.on(Calls.EXTENTS, (list, from) -> table.run(txn -> Extents.pageForReader(txn, list)));
    calls.on(
        Calls.EXTENDED_ATTRIBUTES,
        (path, from) -> table.run(txn -> new ExtendedAttributeRows(txn).get(path)));
    calls.on(Calls.STORED_BYTES, (none, from) -> BlobRows.totals(table).getBytes());
    calls.on(Calls.SUMMARY, (none, from) -> Inventory.summary(table));
    calls.on(Calls.FIND_FILE, (id, from) -> FileSearch.find(id, table));
  }

  /** The look is noted within the read, so it is no older than what the read sees. */
  private static <T> T look(
      Transaction.Runner table, LongConsumer onLook, CallContext from, Transaction.Work<T> read)
      throws IOException {
    return table.run(
        txn -> {
          onLook.accept(from.client);
          return read.run(txn);
        });
  }

  void answerChanges(SnapshotMaker snapshots) {
    changes.replayable.values().forEach(this::answerBy);
    answerBy(changes.grant);
    on(Calls.CREATE_SNAPSHOT, (snapshot, from) -> createSnapshot(snapshots, snapshot, from));
    onNotice(
        Calls.CANCEL,
        (none, from) -> {
          clients.changed(from.client);
          ledger.run(Needs.ROOM, txn -> new Writes(txn, from.client).cancel(from));
          ledger.barriers.await(); // Nobody replays it.
        });
  }

  private <Q, A> void answerBy(Rule<Q, A> rule) {
    on(
        rule.call,
        (question, from) -> {
          A answer = persist(rule.call, question, from, () -> admission.make(rule, question, from));
          count(rule.call, question, answer);
          return answer;
        });
  }

  private void count(Call<?, ?> call, Object question, Object answer) {
    if (call.equals(Calls.EXTEND)) {
      noteBuffered((Chunk) question);
    } else if (call.equals(Calls.EXTEND_WITH_SLICE)) {
      meter.count(((PushedBlob) question).getFooter().getChunks(0));
      meter.countBlob();
    } else if (call.equals(Calls.LINK_PUTS)) {
      Streams.forEachPair(
          ((Puts) question).getFilesList().stream(),
          ((Puts) answer).getFilesList().stream(),
          (put, outcome) -> {
            if (outcome.getRefusal().isEmpty()) {
              noteBuffered(put.getChunk());
            }
          });
    }
  }

  private void noteBuffered(Chunk chunk) {
    workers.holdsChunks(chunk.getExtent().getBuffered().getWorker());
    meter.count(chunk);
  }

  private Nothing createSnapshot(SnapshotMaker snapshots, Snapshot snapshot, CallContext from)
      throws IOException {
    Task<Nothing> make =
        () -> {
          snapshots.make(snapshot, link -> admission.make(Changes.linking(link), snapshot, from));
          return NONE;
        };
    persist(Calls.CREATE_SNAPSHOT, snapshot, from, make);
    if (from.id != null) {
      ledger.barriers.await(); // Nobody replays it.
    }
    return NONE;
  }

  void answerSafety(LossRecord losses, Recovery recovery, Resends resends, Mirrors mirrors) {
    onNotice(
        Calls.BARRIER,
        (none, from) -> {
          if (from.sender.getLeaving()) {
            ledger.roster.noteLeaving(from.client);
          }
          from.latestLoss = losses.barrier(from.sender);
        });
    onNotice(Calls.COMMIT, (commit, from) -> losses.commit(commit, from.sender));
    on(Calls.LOSSES, (none, from) -> losses.report(false));
    on(Calls.ACCEPT_LOSSES, (none, from) -> losses.report(true));
    on(
        Calls.RENEW,
        (renewal, from) -> {
          clients.checkedIn(from.client, renewal.getKeeps());
          recovery.heard(from.client);
          if (!renewal.getAtRest() || !ledger.lease.canAnswer()) {
            ledger.lease.ping();
          }
          Standing.Builder standing =
              Standing.newBuilder()
                  .setJournaledId(ledger.lastIdJournaled())
                  .setNamed(ledger.roster.names(from.client))
                  .addAllChunks(resends.wantedOf(from.client, renewal.getHeldWorkersList()));
          recovery.ask(from.client, standing);
          if (renewal.hasOffer()) {
            mirrors.hear(renewal, standing);
          }
          return standing.build();
        });
    onNotice(Calls.REPLAY, (replays, from) -> recovery.take(replays, from.client));
    onNotice(Calls.LEAVE, (sure, from) -> clients.signOff(from.client, sure));
  }

  void answerUpkeep(BlobAdopter adopter, Collector collector, ContentsCounter counter) {
    on(Calls.COLLECT, (collect, from) -> collector.ask(collect));
    on(Calls.ACTIVITY, (none, from) -> meter.activity());
    onNotice(Calls.COUNT_GATEWAY, (counts, from) -> meter.count(counts));
    onNotice(Calls.REPORT_USAGE, (report, from) -> meter.accounts.add(report));
    on(Calls.CONTENTS, (mostAge, from) -> counter.ask(mostAge));
    on(Calls.HEARTBEAT, (beat, from) -> workers.heartbeat(beat));
    onNotice(
        Calls.ADOPT_BLOB,
        (blob, from) -> {
          adopter.adopt(blob);
          meter.countBlob();
        });
    on(Calls.WORKERS, (none, from) -> ifSound(workers::list));
    on(Calls.PING, (none, from) -> ifSound(() -> Math.max(ledger.firstId, ledger.lastId())));
    on(Calls.GREET, (none, from) -> ifSound(() -> NONE));
  }

  private <A> A ifSound(Supplier<A> answer) throws IOException {
    ledger.lease.ping();
    return answer.get();
  }

  private <Q> void onNotice(Call<Q, Nothing> call, Notice<Q> notice) {
    on(
        call,
        (question, from) -> {
          notice.take(question, from);
          return NONE;
        });
  }

  /** Tries a change again while its obstacle is one that passes. */
  private <Q, A> A persist(Call<Q, A> call, Q question, CallContext from, Task<A> attempt)
      throws IOException {
    clients.changed(from.client);
    int barriers = 0;
    while (true) {
      try {
        return attempt.run();
      } catch (TruncateAndConcat.StillBuffered e) {
        if (++barriers > MOST_BARRIERS) {
          String why = "The file keeps getting new bytes: stop its writers first";
          return admission.refuse(call, from, new PackException(Kind.BEING_WRITTEN, why));
        }
        ledger.barriers.await();
      } catch (PackException e) {
        if (awaitsEarlierBytes(call, e)) {
          workers.hurry();
        } else if (!awaitsLeaseEnd(call, question, e)) {
          return admission.refuse(call, from, e);
        }
        env.sleep(RECHECK);
      } finally {
        from.strict = strict;
        from.master = ledger.firstId;
      }
    }
  }

  /** Soon after a takeover, a file's missing bytes may be in a worker that has yet to push them. */
  private boolean awaitsEarlierBytes(Call<?, ?> call, PackException failure) {
    return failure.kind() == Kind.DATA_LOST
        && List.of(Calls.EXTEND, Calls.EXTEND_WITH_SLICE, Calls.MARK_SYNCED).contains(call)
        && env.monotonicNanos() - workersBackByNanos < 0;
  }

  /** An append outwaits a dead writer's lease, which short-lived hosts would never see end. */
  private <Q> boolean awaitsLeaseEnd(Call<Q, ?> call, Q path, PackException failure)
      throws IOException {
    return failure.kind() == Kind.BEING_WRITTEN
        && call.equals(Calls.APPEND)
        && !clients.hasLiveWriter((String) path);
  }
}
