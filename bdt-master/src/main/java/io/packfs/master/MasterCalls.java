package io.packfs.master;

import io.packfs.blob.BlobLayout;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.Write;
import io.packfs.format.Quantity;
import io.packfs.master.journal.Ledger;
import io.packfs.master.namespace.Adoption;
import io.packfs.master.namespace.Extents;
import io.packfs.master.namespace.Namespace;
import io.packfs.master.namespace.Rows;
import io.packfs.master.namespace.Writes;
import io.packfs.protocol.Create;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Listing;
import io.packfs.protocol.MakeDirectory;
import io.packfs.protocol.MasterService;
import io.packfs.protocol.PushedBlob;
import io.packfs.protocol.Rename;
import io.packfs.protocol.SetAttributes;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;

/** Runs each call as a transaction of the ledger. */
final class MasterCalls implements MasterService {
  private final Ledger ledger;

  MasterCalls(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public Inode status(String path) throws IOException {
    return ledger.call(txn -> new Namespace(txn).status(path));
  }

  @Override
  public Listing list(String path, String after) throws IOException {
    return ledger.call(txn -> new Namespace(txn).list(path, after));
  }

  @Override
  public List<Extent> extents(long fileId, long offset) throws IOException {
    return ledger.call(txn -> Extents.page(txn, fileId, offset));
  }

  @Override
  public long storedBytes() throws IOException {
    long total = 0;
    List<Row> blobs = blobsAfter(Rows.FIRST);
    while (!blobs.isEmpty()) {
      for (Row blob : blobs) {
        total += Quantity.parseFrom(blob.value()).getValue();
      }
      blobs = blobsAfter(blobs.get(blobs.size() - 1).key());
    }
    return total;
  }

  private List<Row> blobsAfter(Key after) throws IOException {
    return ledger.call(txn -> new Adoption(txn).blobs(after));
  }

  @Override
  public Write create(Create request) throws IOException {
    return ledger.change(txn -> new Writes(txn).create(request));
  }

  @Override
  public Write append(String path) throws IOException {
    return ledger.change(txn -> new Writes(txn).append(path));
  }

  @Override
  public void extend(Chunk chunk) throws IOException {
    ledger.apply(txn -> new Writes(txn).extend(chunk));
  }

  @Override
  public void adopt(PushedBlob blob) throws IOException {
    ledger.adopt(blob);
  }

  @Override
  public void extendWithSlice(PushedBlob slice) throws IOException {
    ledger.apply(
        txn -> {
          new Writes(txn).extend(BlobLayout.placed(slice.getFooter().getChunks(0), slice.getId()));
          new Adoption(txn).noteBlob(slice.getId(), slice.getSize());
        });
  }

  @Override
  public void markSynced(Write write) throws IOException {
    ledger.apply(txn -> new Writes(txn).markSynced(write));
  }

  @Override
  public void abandon(Write write) throws IOException {
    ledger.run(txn -> new Writes(txn).abandon(write));
  }

  @Override
  public void makeDirectory(MakeDirectory request) throws IOException {
    ledger.apply(txn -> new Namespace(txn).makeDirectory(request));
  }

  @Override
  public void rename(Rename request) throws IOException {
    ledger.apply(txn -> new Namespace(txn).rename(request));
  }

  @Override
  public boolean delete(String path, boolean recursive) throws IOException {
    return ledger.change(txn -> new Namespace(txn).delete(path, recursive));
  }

  @Override
  public void setAttributes(SetAttributes request) throws IOException {
    ledger.apply(txn -> new Namespace(txn).setAttributes(request));
  }

  @Override
  public void barrier() throws IOException {
    ledger.barrier();
  }
}
