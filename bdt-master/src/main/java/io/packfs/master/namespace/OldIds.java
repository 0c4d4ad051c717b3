package io.packfs.master.namespace;

import com.google.common.collect.Comparators;
import io.packfs.error.Failures.Action;
import io.packfs.format.CollectionRow;
import io.packfs.format.Quantity;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/**
 * Some rows only explain bytes that turn up late. They go after a month or two, and any bytes that
 * are that old then count as found, since nothing shows that their file was deleted.
 */
public final class OldIds {
  private static final Duration MEMORY = Duration.ofDays(30);

  private OldIds() {}

  static boolean isForgotten(Transaction txn, long id) throws IOException {
    return id < new CollectionSchedule(txn).row().getForgottenId();
  }

  public static void forget(
      Transaction.Runner table, Action<Transaction.Update> edits, Duration lossHold)
      throws IOException {
    long forgotten = table.run(txn -> age(txn, Comparators.max(MEMORY, lossHold)));
    for (char kind : List.of(Rows.CUT_OFF, Rows.GAP, Rows.GRANT, Rows.FOUND, Rows.MISSING)) {
      table.forEachRow(
          kind,
          row -> {
            // These two have the id of the moment that made them.
            boolean isDated = kind == Rows.FOUND || kind == Rows.MISSING;
            long id = isDated ? Quantity.parseFrom(row.value()).getValue() : row.key().number(0);
            if (id < forgotten) {
              edits.apply(txn -> txn.delete(row.key()));
            }
          });
    }
  }

  private static long age(Transaction txn, Duration memory) throws IOException {
    CollectionSchedule schedule = new CollectionSchedule(txn);
    CollectionRow row = schedule.row();
    if (Math.abs(txn.nowMillis() - row.getAgeingMillis()) < memory.toMillis()) {
      return row.getForgottenId();
    }
    // A clock that has jumped must not take the rows of a loss that is still open.
    long forgotten =
        new LossRows(txn)
            .all().getOpenList().stream()
                .map(loss -> Math.max(row.getForgottenId(), loss.getMark()))
                .reduce(row.getAgeingId(), Math::min);
    schedule.save(
        row.toBuilder()
            .setForgottenId(forgotten)
            .setAgeingId(txn.newId())
            .setAgeingMillis(txn.nowMillis()));
    return forgotten;
  }
}
