package io.packfs.master.recovery;

import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.format.TablePosition;
import io.packfs.master.checkpoint.Checkpoint;
import io.packfs.master.election.Election;
import io.packfs.master.journal.Backlog;
import io.packfs.master.journal.Journal;
import io.packfs.master.journal.JournaledTable;
import io.packfs.store.ObjectStore;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The master's part of a slot: its table and its log, brought up to the journal's head. */
public final class LocalState implements Closeable {
  private final Path directory;
  private final Environment env;
  private @Nullable JournaledTable table;
  private @Nullable Backlog backlog;
  private boolean historyIsWhole;
  private boolean released;
  private long deadClient;

  public LocalState(Path directory, Environment env) {
    this.directory = directory;
    this.env = env;
  }

  /**
   * Keeps what is on disk if only this slot has written the journal since, and otherwise rebuilds
   * from the checkpoint and the entries after it.
   */
  public void catchUp(JournalEntry head, Journal journal, Election election, ObjectStore store)
      throws IOException {
    close();
    Checkpoint checkpoint = Checkpoint.read(store, head.getCheckpoint());
    boolean kept =
        election.isFromThisSlot(head)
            && !env.disk().list(directory).isEmpty()
            && follows(openTable(), head, journal, election);
    if (!kept) {
      close();
      env.disk().delete(directory);
      openTable();
    }
    env.disk().delete(scratchDirectory());
    table().rebase(checkpoint);
    long have = kept ? table().position().getEntry().getNumber() : checkpoint.journalNumber();
    JournalTail.apply(table(), have, head, journal, env);
    try {
      backlog = new Backlog(env.disk(), directory.resolve("log"), head, env.monotonicNanos());
    } catch (IOException e) {
      throw unusable(e);
    }
    released = head.getKind() == JournalEntry.Kind.RELEASE;
    historyIsWhole = kept || released || head.getKind() == JournalEntry.Kind.IDLE;
    if (historyIsWhole) {
      // So that a crash during a clean takeover does not make the next one unclean.
      table().markRecovered();
    }
    // Only a dead process gives up its slot without a release, or one that has reopened it.
    deadClient = !released && election.isFromThisSlot(head) ? head.getHolder().getClient() : 0;
  }

  private boolean follows(JournaledTable own, JournalEntry head, Journal journal, Election election)
      throws IOException {
    TablePosition position = own.position();
    if (!position.getRecovered()) {
      return false;
    }
    long have = position.getEntry().getNumber();
    if (have > head.getNumber()) {
      throw new PackException(
          Kind.DAMAGED,
          String.format(
              "The journal of %s ends at entry %d, but this machine wrote entry %d. Restore the"
                  + " missing entries, or delete %s to go on without them.",
              journal, head.getNumber(), have, directory));
    }
    for (long number = have + 1; number < head.getNumber(); number++) {
      if (!election.isFromThisSlot(journal.read(number))) {
        return false;
      }
    }
    return true;
  }

  private JournaledTable openTable() throws IOException {
    try {
      table = new JournaledTable(env.disk().openTable(directory.resolve("table")), env);
      return table;
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private PackException unusable(IOException cause) {
    return new PackException(
        PackException.is(cause, Kind.DAMAGED) ? Kind.DAMAGED : Kind.MISCONFIGURED,
        String.format(
            "Cannot use the master's state in %1$s (%2$s). Check the disk's space and permissions."
                + " If the state is damaged, delete %1$s: it is then rebuilt from the bucket, and"
                + " buffered files come back under /lost+found.",
            directory, cause.getMessage()),
        cause);
  }

  public JournaledTable table() {
    return Objects.requireNonNull(table);
  }

  /** Where a collection may keep files while it runs. */
  public Path scratchDirectory() {
    return directory.resolve("scratch");
  }

  public Backlog backlog() {
    return Objects.requireNonNull(backlog);
  }

  /** Whether the last master released the volume, so that the journal knows every blob. */
  public boolean wasReleased() {
    return released;
  }

  /** The last master's process, as a client, if this process has its slot; else 0. */
  public long predecessorInSlot() {
    return deadClient;
  }

  /** Whether the table has all that any master acknowledged. If not, the takeover is unclean. */
  public boolean historyIsWhole() {
    return historyIsWhole;
  }

  @Override
  public void close() throws IOException {
    try (JournaledTable closingTable = table;
        Backlog closingBacklog = backlog) {
      table = null;
      backlog = null;
    }
  }
}
