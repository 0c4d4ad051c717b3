package io.packfs.client;

import io.packfs.blob.BlobNames;
import io.packfs.error.Failures.Task;
import io.packfs.protocol.UsageReport;
import io.packfs.store.ObjectStore;
import io.packfs.store.Request;
import io.packfs.store.RequestCounts;
import io.packfs.store.StoreLayer;
import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The store as streams read it. It counts what this process has used, for the bill and tiering. */
public final class UsageTally extends StoreLayer {
  /** A report stays small. The reads of further blobs go uncounted until it is taken. */
  private static final int MOST_BLOBS = 2_000;

  private static final int PROOF_WORTH_FILES = 1000;
  private static final int PROOF_WORTH_BYTES = 64 << 20;

  private final RequestCounts requests;
  private final Map<String, Long> reads = new LinkedHashMap<>();
  private long filesRead;
  private long reportedPuts;
  private long reportedGets;

  public UsageTally(ObjectStore store, RequestCounts requests) {
    super(store);
    this.requests = requests;
  }

  @Override
  protected <T> T send(Request kind, String key, Task<T> request) throws IOException {
    return request.run();
  }

  @Override
  public byte[] get(String key, long offset, int length, byte[] spare) throws IOException {
    byte[] bytes = super.get(key, offset, length, spare);
    noteRead(key, bytes.length);
    return bytes;
  }

  @Override
  public Optional<InputStream> stream(String key, long offset, long length) throws IOException {
    Optional<InputStream> body = super.stream(key, offset, length);
    body.ifPresent(opened -> noteRead(key, length));
    return body;
  }

  private synchronized void noteRead(String key, long bytes) {
    if (reads.size() < MOST_BLOBS || reads.containsKey(key)) {
      reads.merge(key, bytes, Long::sum);
    }
  }

  synchronized void noteOpen() {
    filesRead++;
  }

  /** A process must prove with a PUT that it may report, which a small reader is not worth. */
  public synchronized boolean isWorthAProof() {
    return requests.count(Request.PUT) > 0
        || filesRead >= PROOF_WORTH_FILES
        || requests.bytesRead() >= PROOF_WORTH_BYTES;
  }

  /** What has been used since the last time, if anything. */
  public synchronized Optional<UsageReport> take() {
    long puts = requests.count(Request.PUT) + requests.count(Request.LIST);
    long gets = requests.count(Request.GET) + requests.count(Request.STAT);
    UsageReport.Builder report = UsageReport.newBuilder().setFilesRead(filesRead);
    report.setPuts(puts - reportedPuts).setGets(gets - reportedGets);
    reads.forEach(
        (key, bytes) ->
            BlobNames.parse(key)
                .ifPresent(id -> report.addReadsBuilder().setBlob(id).setBytes(bytes)));
    reads.clear();
    filesRead = 0;
    reportedPuts = puts;
    reportedGets = gets;
    return Optional.of(report.build()).filter(made -> made.getSerializedSize() > 0);
  }
}
