package io.packfs.master.namespace;

import io.packfs.format.Quantity;
import io.packfs.protocol.ExtendedAttributes;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Removes the rows beneath deleted files and directories, a few at a time. */
public final class Reclaimer {
  private static final int ROWS_PER_STEP = 500;

  private final Transaction txn;

  public Reclaimer(Transaction txn) {
    this.txn = txn;
  }

  /**
   * The id of a deleted file or directory that still has rows, after {@code afterId}.
   *
   * @param master this master's first id, which marks the snapshot that it is still making
   */
  public Optional<Long> next(long afterId, long master) throws IOException {
    List<Row> first = txn.scan(Key.of(Rows.RECLAIM), Key.of(Rows.RECLAIM, afterId + 1), 1);
    if (first.isEmpty()) {
      return Optional.empty();
    }
    long id = first.get(0).key().number(0);
    boolean inUse = Quantity.parseFrom(first.get(0).value()).getValue() == master;
    return inUse ? next(id, master) : Optional.of(id);
  }

  /**
   * Removes some of an inode's rows, from {@code from} on. Returns where to go on, so that no step
   * wades through the tombstones of the one before, or empty when done.
   */
  public Optional<Key> step(long id, Key from) throws IOException {
    for (char kind : new char[] {Rows.ENTRY, Rows.PARKED, Rows.EXTENT}) {
      Key prefix = Key.of(kind, id);
      List<Row> rows = txn.scan(prefix, from.compareTo(prefix) > 0 ? from : prefix, ROWS_PER_STEP);
      for (Row row : rows) {
        if (kind == Rows.ENTRY) {
          new Tree(txn)
              .unlink(new Node(Rows.place(id, row.key().name()), Inode.parseFrom(row.value())));
        } else {
          txn.delete(row.key());
        }
      }
      if (rows.size() == ROWS_PER_STEP) {
        return Optional.of(rows.get(ROWS_PER_STEP - 1).key().next());
      }
    }
    // The top of an abandoned snapshot was never linked, and so never unlinked.
    Key attributes = Key.of(Rows.EXTENDED_ATTRIBUTES, id);
    if (txn.get(attributes, ExtendedAttributes.parser()) != null) {
      txn.delete(attributes);
    }
    txn.delete(Key.of(Rows.RECLAIM, id));
    new Schedule(txn).noteChange();
    return Optional.empty();
  }
}
