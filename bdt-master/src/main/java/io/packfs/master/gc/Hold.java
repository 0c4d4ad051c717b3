package io.packfs.master.gc;

import io.packfs.format.BlobRow;
import io.packfs.master.namespace.Schedule;
import io.packfs.master.peers.LossRecord;
import io.packfs.protocol.Losses;
import java.io.IOException;
import java.util.Optional;

/**
 * The blobs that a loss keeps, because their dead bytes may be the only older copy of what was
 * lost. The first census after the loss marks those that have any. Until then it keeps all from
 * before it.
 */
final class Hold {
  private final Optional<Losses> marks;
  private final long surveyed;

  Hold(Job job, LossRecord losses) throws IOException {
    this.marks = losses.outstanding();
    this.surveyed = job.ledger.peek(txn -> new Schedule(txn).surveyedLoss());
  }

  /** The mark of the latest loss that no census has yet been searched for, or 0. */
  long unsurveyedMark() {
    return marks.map(Losses::getLatest).filter(latest -> latest > surveyed).orElse(0L);
  }

  /** Whether it keeps a blob that has dead bytes. */
  boolean keeps(BlobRow row) {
    return marks.isPresent() && (hasMarked(row) || mayKeep(row));
  }

  boolean hasMarked(BlobRow row) {
    return marks.filter(all -> row.getHeldFor() > all.getAccepted()).isPresent();
  }

  /** Whether a blob that has dead bytes must be marked. */
  boolean mayKeep(BlobRow row) {
    return unsurveyedMark() != 0 && row.getAdoptedId() <= unsurveyedMark();
  }
}
