package io.packfs.master.journal;

import io.packfs.format.PagePointer;
import io.packfs.master.checkpoint.PageCache;
import io.packfs.master.checkpoint.Pages;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One call's pages. It never waits for the store: a miss ends the attempt, to free the lock. */
final class CachedPages implements Pages {
  /** The call needs a page that is not in memory. */
  static final class Miss extends IOException {
    private static final long serialVersionUID = 1L;

    private final PagePointer page;

    private Miss(PagePointer page) {
      this.page = page;
    }
  }

  private final PageCache cache;

  /** Pages fetched for this call, which the cache might evict before its next attempt. */
  private final Map<PagePointer, List<Row>> pinned = new HashMap<>(0);

  CachedPages(PageCache cache) {
    this.cache = cache;
  }

  @Override
  public List<Row> rows(PagePointer page) throws Miss {
    List<Row> rows = pinned.isEmpty() ? null : pinned.get(page);
    if (rows == null) {
      rows = cache.ifPresent(page);
    }
    if (rows == null) {
      throw new Miss(page);
    }
    return rows;
  }

  void fetch(Miss miss) throws IOException {
    pinned.put(miss.page, cache.rows(miss.page));
  }
}
