package io.packfs.client;

import static io.packfs.protocol.Paths.isWithin;
import static io.packfs.protocol.Paths.parentOf;

import io.packfs.api.SafetyRule;
import io.packfs.blob.Write;
import io.packfs.config.CommitPatterns;
import io.packfs.config.CommitPatterns.Use;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.RetryQueue;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.error.UnknownOutcomeException;
import io.packfs.protocol.CallContext;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Commit;
import io.packfs.protocol.Delete;
import io.packfs.protocol.Departure;
import io.packfs.protocol.Opened;
import io.packfs.protocol.Rename;
import io.packfs.protocol.SetAttributes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the calls by which engines commit into barriers that fail if the job's output may be
 * incomplete.
 */
final class Commits {
  /** After any other failure, a rename may have taken effect. */
  private static final Set<Kind> REFUSALS =
      EnumSet.of(
          Kind.NOT_FOUND,
          Kind.ALREADY_EXISTS,
          Kind.PARENT_NOT_DIRECTORY,
          Kind.NOT_EMPTY,
          Kind.READ_ONLY,
          Kind.DATA_LOST,
          Kind.INVALID_PATH);

  final Jobs jobs = new Jobs();
  final PointerRule pointers = new PointerRule();

  private final Session session;
  private final CommitPatterns patterns;
  private final String volumeName;

  private final RetryQueue unended;

  /**
   * The staging directory of the commit that this thread has begun. A job that replaces partitions
   * goes on to delete each old one beside it, and ends by deleting this.
   */
  @SuppressWarnings("ThreadLocalUsage") // Each volume has its own.
  private final ThreadLocal<@Nullable String> committing = new ThreadLocal<>();

  private final FirstMoves firstMoves = new FirstMoves();

  Commits(Session session, Settings settings, RetryQueue unended) {
    this.unended = unended;
    this.session = session;
    this.patterns = settings.get(Keys.COMMIT_PATTERNS);
    this.volumeName = settings.volume();
  }

  /** Something is about to appear at this path. */
  void noteArrival(String path) {
    firstMoves.noteArrival(path);
  }

  /** Returns whether the file commits something, so that a barrier must follow it. */
  boolean checkBeforePut(String path) throws IOException {
    noteArrival(path);
    checkBeforeRemoving(path);
    Optional<Commit> commit = commitAt(path);
    if (commit.isPresent()) {
      check(commit.get(), path);
    }
    return commit.isPresent();
  }

  /** Returns whether it was a commit, and so is in the bucket. */
  boolean rename(Rename rename) throws IOException {
    noteArrival(rename.getTarget());
    checkFirstMoveOutOfStaging(rename);
    checkBeforeRemoving(rename.getSource());
    if (rename.getOnExisting() == Rename.OnExisting.REPLACE) {
      checkBeforeRemoving(rename.getTarget());
    }
    Optional<Commit> commit = commitBy(rename);
    boolean looksLikeOne = pointers.isCommit(rename.getSource(), rename.getTarget());
    if (commit.isPresent()) {
      publish(rename, commit.get());
    } else {
      CallContext change = session.newContext();
      keepDeparture(session.call(Calls.RENAME, rename, change), change, rename.getSource());
      keepMoveOutOfOutbox(rename);
      if (looksLikeOne && !patterns.isStaged(rename.getSource())) {
        session.barrier(); // A guess is no reason to fail over another's loss.
      }
    }
    jobs.departed(rename.getSource(), false, 0);
    return commit.isPresent();
  }

  @SafetyRule("a move out of an outbox is a barrier")
  private void keepMoveOutOfOutbox(Rename rename) throws IOException {
    Optional<String> outbox = patterns.outermost(Use.OUTBOX, rename.getSource());
    if (outbox.isPresent() && !isWithin(rename.getTarget(), outbox.get())) {
      session.barrier();
    }
  }

  /** The commit that a file makes by appearing at this path, if any. */
  Optional<Commit> commitAt(String path) {
    return commitAt(path, path);
  }

  private Optional<Commit> commitAt(String path, String file) {
    if (patterns.is(Use.MARKER, path)) {
      return Optional.of(jobs.ofOutput(parentOf(path)));
    }
    return patterns.is(Use.LOG, path)
        ? Optional.of(jobs.ofLog(patterns.tableOf(path), file))
        : Optional.empty();
  }

