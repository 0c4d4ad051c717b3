package io.packfs.blob;

import io.packfs.store.Listings;
import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.util.Optional;

/** Walks the blobs in the store, a page at a time. */
public final class BlobListing {
  /** Sees one blob. */
  public interface Visitor {
    void visit(BlobId blob) throws IOException;
  }

  private BlobListing() {}

  /** Visits those whose keys start so: {@link BlobNames#PREFIX} for all, or one worker's prefix. */
  public static void forEach(ObjectStore store, String keyPrefix, Visitor visitor)
      throws IOException {
    Listings.forEachWhile(
        store,
        BlobNames.PREFIX,
        keyPrefix,
        key -> key.startsWith(keyPrefix),
        object -> {
          Optional<BlobId> blob = BlobNames.parse(object.key());
          if (blob.isPresent()) {
            visitor.visit(blob.get());
          }
        });
  }
}
