package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.env.Environment;
import io.packfs.env.Environment.Work;
import io.packfs.env.Monitor;
import io.packfs.error.Failures.Action;
import io.packfs.format.JournalEntry;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.MirrorStream.Ticket;
import io.packfs.protocol.Replay;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the backlog's changes to the master's mirrors. The next master takes the stream that the
 * last entry names for complete. So an entry names a stream only once the journal has all changes
 * before it, and a change is acknowledged only once that stream has it, or else the bucket. A new
 * mirror thus has nothing to catch up on.
 *
 * <p>The ledger's lock guards it.
 */
public final class MirroredLog {
  private final Monitor monitor;
  private final Backlog backlog;
  private final Barriers barriers;
  private volatile MirrorStream stream;

  /** The newest change from before the stream. Until then, entries name an earlier master's. */
  private long since = Long.MAX_VALUE;

  // The streams of the newest entry, and of the one under way.
  private long named;
  private long naming;

  /** The stream, while both entries name it. */
  private volatile @Nullable MirrorStream covering;

  MirroredLog(
      Environment env, Monitor monitor, Backlog backlog, Barriers barriers, JournalEntry claim) {
    this.monitor = monitor;
    this.backlog = backlog;
    this.barriers = barriers;
    this.named = claim.getMirrorStream();
    this.naming = named;
    this.stream = named == 0 ? MirrorStream.toNobody(env) : MirrorStream.ended(env);
    settle();
  }

  public MirrorStream stream() {
    return stream;
  }

  /** Whether a change must wait for anything after it is made. */
  public boolean isOn() {
    MirrorStream current = covering;
    return current == null || current.id != 0;
  }

  /** Call it after the recovery's changes, which an earlier master's mirrors have. */
  public void start() {
    switchTo(stream);
  }

  public void switchTo(MirrorStream next) {
    try (Monitor.Held held = monitor.enter()) {
      stream = next;
      since = backlog.newest;
      settle();
    }
  }

  void add(Replay change) {
    stream.add(change);
  }

  /** Has the waiter wait until no single machine has the only copy of the changes so far. */
  public void awaitCopies(Action<Work> waiter) throws IOException {
    long last = backlog.newest;
    MirrorStream current = covering;
    if (current == null) {
      awaitBucket(last);
    } else if (current.id != 0) {
      Ticket copies = current.soFar();
      waiter.apply(
          () -> {
            if (!copies.await()) {
              awaitBucket(last);
            }
          });
    }
  }

  @SafetyRule("a change that no mirror has waits for the bucket")
  private void awaitBucket(long last) throws IOException {
    barriers.await(last);
  }

  /** The entry starts as a copy of the one before. */
  void describe(JournalEntry.Builder entry) {
    if (hasAllBefore()) {
      entry.setMirrorStream(stream.id).clearMirrors().addAllMirrors(stream.clients());
    }
    if (entry.getKind() == JournalEntry.Kind.RELEASE && entry.getMirrorsCount() == 0) {
      entry.clearMirrorStream(); // Or short jobs would each wait for daemons that have gone.
    }
    naming = entry.getMirrorStream();
    settle();
  }

  private boolean hasAllBefore() {
    return backlog.cut >= since && !backlog.cutIsHeld;
  }

  void noteWritten() {
    named = naming;
    settle();
  }

  private void settle() {
    covering = named == stream.id && naming == stream.id ? stream : null;
  }
}
