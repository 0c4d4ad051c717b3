package io.packfs.master.checkpoint;

import io.packfs.env.Environment;
import io.packfs.format.Envelope;
import io.packfs.format.Manifest;
import io.packfs.format.Page;
import io.packfs.format.PagePointer;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.table.Cursor;
import io.packfs.table.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes one checkpoint from the one before. It writes only changed pages, many to an object. */
public final class CheckpointWriter {
  private static final int PAGE_BYTES = 64 * 1024;
  private static final int OBJECT_BYTES = 32 << 20;

  private final ObjectStore store;
  private final PageCache cache;
  private final String name;
  private final int fullPageBytes;
  private final Manifest.Builder manifest = Manifest.newBuilder();
  private final ByteArrayOutputStream object = new ByteArrayOutputStream();
  private int objectCount;
  private List<Row> page = new ArrayList<>();
  private int pageBytes;
  private @Nullable Row nextChange;

  public CheckpointWriter(ObjectStore store, PageCache cache, long journalNumber, Environment env) {
    this.fullPageBytes = env.threshold(PAGE_BYTES);
    this.store = store;
    this.cache = cache;
    // The random part keeps a deposed master's objects apart from its successor's.
    this.name = String.format(Locale.ROOT, "%020d-%016x", journalNumber, env.randomLong());
    manifest.setJournalNumber(journalNumber);
  }

  public Checkpoint write(Checkpoint previous, Cursor changes) throws IOException {
    nextChange = changes.next();
    List<PagePointer> pages = previous.pages();
    for (int index = 0; index < Math.max(1, pages.size()); index++) {
      if (changesPage(previous, index)) {
        List<Row> old = pages.isEmpty() ? List.of() : cache.rows(pages.get(index));
        merge(previous, index, old.iterator(), changes);
      } else if (!pages.isEmpty()) {
        endPage();
        manifest.addPages(pages.get(index));
      }
    }
    endPage();
    endObject();
    Manifest done = manifest.build();
    store.put(Checkpoint.MANIFESTS + name, Content.of(Envelope.MANIFEST.wrap(done)));
    return new Checkpoint(Checkpoint.MANIFESTS + name, done);
  }

  private boolean changesPage(Checkpoint previous, int index) {
    return nextChange != null && previous.pageOf(nextChange.key()) <= index;
  }

  private void merge(Checkpoint previous, int index, Iterator<Row> old, Cursor changes)
      throws IOException {
    Cursor pageChanges =
        () -> {
          if (!changesPage(previous, index)) {
            return null;
          }
          Row change = nextChange;
          nextChange = changes.next();
          return change;
        };
    Cursor merged = new MergedCursor(pageChanges, () -> old.hasNext() ? old.next() : null);
    for (Row row = merged.next(); row != null; row = merged.next()) {
      if (!row.isDeleted()) {
        page.add(row);
        pageBytes += row.key().size() + row.value().length;
      }
      if (pageBytes >= fullPageBytes) {
        endPage();
      }
    }
  }

  private void endPage() throws IOException {
    if (page.isEmpty()) {
      return;
    }
    Page.Builder rows = Page.newBuilder();
    page.forEach(row -> rows.addRows(StoredRows.encode(row)));
    byte[] bytes = Envelope.PAGE.wrap(rows.build());
    PagePointer pointer =
        PagePointer.newBuilder()
            .setFirstKey(page.get(0).key().toByteString())
            .setObject(objectKey())
            .setOffset(object.size())
            .setLength(bytes.length)
            .build();
    object.writeBytes(bytes);
    manifest.addPages(pointer);
    cache.put(pointer, page);
    page = new ArrayList<>();
    pageBytes = 0;
    if (object.size() >= OBJECT_BYTES) {
      endObject();
    }
  }

  private void endObject() throws IOException {
    if (object.size() > 0) {
      store.put(objectKey(), Content.of(object.toByteArray()));
      object.reset();
      objectCount++;
    }
  }

  private String objectKey() {
    return Checkpoint.PAGES + name + "-" + objectCount;
  }
}
