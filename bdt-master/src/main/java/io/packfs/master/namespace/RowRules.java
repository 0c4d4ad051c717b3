package io.packfs.master.namespace;

import static java.util.Map.entry;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.packfs.blob.Blocks;
import io.packfs.blob.Chunk;
import io.packfs.blob.ChunkRules;
import io.packfs.blob.Extent;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobTotals;
import io.packfs.format.BlobUses;
import io.packfs.format.CollectionRow;
import io.packfs.format.Gap;
import io.packfs.format.Malformed;
import io.packfs.format.MonthRow;
import io.packfs.format.Place;
import io.packfs.format.Quantity;
import io.packfs.format.ReadsByAge;
import io.packfs.format.Unsettled;
import io.packfs.format.UseIndexRow;
import io.packfs.protocol.Answer;
import io.packfs.protocol.ExtendedAttributes;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Losses;
import io.packfs.protocol.Replaced;
import io.packfs.table.Key;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each row must satisfy by itself. Rows are checked as they enter the process. */
public final class RowRules {
  private static final int NAME_OFFSET = 1 + Long.BYTES;

  /** For each kind of row, how many numbers its key has, and what its value is. */
  private static final Map<Character, Map.Entry<Integer, Parser<? extends MessageLite>>> SHAPES =
      Map.ofEntries(
          entry(Rows.ANSWER, entry(2, Answer.parser())),
          entry(Rows.BLOB, entry(3, BlobRow.parser())),
          entry(Rows.BLOB_TOTALS, entry(0, BlobTotals.parser())),
          entry(Rows.COLLECTION, entry(0, CollectionRow.parser())),
          entry(Rows.CUT_OFF, entry(1, Quantity.parser())),
          entry(Rows.DIRECTORY, entry(1, Place.parser())),
          entry(Rows.ENTRY, entry(1, Inode.parser())),
          entry(Rows.EXTENDED_ATTRIBUTES, entry(1, ExtendedAttributes.parser())),
          entry(Rows.EXTENT, entry(2, Extent.parser())),
          entry(Rows.FOUND, entry(1, Quantity.parser())),
          entry(Rows.GAP, entry(1, Gap.parser())),
          entry(Rows.GRANT, entry(1, Quantity.parser())),
          entry(Rows.LOSSES, entry(0, Losses.parser())),
          entry(Rows.MISSING, entry(2, Quantity.parser())),
          entry(Rows.MONTH, entry(0, MonthRow.parser())),
          entry(Rows.READS, entry(2, ReadsByAge.parser())),
          entry(Rows.PARKED, entry(2, Chunk.parser())),
          entry(Rows.RECLAIM, entry(1, Quantity.parser())),
          entry(Rows.REPLACED, entry(1, Replaced.parser())),
          entry(Rows.SET_ASIDE, entry(2, Quantity.parser())),
          entry(Rows.USE_INDEX, entry(0, UseIndexRow.parser())),
          entry(Rows.USES, entry(3, BlobUses.parser())),
          entry(Rows.UNSETTLED, entry(1, Unsettled.parser())));

  private RowRules() {}

  /** The value is null for a delete. A letter that this version does not know passes. */
  public static void check(ByteString keyBytes, @Nullable ByteString value) throws Malformed {
    Key key = Key.of(keyBytes);
    Malformed.unless(key.compareTo(Rows.FIRST) >= 0, "a row's key does not start with a letter");
    Map.Entry<Integer, Parser<? extends MessageLite>> shape = SHAPES.get(key.kind());
    if (key.kind() == Rows.ENTRY) {
      checkEntryKey(key, keyBytes);
    } else if (shape != null) {
      Malformed.unless(
          key.size() == 1 + shape.getKey() * Long.BYTES, "a row's key has the wrong size");
    }
    if (shape != null && value != null) {
      checkValue(key, Malformed.parse(shape.getValue(), value));
    }
  }

  private static void checkEntryKey(Key key, ByteString bytes) throws Malformed {
    Malformed.unless(
        key.size() >= NAME_OFFSET
            && bytes.substring(NAME_OFFSET).isValidUtf8()
            && (key.number(0) == 0 ? key.size() == NAME_OFFSET : ChunkRules.isName(key.name())),
        "a row has a name that no file can have");
  }

  private static void checkValue(Key key, MessageLite value) throws Malformed {
    if (value instanceof Inode) {
      checkInode(key, (Inode) value);
    } else if (value instanceof Replaced) {
      for (Inode file : ((Replaced) value).getFilesList()) {
        Malformed.unless(key.number(0) != 0 && !file.getDirectory(), "a replaced file is no file");
        checkInode(key, file);
      }
    } else if (value instanceof Extent) {
      Extent extent = (Extent) value;
      ChunkRules.checkExtent(extent);
      Malformed.unless(
          extent.getLength() > 0 && Blocks.end(extent) == key.number(1),
          "an extent does not end where its key says");
    } else if (value instanceof Chunk) {
      Extent parked = ((Chunk) value).getExtent();
      ChunkRules.checkExtent(parked);
      Malformed.unless(
          parked.getFileOffset() == key.number(1), "a chunk does not start where its key says");
    } else if (value instanceof BlobUses) {
      Malformed.unless(
          ((BlobUses) value).getBoundsCount() % 2 == 0
              && ((BlobUses) value)
                  .getBoundsList().stream().allMatch(at -> at.size() >= NAME_OFFSET),
          "a blob's uses lie in no span of keys");
    } else if (value instanceof Place) {
      checkPlace((Place) value);
    } else if (value instanceof Unsettled) {
      Unsettled file = (Unsettled) value;
      checkPlace(file.getPlace());
      Malformed.unless(
          file.getNameWhenWhole().isEmpty() || ChunkRules.isName(file.getNameWhenWhole()),
          "a found file has a name that no file can have");
    }
  }

  private static void checkInode(Key key, Inode inode) throws Malformed {
    boolean isRoot = key.number(0) == 0;
    Malformed.unless(
        isRoot
            ? inode.getId() == Tree.ROOT_ID && inode.getDirectory()
            : inode.getId() > Tree.ROOT_ID,
        "an inode's id does not fit its place");
    ChunkRules.checkOffset(inode.getLength());
    long end = 0;
    for (Extent extent : inode.getExtentsList()) {
      ChunkRules.checkExtent(extent);
      Malformed.unless(
          extent.getFileOffset() == end && extent.getLength() > 0,
          "an inode's extents do not follow each other");
      end = Blocks.end(extent);
    }
    Malformed.unless(end <= inode.getLength(), "an inode's extents run past its length");
  }

  private static void checkPlace(Place place) throws Malformed {
    Malformed.unless(
        place.getParentId() != 0 && ChunkRules.isName(place.getName()),
        "a row points at a place that cannot exist");
  }

  /** For a row that another row says must exist. */
  static <T> T required(@Nullable T row, String what) throws PackException {
    if (row == null) {
      throw contradiction(what + " is missing");
    }
    return row;
  }

  /** The error for rows that are each well formed, and together cannot be. */
  static PackException contradiction(String why) {
    return Kind.DAMAGED.failure(
        "The volume's table is damaged: %s. Rebuild the volume with packfs salvage.", why);
  }
}
