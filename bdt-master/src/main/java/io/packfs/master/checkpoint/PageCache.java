package io.packfs.master.checkpoint;

import io.packfs.format.Envelope;
import io.packfs.format.Malformed;
import io.packfs.format.Page;
import io.packfs.format.PagePointer;
import io.packfs.store.ObjectStore;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Fetches pages as they are touched, and keeps the recent ones. Thread-safe. */
public final class PageCache implements Pages {
  /** Counted as stored. In memory a page takes about twice that. */
  private static final long CAPACITY_BYTES = 32 << 20;

  private final ObjectStore store;
  private final Map<PagePointer, List<Row>> pages = new LinkedHashMap<>(64, 0.75f, true);
  private long bytes;

  public PageCache(ObjectStore store) {
    this.store = store;
  }

  public synchronized @Nullable List<Row> ifPresent(PagePointer page) {
    return pages.get(page);
  }

  @Override
  public List<Row> rows(PagePointer page) throws IOException {
    List<Row> rows = ifPresent(page);
    if (rows == null) {
      rows = fetch(page);
      put(page, rows);
    }
    return rows;
  }

  synchronized void put(PagePointer page, List<Row> rows) {
    if (pages.put(page, rows) == null) {
      bytes += page.getLength();
    }
    Iterator<PagePointer> oldestFirst = pages.keySet().iterator();
    while (bytes > CAPACITY_BYTES) {
      bytes -= oldestFirst.next().getLength();
      oldestFirst.remove();
    }
  }

  private List<Row> fetch(PagePointer page) throws IOException {
    Page stored =
        Envelope.PAGE.read(
            store, page.getObject(), page.getOffset(), page.getLength(), Page.parser());
    Malformed.checked(stored, read -> check(read, page), store + "/" + page.getObject());
    return stored.getRowsList().stream().map(StoredRows::decode).collect(Collectors.toList());
  }

  private static void check(Page page, PagePointer pointer) throws Malformed {
    Malformed.unless(
        page.getRowsCount() > 0 && page.getRows(0).getKey().equals(pointer.getFirstKey()),
        "a page does not start where its manifest says");
    StoredRows.checkPage(page);
  }
}
