package io.packfs.master.namespace;

import com.google.common.math.LongMath;
import io.packfs.format.Place;
import io.packfs.protocol.Rename;
import io.packfs.protocol.TrashTimes;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Empties Hadoop's trash as a name node does. The interval is that of whoever moved files there,
 * since the process that happens to host may have another, or none.
 */
public final class Trash {
  private static final String USERS = "user";
  private static final String TRASH = ".Trash";
  private static final String CURRENT = "Current";

  /** As "hdfs dfs -expunge" reads it. */
  private static final DateTimeFormatter CHECKPOINT =
      DateTimeFormatter.ofPattern("yyMMddHHmmss", Locale.ROOT).withZone(ZoneId.systemDefault());

  private final Transaction txn;
  private final Tree tree;

  Trash(Transaction txn) {
    this.txn = txn;
    this.tree = new Tree(txn);
  }

  /** Call it after each rename, with the names of its target. */
  void noteArrival(List<String> names, Rename rename) throws IOException {
    if (names.size() <= 4
        || !names.subList(0, 4).equals(List.of(USERS, names.get(1), TRASH, CURRENT))) {
      return;
    }
    Node current = tree.directory(names.subList(0, 4), null, null);
    TrashTimes.Builder times = current.inode.getTrash().toBuilder();
    long keep = Math.max(times.getKeepMillis(), rename.getTrashMillis());
    if (keep == 0) {
      return;
    }
    if (!current.inode.hasTrash()) {
      times.setCheckpointAtMillis(
          LongMath.saturatedAdd(txn.nowMillis(), rename.getTrashCheckpointMillis()));
    }
    times.setKeepMillis(keep).setDeleteAtMillis(LongMath.saturatedAdd(txn.nowMillis(), keep));
    tree.save(current.place, current.inode.toBuilder().setTrash(times).build());
  }

  /** Returns how long it is until there is more to do, if ever. */
  public static Optional<Duration> empty(Transaction.Runner table) throws IOException {
    long soonest = Long.MAX_VALUE;
    for (List<Node> homes = table.run(txn -> new Trash(txn).homesAfter("")); !homes.isEmpty(); ) {
      for (Node home : homes) {
        soonest = Math.min(soonest, table.run(txn -> new Trash(txn).emptyIn(home.place.getName())));
      }
      String last = homes.get(homes.size() - 1).place.getName();
      homes = table.run(txn -> new Trash(txn).homesAfter(last));
    }
    return soonest == Long.MAX_VALUE ? Optional.empty() : Optional.of(Duration.ofMillis(soonest));
  }

  private List<Node> homesAfter(String name) throws IOException {
    return children(List.of(USERS), name, Rows.PAGE);
  }

  private List<Node> children(List<String> directory, String after, int most) throws IOException {
    Node parent = tree.find(directory);
    List<Node> children = new ArrayList<>();
    if (parent != null) {
      Key from = Rows.entry(parent.placeOf(after)).next();
      for (Row row : txn.scan(Key.of(Rows.ENTRY, parent.id()), from, most)) {
        children.add(Node.of(row, txn));
      }
    }
    return children;
  }

  private long emptyIn(String user) throws IOException {
    List<String> trash = List.of(USERS, user, TRASH);
    long now = txn.nowMillis();
    long soonest = Long.MAX_VALUE;
    for (Node child : children(trash, "", Integer.MAX_VALUE)) {
      // A directory with snapshots can neither go nor move.
      if (!child.inode.hasTrash()
          || child.inode.getSnapshots() > 0
          || !child.place.getName().matches(CURRENT + "|\\d{12}.*")) {
        continue;
      }
      TrashTimes times = child.inode.getTrash();
      if (now >= times.getDeleteAtMillis()) {
        tree.unlink(child);
        continue;
      }
      soonest = Math.min(soonest, times.getDeleteAtMillis() - now);
      if (child.place.getName().equals(CURRENT)) {
        Place dated =
            Rows.place(child.place.getParentId(), CHECKPOINT.format(Instant.ofEpochMilli(now)));
        if (now < times.getCheckpointAtMillis()) {
          soonest = Math.min(soonest, times.getCheckpointAtMillis() - now);
        } else if (tree.at(dated) == null) {
          tree.move(child, dated);
        }
      }
    }
    return soonest;
  }
}
