package io.packfs.master.gc;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import com.google.protobuf.ByteString;
import io.packfs.table.Key;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A few spans of entries' keys. It may come to hold keys that were not added, but loses none. */
final class KeySpans {
  private static final int MOST_SPANS = 16;
  private static final int LONGEST_BOUND = 64;

  /** It follows every name that starts alike, since UTF-8 has no such byte. */
  private static final ByteString PAST = ByteString.copyFrom(new byte[] {-1});

  final RangeSet<Key> spans = TreeRangeSet.create();

  void add(Key first, Key last) {
    spans.add(Range.closedOpen(Key.of(shortened(first)), Key.of(shortened(last).concat(PAST))));
  }

  void addBounds(List<ByteString> bounds) {
    for (int i = 0; i < bounds.size(); i += 2) {
      spans.add(Range.encloseAll(List.of(Key.of(bounds.get(i)), Key.of(bounds.get(i + 1)))));
    }
  }

  private static ByteString shortened(Key key) {
    return key.toByteString().substring(0, Math.min(key.size(), LONGEST_BOUND));
  }

  /** Closes the gaps between the nearest directories. Those of one job have neighbouring ids. */
  List<ByteString> bounds() {
    List<Range<Key>> all = new ArrayList<>(spans.asRanges());
    List<Range<Key>> gaps = new ArrayList<>();
    for (int i = 1; i < all.size(); i++) {
      gaps.add(all.get(i - 1).gap(all.get(i)));
    }
    gaps.sort(
        Comparator.comparingLong(
            gap -> gap.upperEndpoint().number(0) - gap.lowerEndpoint().number(0)));
    gaps.subList(0, Math.max(0, all.size() - MOST_SPANS)).forEach(spans::add);
    List<ByteString> bounds = new ArrayList<>();
    for (Range<Key> span : spans.asRanges()) {
      bounds.add(span.lowerEndpoint().toByteString());
      bounds.add(span.upperEndpoint().toByteString());
    }
    return bounds;
  }
}
