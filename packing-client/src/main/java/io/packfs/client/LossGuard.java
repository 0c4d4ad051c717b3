package io.packfs.client;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Endpoint;
import io.packfs.protocol.ListLosses;
import io.packfs.protocol.LossReport;
import io.packfs.protocol.Losses;
import io.packfs.protocol.Reply;
import io.packfs.protocol.Request;
import io.packfs.protocol.Requests;
import java.io.IOException;

/**
 * Makes a barrier fail if changes that this process made since its last one may have been lost. It
 * keeps failing until the files return or are deleted, or an operator accepts the loss.
 */
final class LossGuard implements Endpoint {
  private static final long NO_CHANGES = Long.MAX_VALUE;

  private final Endpoint volume;
  private final String store;
  private final String volumeName;
  private volatile boolean hostIsTask;

  /** The volume's latest loss as of this process's oldest change that no barrier has covered. */
  private long oldestMark = NO_CHANGES;

  private long changes;

  LossGuard(Endpoint volume, String store, String volumeName) {
    this.volumeName = volumeName;
    this.volume = volume;
    this.store = store;
  }

  @Override
  public Reply call(Request request) throws IOException {
    if (Requests.isBarrier(request)) {
      return barrier(request);
    }
    Reply reply = volume.call(request);
    if (Requests.isChange(request)) {
      hostIsTask = reply.getStrict();
      // If a stream's opening is lost, the stream itself will say so.
      if (!request.hasCreate() && !request.hasAppend()) {
        noteChange(reply.getLosses().getLatest());
      }
    }
    return reply;
  }

  /** Whether the host may be killed without warning, so that it must hold nothing acknowledged. */
  boolean hostIsTask() {
    return hostIsTask;
  }

  synchronized boolean hasUnsyncedChanges() {
    return oldestMark != NO_CHANGES;
  }

  private synchronized void noteChange(long mark) {
    changes++;
    oldestMark = Math.min(oldestMark, mark);
  }

  private Reply barrier(Request request) throws IOException {
    long changesBefore;
    long since;
    synchronized (this) {
      changesBefore = changes;
      since = oldestMark;
    }
    Reply reply = volume.call(request);
    while (reply.getLosses().getLatest() > Math.max(since, reply.getLosses().getAccepted())) {
      checkHealed(reply.getLosses(), since);
      since = reply.getLosses().getLatest();
      // What healed the files must be in the journal too.
      reply = volume.call(request);
    }
    synchronized (this) {
      if (changes == changesBefore) {
        oldestMark = NO_CHANGES;
      }
    }
    return reply;
  }

  private void checkHealed(Losses losses, long since) throws IOException {
    if (losses.getLatestUncleanTakeover() > Math.max(since, losses.getAccepted())) {
      throw lost(
          "its master was lost, and with it perhaps changes that this process made since its last"
              + " barrier. Files that survived may be under /lost+found");
    }
    Request ask = Request.newBuilder().setLosses(ListLosses.getDefaultInstance()).build();
    LossReport report = volume.call(ask).getLossReport();
    if (report.getLostFiles() > 0) {
      throw lost(
          String.format(
              "a worker is gone with %d buffered files, such as %s. They return if it restarts on"
                  + " its state directory",
              report.getLostFiles(), report.getSomePaths(0)));
    }
  }

  private PackException lost(String what) {
    return new PackException(
        Kind.DATA_LOST,
        String.format(
            "Not everything has reached %s: %s. Rerun the job in a new process, or go on without"
                + " them after \"packfs sync pack://%s --accept-loss\".",
            store, what, volumeName));
  }
}
