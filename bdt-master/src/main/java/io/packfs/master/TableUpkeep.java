package io.packfs.master;

import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Checkpointer;
import io.packfs.master.journal.Ledger;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.Reclaimer;
import io.packfs.master.namespace.Rows;
import io.packfs.table.Key;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The work that no call waits for: checkpoints, and the rows beneath deleted trees. */
final class TableUpkeep {
  static final Duration REST = Duration.ofSeconds(1);

  /** Bounds the rate, so that deleting a huge tree leaves the backlog's room to writers. */
  private static final int RECLAIM_STEPS_PER_ROUND = 2000;

  private static final int RECLAIM_BATCHES_PER_ROUND = 40;

  private final Ledger ledger;
  private final Checkpointer checkpointer;

  private final Duration grace;
  private final Monitor monitor;
  private long reclaiming;
  private Optional<Key> reclaimFrom = Optional.empty();

  TableUpkeep(Ledger ledger, Checkpointer checkpointer, VolumeContext volume) {
    this.monitor = new Monitor(volume.env);
    this.ledger = ledger;
    this.checkpointer = checkpointer;
    this.grace = volume.settings.get(Keys.GC_GRACE);
  }

  void tick() throws IOException {
    checkpointer.maintain();
    endGraces();
    try (Monitor.Held held = monitor.enter()) {
      reclaim();
    }
  }

  /** Returns once nothing that was deleted before this call has entries left. */
  void reclaimAll() throws IOException {
    long lastId = ledger.lastId();
    while (ledger
        .get(Needs.NOTHING, txn -> new Reclaimer(txn, grace).next(0, ledger.firstId))
        .filter(id -> id <= lastId)
        .isPresent()) {
      try (Monitor.Held held = monitor.enter()) {
        reclaim();
      }
    }
  }

  private void endGraces() throws IOException {
    List<Key> due = ledger.get(Needs.NOTHING, txn -> new Reclaimer(txn, grace).pastTheirGrace());
    if (!due.isEmpty()) {
      ledger.run(Needs.ROOM, txn -> new Reclaimer(txn, grace).endGrace(due));
    }
  }

  private void reclaim() throws IOException {
    int batches = 0;
    for (int step = 0;
        step < RECLAIM_STEPS_PER_ROUND && batches < RECLAIM_BATCHES_PER_ROUND;
        step++) {
      if (reclaimFrom.isEmpty()) {
        Optional<Long> next =
            ledger.get(
                Needs.NOTHING, txn -> new Reclaimer(txn, grace).next(reclaiming, ledger.firstId));
        reclaiming = next.orElse(0L);
        if (next.isEmpty()) {
          return;
        }
      } else {
        batches++;
      }
      Key from = reclaimFrom.orElse(Rows.FIRST);
      reclaimFrom = ledger.get(Needs.ROOM, txn -> new Reclaimer(txn, grace).step(reclaiming, from));
    }
  }
}
