package io.packfs.master.namespace;

import static java.lang.Double.doubleToLongBits;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.config.Hint;
import io.packfs.format.Place;
import io.packfs.format.Quantity;
import io.packfs.table.Key;

/** The table's kinds of row. Each kind's keys start with its own lower-case letter. */
public final class Rows {
  /** How many rows a long walk reads at once. */
  static final int PAGE = 1000;

  /** No row's key sorts before this one. */
  public static final Key FIRST = Key.of('a');

  /** A blob whose chunks have all been adopted, to its {@code BlobRow}. */
  public static final char BLOB = 'b';

  /** A write whose file went on without it, to the length that the file had then. */
  static final char CUT_OFF = 'c';

  /** A directory's id, to its {@link Place}. Gone once the directory is deleted. */
  public static final char DIRECTORY = 'd';

  /** A parent's id and a name, to the inode. */
  public static final char ENTRY = 'e';

  /** A write that the journal never knew, to the id of its file under /lost+found. */
  public static final char FOUND = 'f';

  /** An epoch's first id, to the {@code Gap} since the last id that history knew before it. */
  public static final char GAP = 'g';

  /** As {@link #GAP}, for the ids of puts that are granted and not yet linked. */
  public static final char GRANT = 'h';

  /** A blob, to its {@code BlobUses}. */
  public static final char USES = 'i';

  /** The one {@code UseIndexRow}. */
  public static final char USE_INDEX = 'j';

  /** The one {@code CollectionRow}. */
  static final char COLLECTION = 'k';

  /** The one row of {@code Losses}. */
  static final char LOSSES = 'l';

  /** A write's id and an offset, to the mark of the loss that took the chunk there. */
  public static final char MISSING = 'm';

  /** The one {@code MonthRow}. */
  static final char MONTH = 'n';

  /** A file's id, to the files that it has {@code Replaced}. */
  static final char REPLACED = 'o';

  /** A file's id and an offset, to a chunk that was found before the one that precedes it. */
  static final char PARKED = 'p';

  /** A client and one of its lanes, to the {@code Answer} of its latest change there. */
  static final char ANSWER = 'q';

  /** The id of a deleted inode that still has rows, or of a snapshot that is being made. */
  static final char RECLAIM = 'r';

  /** The one row of {@code BlobTotals}. */
  static final char BLOB_TOTALS = 's';

  /** An inode's id, to its {@code ExtendedAttributes}. */
  public static final char EXTENDED_ATTRIBUTES = 't';

  /** A file's id, to its {@code Unsettled}. */
  public static final char UNSETTLED = 'u';

  /** The bits of a hint's two numbers, to its {@code ReadsByAge}. */
  public static final char READS = 'w';

  /** A file's id and an extent's end, to an extent that the inode does not carry. */
  public static final char EXTENT = 'x';

  /** When a deleted file's extents were set aside for its readers, and its id. */
  static final char SET_ASIDE = 'y';

  private Rows() {}

  public static Key blob(BlobId id) {
    return Key.of(BLOB, id.getWorker(), id.getTimestampMillis(), id.getFooterOffset());
  }

  public static Key usesOf(BlobId id) {
    return Key.of(USES, id.getWorker(), id.getTimestampMillis(), id.getFooterOffset());
  }

  public static Key readsOf(Hint hint) {
    return Key.of(
        READS, doubleToLongBits(hint.getLifeDays()), doubleToLongBits(hint.getReadsPerDay()));
  }

  public static BlobId blobOf(Key key) {
    return BlobNames.id(key.number(0), key.number(1), key.number(2));
  }

  static Key entry(Place place) {
    return Key.named(ENTRY, place.getParentId(), place.getName());
  }

  static Place place(long parentId, String name) {
    return Place.newBuilder().setParentId(parentId).setName(name).build();
  }

  static Quantity quantity(long value) {
    return Quantity.newBuilder().setValue(value).build();
  }
}
