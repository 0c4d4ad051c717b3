package io.packfs.master.checkpoint;

import io.packfs.env.Environment;
import io.packfs.format.Envelope;
import io.packfs.format.JournalEntry;
import io.packfs.format.Manifest;
import io.packfs.format.PagePointer;
import io.packfs.store.Content;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes one checkpoint from the one before. It writes only changed pages, and those above them. */
public final class CheckpointWriter {
  /** Changes tend to lie together, and a longer GET costs no more. */
  private static final int AHEAD_PAGES = 32;

  private final PageCache cache;
  private final PageObjects objects;
  private final TreeBuilder tree;
  private final Cursor changes;
  private @Nullable Row nextChange;

  private CheckpointWriter(PageCache cache, PageObjects objects, Cursor changes, Environment env)
      throws IOException {
    this.cache = cache;
    this.objects = objects;
    this.tree = new TreeBuilder(objects, cache, env);
    this.changes = changes;
    this.nextChange = changes.next();
  }

  /** The changes, in key order, lead from {@code previous} to the entry {@code last}. */
  public static Checkpoint write(
      PageCache cache, Checkpoint previous, Cursor changes, JournalEntry last, Environment env)
      throws IOException {
    // The random part keeps a deposed master's objects apart from its successor's.
    String name = String.format(Locale.ROOT, "%020d-%016x", last.getNumber(), env.randomLong());
    PageObjects objects = new PageObjects(cache.store, name, previous.objects(), env);
    CheckpointWriter writer = new CheckpointWriter(cache, objects, changes, env);
    writer.merge(previous.root(), null);
    Manifest manifest =
        Manifest.newBuilder()
            .setJournalNumber(last.getNumber())
            .setLastId(last.getLastId())
            .setPrevious(previous.key())
            .setMadeMillis(env.wallMillis())
            .addAllPages(writer.tree.finish())
            .addAllObjects(objects.finish())
            .build();
    cache.store.put(Checkpoint.MANIFESTS + name, Content.of(Envelope.MANIFEST.wrap(manifest)));
    return new Checkpoint(Checkpoint.MANIFESTS + name, manifest);
  }

  /** Passes on the page's contents, with the changes before {@code end}, or all that are left. */
  private void merge(TablePage page, @Nullable Key end) throws IOException {
    if (page.isLeaf()) {
      mergeRows(page.rows.iterator(), end);
    }
    for (int index = 0; index < page.pointers.size(); index++) {
      PagePointer child = page.pointer(index);
      Key childEnd = index + 1 == page.pointers.size() ? end : page.firstKeyOf(index + 1);
      if (changesBefore(childEnd) || objects.mayBeInSparseObject(child) || !tree.canReuse(child)) {
        objects.replaced(child);
        merge(cache.child(page, index, AHEAD_PAGES), childEnd);
      } else {
        tree.reuse(child);
      }
    }
  }

  private void mergeRows(Iterator<Row> old, @Nullable Key end) throws IOException {
    Cursor pageChanges =
        () -> {
          if (!changesBefore(end)) {
            return null;
          }
          Row change = nextChange;
          nextChange = changes.next();
          return change;
        };
    Cursor merged = new MergedCursor(pageChanges, () -> old.hasNext() ? old.next() : null);
    for (Row row = merged.next(); row != null; row = merged.next()) {
      if (!row.isDeleted()) {
        tree.add(row);
      }
    }
  }

  private boolean changesBefore(@Nullable Key end) {
    return nextChange != null && (end == null || nextChange.key().compareTo(end) < 0);
  }
}
