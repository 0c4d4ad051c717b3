package io.packfs.master.namespace;

import com.google.protobuf.ByteString;
import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.format.Place;
import io.packfs.protocol.ExtendedAttributes;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds directories' paths and hints by their ids, in a table that stands still. */
final class Directories {
  private static final int MOST_KEPT = 10_000;

  static final class Known {
    /** Empty for the root. */
    final String path;

    final Optional<Hint> hint;

    private Known(String path, Optional<Hint> hint) {
      this.path = path;
      this.hint = hint;
    }
  }

  private final Transaction txn;
  private final Map<Long, Known> kept = new HashMap<>();

  Directories(Transaction txn) {
    this.txn = txn;
  }

  /** Empty if it is no directory, or it or one above it was deleted. */
  Optional<Known> find(long id) throws IOException {
    Known known = kept.get(id);
    if (known != null) {
      return Optional.of(known);
    }
    if (kept.size() > MOST_KEPT) {
      kept.clear();
    }
    Deque<Map.Entry<Long, String>> unknown = new ArrayDeque<>();
    Set<Long> met = new HashSet<>();
    long step = id;
    while (step != Tree.ROOT_ID && !kept.containsKey(step)) {
      Place place = txn.get(Key.of(Rows.DIRECTORY, step), Place.parser());
      if (place == null) {
        return Optional.empty();
      }
      if (!met.add(step)) {
        throw RowRules.contradiction("the directory " + place.getName() + " lies beneath itself");
      }
      unknown.push(Map.entry(step, place.getName()));
      step = place.getParentId();
    }
    known = kept.get(step);
    known = known != null ? known : learn(step, "", Optional.empty());
    for (Map.Entry<Long, String> child : unknown) {
      known = learn(child.getKey(), known.path + "/" + child.getValue(), known.hint);
    }
    return Optional.of(known);
  }

  private Known learn(long id, String path, Optional<Hint> above) throws IOException {
    ExtendedAttributes all =
        txn.get(Key.of(Rows.EXTENDED_ATTRIBUTES, id), ExtendedAttributes.parser());
    ByteString own = all == null ? null : all.getValuesMap().get(Hints.ATTRIBUTE);
    Known known =
        new Known(path, own == null ? above : Optional.of(Hints.parse(own.toStringUtf8(), path)));
    kept.put(id, known);
    return known;
  }
}
