package io.packfs.master.gc;

import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.format.BlobUses;
import io.packfs.format.ReadsByAge;
import io.packfs.master.journal.Ledger.Needs;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Transaction;
import io.packfs.price.ReadHistory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A collection's view of how each hint's bytes have been read. */
final class Histories {
  private final Job job;
  private final Map<Hint, ReadHistory> known = new HashMap<>();

  Histories(Job job) {
    this.job = job;
  }

  /** Corrects the hints of a blob's bytes. */
  BlobUse applyTo(BlobUse use, BlobUses indexed) throws IOException {
    for (Optional<Hint> hint : List.copyOf(use.demands.keySet())) {
      if (hint.isPresent()) {
        use.expect(hint.get(), of(hint.get()), Hints.days(ageMillis(indexed, job)));
      }
    }
    return use;
  }

  static long ageMillis(BlobUses blob, Job job) {
    return Math.max(0, job.env.wallMillis() - blob.getModifiedMillis());
  }

  private ReadHistory of(Hint hint) throws IOException {
    ReadHistory history = known.get(hint);
    if (history == null) {
      history = new ReadHistory(hint, job.ledger.get(Needs.NOTHING, txn -> rowOf(txn, hint)));
      known.put(hint, history);
    }
    return history;
  }

  static ReadsByAge rowOf(Transaction txn, Hint hint) throws IOException {
    return Objects.requireNonNullElse(
        txn.get(Rows.readsOf(hint), ReadsByAge.parser()), ReadsByAge.getDefaultInstance());
  }
}