  private Optional<Commit> commitBy(Rename rename) {
    String source = rename.getSource();
    if (patterns.is(Use.DRAFT, source)) {
      return Optional.of(jobs.ofOutput(source));
    }
    String inside = rename.getTarget() + source.substring(source.lastIndexOf('/'));
    return commitAt(rename.getTarget(), source)
        .or(
            () ->
                rename.getOnExisting() == Rename.OnExisting.MOVE_INTO
                    ? commitAt(inside.replaceFirst("^//", "/"), source)
                    : Optional.empty());
  }

  /** Returns once all that was acknowledged is in the bucket, and nothing of the job's is lost. */
  void check(Commit commit, String shownAs) throws IOException {
    jobs.tried(commit);
    try {
      session.barrier(Calls.COMMIT, commit);
    } catch (PackException e) {
      if (e.kind() != Kind.DATA_LOST) {
        throw e;
      }
      throw refusal(commit, shownAs, e);
    }
    jobs.passed(commit);
  }

  /** Deletes the file of a commit that failed. The check's barrier has put it in the journal. */
  void withdraw(Write write) throws IOException {
    session.call(Calls.DISCARD, write);
    try {
      session.barrier();
    } catch (PackException e) {
      // It has waited for the journal, and only repeats the loss that the commit reports.
      if (e.kind() != Kind.DATA_LOST) {
        throw e;
      }
    }
  }

  /** If this fails, it takes the new file back. */
  void keepStaging(Opened file) throws IOException {
    try {
      keepStaging(parentOf(file.getWrite().getPath()), file.getDirectoriesMade());
    } catch (IOException | RuntimeException | Error e) {
      unended.nowOrLater(() -> session.call(Calls.DISCARD, file.getWrite()), e);
      throw e;
    }
  }

  /** Notes the jobs that begin with these new directories, the last ones along the path. */
  void beginJobs(String directory, long directoriesMade) throws IOException {
    for (String staging : keepStaging(directory, directoriesMade)) {
      idOf(staging, session.newContext()).ifPresent(id -> jobs.began(staging, id));
    }
  }

  /** Returns the staging directories among those that were made. */
  private List<String> keepStaging(String directory, long directoriesMade) throws IOException {
    List<String> stagings = new ArrayList<>(0);
    String made = directory;
    for (int i = 0; i < directoriesMade; i++, made = parentOf(made)) {
      if (patterns.is(Use.STAGING, made)) {
        stagings.add(made);
      }
    }
    if (!stagings.isEmpty()) {
      keepStaging();
    }
    return stagings;
  }

  /** New staging must outlive its master, to show a later process when its job began. */
  @SafetyRule("making staging is a barrier")
  private void keepStaging() throws IOException {
    session.barrier();
  }

  /** Outside an engine, other processes may go on with a job whose maker left of its own accord. */
  void disownStagings() throws IOException {
    if (jobs.stagings().isEmpty()
        || !session.identity.writer().getRun().isEmpty()
        || Identity.isSignalled()) {
      return;
    }
    for (String staging : jobs.stagings()) {
      if (jobs.owns(staging, idOf(staging, session.newContext()).orElse(0L))) {
        SetAttributes disown = SetAttributes.newBuilder().setPath(staging).setDisown(true).build();
        Kind.NOT_FOUND.emptyIfThrown(() -> session.call(Calls.SET_ATTRIBUTES, disown));
      }
    }
  }

  private Optional<Long> idOf(String path, CallContext context) throws IOException {
    return Kind.NOT_FOUND.emptyIfThrown(() -> session.call(Calls.STATUS, path, context).getId());
  }

  private boolean awaitsCommit(String path) throws IOException {
    String staging = committing.get();
    if (patterns.isStaged(path)) {
      return true;
    }
    if (staging == null || !path.startsWith(staging.substring(0, staging.lastIndexOf('/') + 1))) {
      return false;
    }
    // Another thread may have ended the job.
    return idOf(staging, session.newContext()).isPresent();
  }

  /** A catalog may record it next. No loss fails this but one that may have undone it. */
  @SafetyRule("a directory's rename or delete is a barrier")
  private void keepDeparture(Departure gone, CallContext change, String path) throws IOException {
    if (!gone.getJournaledDirectory() || awaitsCommit(path)) {
      return;
    }
    try {
      session.barrierFor(change);
    } catch (PackException e) {
      if (e.kind() == Kind.DATA_LOST) {
        throw Kind.UNAVAILABLE.failure(
            e,
            "A crash may have undone the move or delete of %s. Look before you go on. %s",
            path,
            e.getMessage());
      }
      throw Kind.UNAVAILABLE.failure(
          e,
          "%s has been moved or deleted, but a crash could undo that. Run \"packfs sync\","
              + " and look before you go on. %s",
          path,
          e.getMessage());
    }
  }

