package io.packfs.client;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.BlobNames;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The last way to find bytes that were buffered: their file has moved, and their worker left. */
final class FooterSearch {
  private static final int MAX_FOOTERS = 64;

  private final ObjectStore store;
  private final long bufferedAtMillis;

  FooterSearch(ObjectStore store, long bufferedAtMillis) {
    this.store = store;
    this.bufferedAtMillis = bufferedAtMillis;
  }

  Optional<BlobRange> locate(Extent buffered) throws IOException {
    for (BlobId blob : likeliestBlobs(buffered.getBuffered().getWorker())) {
      for (Chunk chunk : BlobLayout.readFooter(store, blob).getFooter().getChunksList()) {
        if (chunk.getWrite().getId() == buffered.getBuffered().getWriteId()
            && chunk.getExtent().getFileOffset() == buffered.getFileOffset()
            && chunk.getExtent().getLength() == buffered.getLength()) {
          return Optional.of(BlobLayout.rangeOf(chunk, blob));
        }
      }
    }
    return Optional.empty();
  }

  private List<BlobId> likeliestBlobs(long worker) throws IOException {
    List<BlobId> blobs = new ArrayList<>();
    String prefix = BlobNames.prefixOf(worker);
    String after = prefix;
    while (after.startsWith(prefix)) {
      List<StoredObject> page = store.list(BlobNames.PREFIX, after);
      page.stream()
          .filter(object -> object.key().startsWith(prefix))
          .forEach(object -> BlobNames.parse(object.key()).ifPresent(blobs::add));
      blobs.sort(
          Comparator.comparingLong(blob -> Math.abs(blob.getTimestampMillis() - bufferedAtMillis)));
      blobs.subList(Math.min(MAX_FOOTERS, blobs.size()), blobs.size()).clear();
      after = page.size() < ObjectStore.LIST_PAGE ? "" : page.get(page.size() - 1).key();
    }
    return blobs;
  }
}
