package io.packfs.master.loss;

import static io.packfs.protocol.Paths.isWithin;

import com.google.common.collect.Iterables;
import io.packfs.api.SafetyRule;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.NamedWriter;
import io.packfs.format.Unsettled;
import io.packfs.format.Writer;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.Casualties;
import io.packfs.master.namespace.LossRows;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Scopes;
import io.packfs.protocol.Activity;
import io.packfs.protocol.Commit;
import io.packfs.protocol.Loss;
import io.packfs.protocol.LossReport;
import io.packfs.protocol.LossText;
import io.packfs.protocol.Losses;
import io.packfs.protocol.Sender;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Declares what is lost, and fails the barriers and commits that a loss bears on. */
public final class LossRecord {
  /** Sees a file that is open or lost, as it was a moment ago. */
  public interface FileVisitor {
    void visit(long fileId, Unsettled row) throws IOException;
  }

  private static final int PATHS_ON_THE_PAGE = 5;
  private static final Logger LOG = LoggerFactory.getLogger(LossRecord.class);
  private static final int PATHS_SHOWN = 100;

  private final Ledger ledger;
  private final SharedJobs sharedJobs = new SharedJobs();

  public LossRecord(Ledger ledger) {
    this.ledger = ledger;
  }

  // Declaring

  /** Records that these writers' last changes may be lost: once for each application. */
  @SafetyRule("a writer that does not replay has a loss")
  public void declareFenced(List<NamedWriter> writers) throws IOException {
    ledger.run(
        Needs.LEASE,
        txn -> {
          LossRows rows = new LossRows(txn);
          Map<Object, Loss.Builder> losses = new LinkedHashMap<>();
          for (NamedWriter named : writers) {
            Writer writer = named.getWriter();
            Object job = writer.getApplication().isEmpty() ? writer : writer.getApplication();
            Loss.Builder loss =
                losses.computeIfAbsent(job, unused -> rows.begin(Loss.Cause.TAKEOVER, writer));
            if (loss.getWriter().getClient() != writer.getClient()) {
              loss.addClients(writer.getClient());
            }
            named.getScopeList().forEach(path -> LossRows.widen(loss, path));
          }
          for (Loss.Builder loss : losses.values()) {
            rows.add(loss);
            if (!LossRows.isOnlyAGateways(loss)) {
              LOG.warn("{}", LossText.story(loss.build()));
            }
          }
        });
  }

  /** A file that such a writer had open is lost: its close may have been acknowledged. */
  @SafetyRule("an open file is lost at a takeover")
  public void orphanFilesOf(Collection<Long> clients) throws IOException {
    forEachUnsettledFile(
        (file, row) -> {
          long client = clients.contains(0L) ? 0 : row.getClient();
          if (clients.contains(client)) {
            ledger.run(Needs.LEASE, txn -> new Casualties(txn).orphan(file, client));
          }
        });
  }

  /** Ends the writes of a client that is gone, each at its last acknowledged byte. */
  public void endWritesOf(long client) throws IOException {
    endWritesOf(client, any -> true);
  }

  public void endWritesOf(long client, Predicate<Unsettled> chosen) throws IOException {
    forEachUnsettledFile(
        (file, row) -> {
          if (row.getClient() == client && chosen.test(row)) {
            ledger.run(Needs.LEASE, txn -> new Casualties(txn).endLease(file, client));
          }
        });
  }

  /** Ends the losses that are older than the hold, and with them the alarm over their files. */
  public void expire(Duration hold) throws IOException {
    if (ledger.get(Needs.NOTHING, txn -> new LossRows(txn).anyIsDueToExpire(hold))) {
      ledger.run(Needs.LEASE, txn -> new LossRows(txn).expire(hold));
      List<Loss> left = open();
      accept(lostFiles(path -> left.stream().noneMatch(loss -> covers(loss, path)), Needs.LEASE));
    }
  }

  // Judging. The client adds to each failure what it was doing, and how to go on.

  /** A barrier that fails if the sender's own changes may be lost. Returns the latest mark. */
  public long barrier(Sender sender) throws IOException {
    Losses losses = journaledLosses();
    checkOwn(losses, sender);
    return losses.getLatest();
  }

  /** A barrier that also fails if the job's output may be incomplete. */
  public void commit(Commit asked, Sender sender) throws IOException {
    Losses losses = journaledLosses();
    Writer committer = sender.getWriter();
    if (asked.getForOthers()) {
      committer = committer.toBuilder().clearApplication().build();
    }
    Commit commit = sharedJobs.tried(asked, committer);
    for (Loss loss : losses.getOpenList()) {
      boolean newOutput =
          ledger.get(Needs.NOTHING, txn -> new LossRows(txn).predates(loss, commit.getPath()));
      if (Verdicts.bearsOn(loss, commit, committer, newOutput)) {
        throw lost(loss);
      }
    }
    checkOwn(losses, sender);
    if (losses.getLatest() != 0) {
      setOldLossesAside(commit.getPath());
    }
    sharedJobs.passed(commit, committer);
  }