  /**
   * Returns whether there was anything. An abort deletes its staging as a commit does, so the
   * directory goes whether or not the commit passes.
   */
  boolean delete(Delete delete) throws IOException {
    String path = delete.getPath();
    if (path.equals(committing.get())) {
      committing.remove();
    }
    checkBeforeRemoving(path);
    CallContext change = session.newContext();
    Departure gone = session.call(Calls.DELETE, delete, change);
    Commit commit = patterns.is(Use.STAGING, path) ? jobs.ofStaging(path, gone.getId()) : null;
    jobs.departed(path, gone.getId() != 0, change.latestLoss);
    keepDeparture(gone, change, path);
    if (commit != null) {
      firstMoves.forget(path);
      check(commit, commit.getPath());
      patterns.stagingAbove(path).ifPresent(committing::set);
    }
    return gone.getId() != 0;
  }

  /** A job that is bound to fail must do so while its old output is still there. */
  @SafetyRule("a job is checked before it removes old output")
  void checkBeforeRemoving(String path) throws IOException {
    List<String> stagings = jobs.stagingsBeside(path);
    if (!stagings.isEmpty()
        && !patterns.isStaged(path)
        && idOf(path, session.newContext()).isPresent()) {
      for (String staging : stagings) {
        checkOnce(staging);
      }
    }
  }

  /** A job that failed after moving its files would leave them to duplicate a rerun's. */
  private void checkFirstMoveOutOfStaging(Rename rename) throws IOException {
    String staging = patterns.stagingAbove(rename.getSource()).orElse(null);
    if (staging != null && !isWithin(rename.getTarget(), staging)) {
      checkOnce(staging);
      committing.set(patterns.stagingAbove(staging).orElse(staging));
    }
  }

  private void checkOnce(String staging) throws IOException {
    CallContext context = session.newContext();
    long id = idOf(staging, context).orElse(0L);
    Commit commit = jobs.ofStaging(staging, id);
    if (!jobs.owns(staging, id)) {
      jobs.ended(staging);
    }
    FirstMoves.Check check = firstMoves.covering(staging, id, context.latestLoss);
    if (!check.passed) {
      check(commit, commit.getPath());
      check.passed = id != 0;
    }
  }

  /** An {@code IOException} from here means that nothing was renamed. */
  private void publish(Rename rename, Commit commit) throws IOException {
    check(commit, rename.getTarget());
    boolean renamed = false;
    try {
      session.call(Calls.RENAME, rename);
      renamed = true;
      session.barrier();
    } catch (IOException e) {
      if (leftNothingRenamed(e, renamed)) {
        throw e;
      }
      throw unknown(rename, e);
    }
  }

  @SafetyRule(value = "an unknown outcome is unchecked", brokenAs = true)
  private static boolean leftNothingRenamed(IOException failure, boolean answered) {
    return !answered && REFUSALS.stream().anyMatch(kind -> PackException.is(failure, kind));
  }

  private PackException refusal(Commit commit, String shownAs, PackException why) {
    String remedy = "Rerun the job.";
    if (!commit.getTable().isEmpty()) {
      remedy =
          String.format(
              "Rerun the job. If the loss was in this table, do that in a new process, or stop this"
                  + " one's jobs there and run \"packfs sync pack://%s --accept-loss\".",
              volumeName);
      try {
        jobs.logRefused(commit.getTable(), session.call(Calls.PING, Calls.NONE));
      } catch (IOException e) {
        why.addSuppressed(e);
      }
    }
    return Kind.DATA_LOST.failure(
        why, "Cannot commit %s: %s. %s", shownAs, why.getMessage(), remedy);
  }

  private static UnknownOutcomeException unknown(Rename rename, IOException cause) {
    return new UnknownOutcomeException(
        String.format(
            "The commit that renames %s to %s may or may not have taken effect. Delete nothing, and"
                + " see whether the target exists once the volume answers. %s",
            rename.getSource(), rename.getTarget(), cause.getMessage()),
        cause);
  }
}
