package io.packfs.master.namespace;

import io.packfs.format.Quantity;
import io.packfs.protocol.ExtentList;
import io.packfs.protocol.ListExtents;
import io.packfs.protocol.Reply;
import io.packfs.protocol.Request;
import io.packfs.protocol.Requests;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;

/** Answers the requests that only read, for a master and for a read-only replica alike. */
public final class Reads {
  private static final int BLOB_PAGE = 10_000;

  private Reads() {}

  public static Reply.Builder answer(Transaction txn, Request request) throws IOException {
    Reply.Builder reply = Reply.newBuilder();
    switch (request.getCallCase()) {
      case STATUS:
        return reply.setInode(new Namespace(txn).status(request.getStatus()));
      case LIST:
        return reply.setListing(
            new Namespace(txn).list(request.getList().getPath(), request.getList().getAfter()));
      case EXTENTS:
        ListExtents wanted = request.getExtents();
        return reply.setExtents(
            ExtentList.newBuilder()
                .addAllExtents(Extents.page(txn, wanted.getFileId(), wanted.getOffset())));
      case STORED_BYTES:
        return reply.setNumber(storedBytes(txn));
      case EXTENDED_ATTRIBUTES:
        return reply.setExtendedAttributes(
            new ExtendedAttributeRows(txn).get(request.getExtendedAttributes()));
      default:
        throw Requests.unknown(request);
    }
  }

  private static long storedBytes(Transaction txn) throws IOException {
    long total = 0;
    Key blobs = Key.of(Rows.BLOB);
    List<Row> page = txn.scan(blobs, blobs, BLOB_PAGE);
    while (!page.isEmpty()) {
      for (Row blob : page) {
        total += Quantity.parseFrom(blob.value()).getValue();
      }
      page = txn.scan(blobs, page.get(page.size() - 1).key().next(), BLOB_PAGE);
    }
    return total;
  }
}
