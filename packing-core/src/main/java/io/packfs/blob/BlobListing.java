package io.packfs.blob;

import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.util.List;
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
    String after = keyPrefix;
    while (after.startsWith(keyPrefix)) {
      List<StoredObject> page = store.list(BlobNames.PREFIX, after);
      for (StoredObject object : page) {
        Optional<BlobId> blob = BlobNames.parse(object.key());
        if (blob.isPresent() && object.key().startsWith(keyPrefix)) {
          visitor.visit(blob.get());
        }
      }
      after = page.size() < ObjectStore.LIST_PAGE ? "" : page.get(page.size() - 1).key();
    }
  }
}
