package io.packfs.master.journal;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one kind whose rows differ between two checkpoints. It reads no page that they share.
 */
public final class Differences {
  /** A row, or a page that is not yet read. */
  private static final class Item {
    final Key first;
    final byte @Nullable [] value;
    final TablePage parent;

    /** -1 for a row. */
    final int index;

    Item(Key first, byte @Nullable [] value, TablePage parent, int index) {
      this.first = first;
      this.value = value;
      this.parent = parent;
      this.index = index;
    }

    int height() {
      return index < 0 ? -1 : parent.pointer(index).getHeight();
    }
  }

  /** What is left of one checkpoint, in order. */
  private final class Side {
    final Deque<Item> items = new ArrayDeque<>();
    final Pages pages;

    Side(CheckpointView view) {
      this.pages = view.pages;
      open(view.checkpoint.root);
    }

    void open(TablePage page) {
      for (int i = page.pointers.size() - 1; i >= Math.max(0, page.indexOf(from)); i--) {
        items.push(new Item(page.firstKeyOf(i), null, page, i));
      }
      for (Row row : Lists.reverse(ImmutableList.copyOf(page.rowsFrom(from)))) {
        items.push(new Item(row.key(), row.value(), page, -1));
      }
    }

    @Nullable Item peek() {
      Item next = items.peek();
      return next == null || next.first.kind() > from.kind() ? null : next;
    }
  }

  private final Key from;
  private final Side older;
  private final Side newer;

  /** From this key to the last of its kind. */
  public Differences(CheckpointView older, CheckpointView newer, Key from) {
    this.from = from;
    this.older = new Side(older);
    this.newer = new Side(newer);
  }

  /** Null at the end. */
  public @Nullable Key next() throws IOException {
    while (true) {
      Item old = older.peek();
      Item now = newer.peek();
      if (old == null && now == null) {
        return null;
      }
      int order = old == null ? 1 : now == null ? -1 : old.first.compareTo(now.first);
      if (old != null && now != null && order == 0) {
        order = Integer.compare(now.height(), old.height());
        if (order == 0 && (old.index < 0 || isSamePage(old, now))) {
          older.items.pop();
          newer.items.pop();
          if (!Arrays.equals(old.value, now.value)) {
            return old.first;
          }
          continue;
        }
      }
      Side side = order <= 0 ? older : newer;
      Item item = side.items.pop();
      if (item.index < 0) {
        return item.first;
      }
      side.open(side.pages.child(item.parent, item.index, 0));
    }
  }

  private static boolean isSamePage(Item one, Item other) {
    return one.parent.pointer(one.index).equals(other.parent.pointer(other.index));
  }
}
