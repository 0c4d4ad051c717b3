package io.packfs.master.namespace;

import io.packfs.blob.BlobId;
import io.packfs.blob.PushedBlob;
import io.packfs.format.BlobRow;
import io.packfs.format.BlobTotals;
import io.packfs.format.BlobUses;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A blob's life in the table: adopted, dead, and forgotten once it is deleted. */
public final class BlobRows {
  /** Sees one blob. */
  public interface Visitor {
    void visit(BlobId id, BlobRow row) throws IOException;
  }

  private static final Key TOTALS = Key.of(Rows.BLOB_TOTALS);

  private final Transaction txn;

  public BlobRows(Transaction txn) {
    this.txn = txn;
  }

  /** Notes that every chunk of the blob has been adopted. A dead blob stays dead. */
  public void note(PushedBlob blob) throws IOException {
    BlobRow row = find(blob.getId());
    if (row == null) {
      row =
          BlobRow.newBuilder()
              .setSize(blob.getSize())
              .setStorageClassValue(blob.getFooter().getStorageClassValue())
              .setCopy(blob.getFooter().getCopiedAtId() != 0)
              .setAdoptedId(txn.newId())
              .build();
    }
    put(blob.getId(), row);
  }

  public void put(BlobId id, BlobRow row) throws IOException {
    if (find(id) == null) {
      count(row, 1);
    }
    txn.put(Rows.blob(id), row);
  }

  public void forget(BlobId id) throws IOException {
    BlobRow row = find(id);
    if (row != null) {
      count(row, -1);
    }
    txn.delete(Rows.blob(id));
    putUses(id, usesOf(id));
  }

  public BlobUses usesOf(BlobId id) throws IOException {
    return Objects.requireNonNullElse(
        txn.get(Rows.usesOf(id), BlobUses.parser()), BlobUses.getDefaultInstance());
  }

  /** The row outlives the last use, so that a census can look where that was. */
  public void putUses(BlobId id, BlobUses uses) throws IOException {
    if (uses.getCount() == 0 && find(id) == null) {
      txn.delete(Rows.usesOf(id));
    } else {
      txn.put(Rows.usesOf(id), uses);
    }
  }

  public @Nullable BlobRow find(BlobId id) throws IOException {
    return txn.get(Rows.blob(id), BlobRow.parser());
  }

  public void forEach(Visitor visitor) throws IOException {
    Key blobs = Key.of(Rows.BLOB);
    List<Row> page = txn.scan(blobs, blobs, Rows.PAGE);
    while (!page.isEmpty()) {
      for (Row row : page) {
        visitor.visit(Rows.blobOf(row.key()), BlobRow.parseFrom(row.value()));
      }
      page = txn.scan(blobs, page.get(page.size() - 1).key().next(), Rows.PAGE);
    }
  }

  /** Sums the rows, if no master has yet. No blob's row may change meanwhile. */
  public static BlobTotals totals(Transaction.Runner table) throws IOException {
    BlobTotals kept = table.run(txn -> new BlobRows(txn).totals());
    if (kept.getCounted()) {
      return kept;
    }
    BlobTotals.Builder sum = BlobTotals.newBuilder().setCounted(true);
    table.forEachRow(Rows.BLOB, row -> add(sum, BlobRow.parseFrom(row.value()), 1));
    return sum.build();
  }

  /** From here on, each change to a blob's row changes these too. */
  public void keepTotals(BlobTotals sum) throws IOException {
    if (!totals().getCounted()) {
      txn.put(TOTALS, sum);
    }
  }

  BlobTotals totals() throws IOException {
    return Objects.requireNonNullElse(
        txn.get(TOTALS, BlobTotals.parser()), BlobTotals.getDefaultInstance());
  }

  private void count(BlobRow row, int sign) throws IOException {
    if (totals().getCounted()) {
      txn.put(TOTALS, add(totals().toBuilder(), row, sign).build());
    }
  }

  private static BlobTotals.Builder add(BlobTotals.Builder sum, BlobRow row, int sign) {
    return sum.setBlobs(sum.getBlobs() + sign).setBytes(sum.getBytes() + sign * row.getSize());
  }
}
