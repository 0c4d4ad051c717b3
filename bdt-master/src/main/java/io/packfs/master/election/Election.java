package io.packfs.master.election;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Holder;
import io.packfs.format.JournalEntry;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.Lease;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides when this process may claim a volume, and claims it. */
public final class Election {
  private static final Logger LOG = LoggerFactory.getLogger(Election.class);

  /** Half as long again as the lease, to allow for clocks that run at different rates. */
  private static final Duration SILENCE = Lease.LENGTH.multipliedBy(3).dividedBy(2);

  private static final Duration POLL = Duration.ofMillis(500);

  private final Journal journal;
  private final Holder self;
  private final Environment env;

  public Election(Journal journal, Holder self, Environment env) {
    this.journal = journal;
    this.self = self;
    this.env = env;
  }

  /** Whether an earlier process in this slot wrote the entry, since the machine last started. */
  public boolean isFromThisSlot(JournalEntry entry) {
    Holder holder = entry.getHolder();
    return !self.getBootId().isEmpty()
        && holder.getBootId().equals(self.getBootId())
        && holder.getSlotId() == self.getSlotId()
        && holder.getSlotPath().equals(self.getSlotPath());
  }

  /** Returns the newest entry once its writer is surely gone. Fails if it shows itself alive. */
  public JournalEntry awaitVacancy(JournalEntry head) throws IOException {
    // Holding the slot's lock proves that the process which held it before is dead.
    if (head.getKind() == JournalEntry.Kind.RELEASE || isFromThisSlot(head)) {
      return head;
    }
    LOG.warn(
        "{} is held by {}. Waiting up to {} s to learn whether it is alive.",
        journal,
        Journal.writerOf(head),
        SILENCE.toSeconds());
    long start = env.monotonicNanos();
    while (env.monotonicNanos() - start < SILENCE.toNanos()) {
      env.sleep(POLL);
      if (journal.has(head.getNumber() + 1)) {
        // A holder that is on its way out writes its last changes just before its release.
        env.sleep(POLL);
        JournalEntry newer = journal.head();
        if (newer.getKind() == JournalEntry.Kind.RELEASE) {
          return newer;
        }
        throw new PackException(
            Kind.IN_USE,
            String.format(
                "%s is in use by %s. One process at a time can use a volume: wait for that one to"
                    + " exit, or stop it.",
                journal, Journal.writerOf(newer)));
      }
    }
    return head;
  }

  /** Writes the entry after {@code head}. Empty if a rival was faster. */
  public Optional<JournalEntry> claim(JournalEntry head) throws IOException {
    JournalEntry claim =
        Journal.after(head, JournalEntry.Kind.CLAIM, env.randomLong())
            .setEpoch(head.getEpoch() + 1)
            .setHolder(self)
            .build();
    // The number may be free only because it was pruned while this process was paused.
    boolean won = journal.append(claim) && journal.newestAfter(claim.getNumber()).isEmpty();
    return won ? Optional.of(claim) : Optional.empty();
  }
}