  /** Whatever healed a loss during the barrier must be in the journal too. */
  private Losses journaledLosses() throws IOException {
    Losses after = ledger.get(Needs.LEASE, txn -> new LossRows(txn).all());
    Losses before;
    do {
      before = after;
      ledger.barriers.await();
      after = ledger.get(Needs.NOTHING, txn -> new LossRows(txn).all());
    } while (!after.equals(before));
    return after;
  }

  /** Files that a worker took are the writer's loss only until they return or are deleted. */
  private void checkOwn(Losses losses, Sender sender) throws IOException {
    for (Loss loss : losses.getOpenList()) {
      if (Verdicts.isOwn(loss, sender)) {
        if (loss.getMissingChunks() == 0
            || !lostFiles(path -> covers(loss, path), Needs.LEASE).isEmpty()) {
          throw lost(loss);
        }
        ledger.barriers.await();
      }
    }
  }

  /** What an earlier run lost must not lie in the output of one that reports success. */
  @SafetyRule("a commit leaves no lost file in its output")
  private void setOldLossesAside(String output) throws IOException {
    Map<Long, String> files = lostFiles(path -> isWithin(path, output), Needs.LEASE);
    for (Map.Entry<Long, String> file : files.entrySet()) {
      if (!ledger.get(Needs.LEASE, txn -> new Casualties(txn).setAside(file.getKey()))) {
        throw Kind.DATA_LOST.failure(
            "%s has lost its end. Delete it, or keep its start with \"packfs fsck --cut-lost\"",
            file.getValue());
      }
    }
    if (!files.isEmpty()) {
      ledger.barriers.await();
    }
  }

  private static PackException lost(Loss loss) {
    String hope =
        loss.getMissingChunks() > 0 ? ". They return if it restarts on its state directory" : "";
    return new PackException(Kind.DATA_LOST, LossText.what(loss) + hope);
  }

  // Telling

  /** What is lost and not yet accepted. With {@code accept}, it is accepted from now on. */
  public LossReport report(boolean accept) throws IOException {
    long latest = ledger.get(Needs.LEASE, txn -> new LossRows(txn).all().getLatest());
    LossReport.Builder report = LossReport.newBuilder().addAllLosses(open());
    Map<Long, String> files = lostFiles(any -> true, Needs.LEASE);
    files.values().stream().limit(PATHS_SHOWN).forEach(report::addSomePaths);
    if (accept) {
      accept(files);
      ledger.run(Needs.LEASE, txn -> new LossRows(txn).settleUpTo(latest));
    }
    return report.setLostFiles(files.size()).build();
  }

  /** Neither this nor the next wakes an idle master. */
  public List<Loss> open() throws IOException {
    return ledger.get(Needs.NOTHING, txn -> new LossRows(txn).ofData());
  }

  /** It does not wake an idle master. */
  public Activity.Builder describeLostFiles(Activity.Builder activity) throws IOException {
    List<String> accepted = new ArrayList<>();
    List<String> others = new ArrayList<>();
    forEachUnsettledFile(
        (file, row) -> {
          if (row.getMissingExtents() > 0 || row.getPhase() == Unsettled.Phase.ORPHANED) {
            ledger
                .get(Needs.NOTHING, txn -> new Casualties(txn).pathIfLost(file))
                .ifPresent((row.getLossAccepted() ? accepted : others)::add);
          }
        });
    return activity
        .setLostFiles(others.size())
        .setAcceptedLostFiles(accepted.size())
        .addAllLostPaths(Iterables.limit(others.isEmpty() ? accepted : others, PATHS_ON_THE_PAGE));
  }

  /** A page at a time, with no lock held between pages. */
  public void forEachUnsettledFile(FileVisitor visitor) throws IOException {
    ledger
        .runner(Needs.NOTHING)
        .forEachRow(
            Rows.UNSETTLED,
            row -> visitor.visit(row.key().number(0), Unsettled.parseFrom(row.value())));
  }

  /** The paths of those that nobody has accepted, by their ids. */
  private Map<Long, String> lostFiles(Predicate<String> chosen, Needs needs) throws IOException {
    Map<Long, String> files = new LinkedHashMap<>();
    forEachUnsettledFile(
        (file, row) -> {
          Optional<String> path =
              ledger.get(needs, txn -> new Casualties(txn).unacceptedLoss(file));
          path.filter(chosen).ifPresent(found -> files.put(file, found));
        });
    return files;
  }

  private void accept(Map<Long, String> files) throws IOException {
    for (long file : files.keySet()) {
      ledger.run(Needs.LEASE, txn -> new Casualties(txn).accept(file));
    }
  }

  private static boolean covers(Loss loss, String path) {
    return Scopes.covers(loss.getScopeList(), path);
  }
}
