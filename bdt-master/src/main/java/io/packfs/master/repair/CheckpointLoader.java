package io.packfs.master.repair;

import io.packfs.format.Envelope;
import io.packfs.format.Manifest;
import io.packfs.format.Page;
import io.packfs.format.PagePointer;
import io.packfs.format.StoredRow;
import io.packfs.format.Unsettled;
import io.packfs.master.namespace.Rows;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives a table the rows that it still lacks and that a checkpoint's readable pages have. */
final class CheckpointLoader {
  private static final int GET_BYTES = 4 << 20;

  private final Remains remains;
  private final StoredTable table;
  private final long number;
  private final List<PagePointer> pages;
  private long newestId;

  CheckpointLoader(Remains remains, StoredTable table, Manifest manifest) {
    this.remains = remains;
    this.table = table;
    this.number = manifest.getJournalNumber();
    this.pages = manifest.getPagesList();
  }

  void load() throws IOException {
    int first = 0;
    while (first < pages.size()) {
      int end = first + 1;
      if (isWanted(first)) {
        while (end < pages.size() && isWanted(end) && joins(first, end)) {
          end++;
        }
        loadRun(first, end);
      }
      first = end;
    }
    table.gaps.noteLastId(number, newestId);
  }

  private boolean isWanted(int index) {
    return table.lacks(startOf(index), endOf(index));
  }

  private boolean joins(int first, int index) {
    PagePointer before = pages.get(index - 1);
    PagePointer page = pages.get(index);
    return page.getObject().equals(before.getObject())
        && page.getOffset() == before.getOffset() + before.getLength()
        && page.getOffset() - pages.get(first).getOffset() < GET_BYTES;
  }

  private void loadRun(int first, int end) throws IOException {
    String object = pages.get(first).getObject();
    long start = pages.get(first).getOffset();
    PagePointer last = pages.get(end - 1);
    byte[] run = remains.get(object, start, (int) (last.getOffset() + last.getLength() - start));
    for (int index = first; index < end; index++) {
      PagePointer pointer = pages.get(index);
      int from = (int) (pointer.getOffset() - start);
      // An object that was cut short still has its first pages.
      byte[] bytes =
          run == null
              ? remains.get(object, pointer.getOffset(), pointer.getLength())
              : Arrays.copyOfRange(run, from, from + pointer.getLength());
      Page page = remains.unwrap(Envelope.PAGE, object, bytes, Page.parser());
      if (page == null) {
        remains.reportUnreadable(Envelope.PAGE, object, bytes);
      } else if (page.getRowsCount() == 0
          || !page.getRows(0).getKey().equals(pointer.getFirstKey())) {
        remains.report(object, "it is a copy of another object");
      } else {
        take(page);
        table.supplied(startOf(index), endOf(index), number);
      }
    }
  }

  private void take(Page page) throws IOException {
    for (StoredRow row : page.getRowsList()) {
      Key key = Key.of(row.getKey());
      if (table.baseOf(key) == 0) {
        table.put(row, number);
      }
      if (key.kind() == Rows.ENTRY) {
        newestId = Math.max(newestId, Inode.parseFrom(row.getValue()).getId());
      } else if (key.kind() == Rows.UNSETTLED) {
        newestId = Math.max(newestId, Unsettled.parseFrom(row.getValue()).getWriteId());
      }
    }
  }

  private Key startOf(int index) {
    return index == 0 ? Rows.FIRST : Key.of(pages.get(index).getFirstKey());
  }

  private @Nullable Key endOf(int index) {
    return index + 1 == pages.size() ? null : startOf(index + 1);
  }
}
