package io.packfs.master.peers;

import io.packfs.master.journal.Ledger;
import io.packfs.master.namespace.Casualties;
import io.packfs.protocol.LossReport;
import io.packfs.protocol.Losses;
import java.io.IOException;

/** What the volume has lost, for replies and for the operator. */
public final class LossRecord {
  private static final int PATHS_SHOWN = 100;

  private final Ledger ledger;
  private volatile Losses recent = Losses.getDefaultInstance();

  public LossRecord(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The marks, perhaps a moment old. Older marks only make a client more suspicious. */
  public Losses recent() {
    return recent;
  }

  public Losses refresh() throws IOException {
    return ledger.peek(
        txn -> {
          recent = new Casualties(txn).marks();
          return recent;
        });
  }

  public LossReport report(boolean accept) throws IOException {
    Losses marks = ledger.call(txn -> new Casualties(txn).marks());
    LossReport.Builder report = LossReport.newBuilder();
    report.setUncleanTakeover(marks.getLatestUncleanTakeover() > marks.getAccepted());
    UnsettledFiles.forEach(
        ledger,
        (file, row) ->
            ledger
                .call(txn -> new Casualties(txn).unacceptedLoss(file, accept))
                .ifPresent(path -> add(report, path)));
    if (accept) {
      ledger.run(txn -> new Casualties(txn).acceptUpTo(marks.getLatest()));
      refresh();
    }
    return report.build();
  }

  private static void add(LossReport.Builder report, String path) {
    if (report.setLostFiles(report.getLostFiles() + 1).getSomePathsCount() < PATHS_SHOWN) {
      report.addSomePaths(path);
    }
  }
}
