package io.packfs.master;

import io.packfs.blob.Chunk;
import io.packfs.format.VolumeContext;
import io.packfs.master.journal.Ledger;
import io.packfs.master.loss.LossRecord;
import io.packfs.protocol.Activity;
import io.packfs.protocol.GatewayCounts;
import io.packfs.protocol.WorkerStatus;
import io.packfs.store.RequestCounts;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/** Counts what is written through this master, and says what it is doing. Thread-safe. */
final class ActivityMeter {
  /** Empty unless this process serves the web page. */
  volatile String webUrl = "";

  final Accounts accounts;
  private final Ledger ledger;
  private final Workers workers;
  private final Mirrors mirrors;
  private final LossRecord losses;
  private final RequestCounts requests;
  private final long startedMillis;
  private final LongAdder files = new LongAdder();
  private final LongAdder bytes = new LongAdder();
  private final LongAdder blobs = new LongAdder();
  private volatile GatewayCounts gateways = GatewayCounts.getDefaultInstance();

  ActivityMeter(
      VolumeContext volume, Ledger ledger, Workers workers, Mirrors mirrors, LossRecord losses) {
    this.accounts = new Accounts(volume, ledger);
    this.mirrors = mirrors;
    this.ledger = ledger;
    this.workers = workers;
    this.losses = losses;
    this.requests = volume.requests;
    this.startedMillis = volume.env.wallMillis();
  }

  void countBlob() {
    blobs.increment();
  }

  void count(Chunk chunk) {
    bytes.add(chunk.getExtent().getLength());
    if (chunk.getEndsFile()) {
      files.increment();
      accounts.filesWritten.increment();
    }
  }

  synchronized void count(GatewayCounts more) {
    GatewayCounts sum = gateways;
    GatewayCounts.Builder next = sum.toBuilder();
    more.getRequestsMap()
        .forEach((name, n) -> next.putRequests(name, n + sum.getRequestsOrDefault(name, 0)));
    next.setFailures(sum.getFailures() + more.getFailures());
    gateways = next.setPackedPuts(sum.getPackedPuts() + more.getPackedPuts()).build();
  }

  Activity activity() throws IOException {
    List<WorkerStatus> statuses = workers.statuses();
    return losses
        .describeLostFiles(Activity.newBuilder())
        .setMonth(accounts.month())
        .addAllLostWorkers(workers.lost())
        .addAllWriters(ledger.newestEntry().getWritersList())
        .setStartedMillis(startedMillis)
        .setWebUrl(webUrl)
        .addAllWorkers(mirrors.addedTo(statuses))
        .setMirroring(mirrors.summary())
        .setUnpushedBytes(
            statuses.stream().mapToLong(one -> one.getLoad().getUnpushedBytes()).sum())
        .setBacklogMillis(ledger.lag().toMillis())
        .addAllLosses(losses.open())
        .setFilesWritten(files.sum())
        .setBytesWritten(bytes.sum())
        .setBlobsWritten(blobs.sum())
        .setGateways(gateways)
        .setTraffic(workers.trafficWith(requests.traffic()))
        .build();
  }
}
