package io.packfs.master.checkpoint;

import com.google.protobuf.ByteString;
import io.packfs.blob.ChunkRules;
import io.packfs.format.Envelope;
import io.packfs.format.Malformed;
import io.packfs.format.Manifest;
import io.packfs.format.PagePointer;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import io.packfs.store.Stores;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table as it stood after one journal entry. Immutable. */
public final class Checkpoint {
  /** What a volume has before its first checkpoint. */
  public static final Checkpoint NONE = new Checkpoint("", Manifest.getDefaultInstance());

  public static final String MANIFESTS = "checkpoints/manifests/";
  static final String PAGES = "checkpoints/pages/";

  public static final Pattern MANIFEST_KEY =
      Pattern.compile(MANIFESTS + "(00\\d{18})-[0-9a-f]{16}");
  private static final Pattern PAGES_KEY = Pattern.compile(PAGES + "\\d{20}-[0-9a-f]{16}-\\d{1,9}");

  /** Far above a full page and the largest row together. */
  private static final int MAX_PAGE_BYTES = 16 << 20;

  private static final Comparator<Row> BY_KEY = Comparator.comparing(Row::key);

  private final String key;
  private final Manifest manifest;
  private final Key[] firstKeys;

  Checkpoint(String key, Manifest manifest) {
    this.key = key;
    this.manifest = manifest;
    this.firstKeys =
        manifest.getPagesList().stream().map(p -> Key.of(p.getFirstKey())).toArray(Key[]::new);
  }

  /** Reads the manifest that a journal entry names. */
  public static Checkpoint read(ObjectStore store, String key) throws IOException {
    if (key.isEmpty()) {
      return NONE;
    }
    Manifest manifest =
        Envelope.MANIFEST.read(store, key, 0, ObjectStore.TO_END, Manifest.parser());
    return new Checkpoint(
        key, Malformed.checked(manifest, read -> check(read, key), store + "/" + key));
  }

  /** The last journal entry that the manifest with this key covers. */
  public static long numberIn(String key) throws Malformed {
    Matcher name = MANIFEST_KEY.matcher(key);
    Malformed.unless(name.matches(), "its checkpoint's key is not a manifest's");
    return Long.parseLong(name.group(1));
  }

  private static void check(Manifest manifest, String key) throws Malformed {
    Malformed.unless(
        manifest.getJournalNumber() == numberIn(key), "it is a copy of another manifest");
    checkPages(manifest);
  }

  public static void checkPages(Manifest manifest) throws Malformed {
    ByteString previous = ByteString.EMPTY;
    for (PagePointer page : manifest.getPagesList()) {
      Malformed.unless(
          ByteString.unsignedLexicographicalComparator().compare(previous, page.getFirstKey()) < 0,
          "its pages are out of order");
      ChunkRules.checkOffset(page.getOffset());
      Malformed.unless(
          PAGES_KEY.matcher(page.getObject()).matches()
              && page.getLength() >= Envelope.OVERHEAD_BYTES
              && page.getLength() <= MAX_PAGE_BYTES,
          "it points at something that cannot be a page");
      previous = page.getFirstKey();
    }
  }

  /** The highest journal number that any manifest covers, whether or not an entry names it. */
  public static long newestNumber(ObjectStore store) throws IOException {
    long newest = 0;
    for (StoredObject object : Stores.listAll(store, MANIFESTS, "")) {
      Matcher name = MANIFEST_KEY.matcher(object.key());
      if (name.matches()) {
        newest = Long.parseLong(name.group(1));
      }
    }
    return newest;
  }

  public String key() {
    return key;
  }

  public long journalNumber() {
    return manifest.getJournalNumber();
  }

  public byte @Nullable [] get(Key key, Pages pages) throws IOException {
    int page = pageOf(key);
    if (page < 0) {
      return null;
    }
    List<Row> rows = pages.rows(manifest.getPages(page));
    int index = Collections.binarySearch(rows, new Row(key, null), BY_KEY);
    return index < 0 ? null : rows.get(index).value();
  }

  /** Rows from {@code from} on. It fetches no page that starts after the keys with this prefix. */
  public Cursor scan(Key prefix, Key from, Pages pages) {
    return new Cursor() {
      private int page = Math.max(0, pageOf(from));
      private Iterator<Row> rest = Collections.emptyIterator();

      @Override
      public @Nullable Row next() throws IOException {
        while (!rest.hasNext()) {
          if (page == firstKeys.length
              || (firstKeys[page].compareTo(from) > 0 && !firstKeys[page].startsWith(prefix))) {
            return null;
          }
          List<Row> rows = pages.rows(manifest.getPages(page++));
          int index = Collections.binarySearch(rows, new Row(from, null), BY_KEY);
          rest = rows.listIterator(index < 0 ? -index - 1 : index);
        }
        return rest.next();
      }
    };
  }

  List<PagePointer> pages() {
    return manifest.getPagesList();
  }

  /** The last page that starts at or before the key, or -1. */
  int pageOf(Key key) {
    int index = Arrays.binarySearch(firstKeys, key);
    return index < 0 ? -index - 2 : index;
  }
}
