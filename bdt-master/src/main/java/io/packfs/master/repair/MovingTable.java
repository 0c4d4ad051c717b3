package io.packfs.master.repair;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.JournalEntry;
import io.packfs.table.Key;
import io.packfs.table.ScratchTable;
import java.io.IOException;
import java.util.Map;

/** The table of a volume that may be in use, whose collections delete what is being read. */
final class MovingTable {
  private static final int ATTEMPTS = 20;

  private final Remains remains;
  private final ScratchTable scratch;
  private StoredTable rows;
  private TableLoader loader;

  MovingTable(Remains remains, ScratchTable scratch) {
    this.remains = remains;
    this.scratch = scratch;
    this.rows = new StoredTable(scratch);
    this.loader = new TableLoader(remains, rows);
  }

  /** Until the next {@link #catchUp}. */
  StoredTable rows() {
    return rows;
  }

  /** Until the next {@link #catchUp}. */
  TableLoader loader() {
    return loader;
  }

  /** The newest entry that has been read, or 0. */
  long entry() {
    return loader.newest().map(JournalEntry::getNumber).orElse(0L);
  }

  void load() throws IOException {
    settle(remains.quietly(loader::loadAsAMasterWould));
  }

  /** Returns whether the journal has grown. */
  boolean catchUp() throws IOException {
    long before = entry();
    settle(remains.quietly(loader::catchUp));
    return entry() > before;
  }

  /** Reports the damage, unless a collection explains it: then it reads the table anew. */
  private void settle(Map<String, String> found) throws IOException {
    Map<String, String> damage = found;
    for (int attempt = 1; mayBeOvertaken(damage); attempt++) {
      if (attempt == ATTEMPTS) {
        throw new PackException(
            Kind.UNAVAILABLE,
            "Cannot check "
                + remains.store
                + ": collections delete its checkpoints faster than they can be read. Raise"
                + " fs.pack.gc.grace, or check when none runs.");
      }
      for (char kind = 'a'; kind <= 'z'; kind++) {
        scratch.clear(Key.of(kind));
      }
      scratch.clear(Key.of(Notes.PLACE));
      scratch.clear(Key.of(Notes.DISPLACED));
      rows = new StoredTable(scratch);
      loader = new TableLoader(remains, rows);
      damage = remains.quietly(loader::loadAsAMasterWould);
    }
    damage.forEach(remains::report);
  }

  private boolean mayBeOvertaken(Map<String, String> damage) throws IOException {
    return (!damage.isEmpty() || rows.gaps.any()) && loader.wasOvertaken();
  }
}
