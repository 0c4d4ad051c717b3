package io.packfs.blob;

import com.google.protobuf.CodedOutputStream;
import io.packfs.format.Envelope;
import io.packfs.format.Malformed;
import io.packfs.protocol.PushedBlob;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;

/** Writes and reads the shape of a blob: the chunks' bytes end to end, then the footer. */
public final class BlobLayout {
  /** At most what giving a chunk its place adds to it in the footer. */
  private static final int PLACE_BYTES = 32;

  /** Opens the bytes of a blob's chunks, in their order. */
  public interface Body {
    InputStream open() throws IOException;
  }

  private BlobLayout() {}

  /** At most what the chunk adds to a blob, the footer included. */
  public static long bytesFor(Chunk chunk) {
    return chunk.getExtent().getLength()
        + CodedOutputStream.computeMessageSize(Footer.CHUNKS_FIELD_NUMBER, chunk)
        + PLACE_BYTES;
  }

  /** Streams one blob to the store. Repeating the call writes the same object. */
  public static PushedBlob push(
      ObjectStore store, long worker, long timestampMillis, List<Chunk> chunks, Body body)
      throws IOException {
    Footer.Builder placed = Footer.newBuilder();
    long offset = 0;
    for (Chunk chunk : chunks) {
      long length = chunk.getExtent().getLength();
      BlobRange range = BlobRange.newBuilder().setOffset(offset).setLength(length).build();
      placed.addChunks(chunk.toBuilder().setExtent(chunk.getExtent().toBuilder().setStored(range)));
      offset += length;
    }
    BlobId id =
        BlobId.newBuilder()
            .setWorker(worker)
            .setTimestampMillis(timestampMillis)
            .setFooterOffset(offset)
            .build();
    Footer footer = placed.build();
    byte[] footerBytes = Envelope.FOOTER.wrap(footer);
    long size = offset + footerBytes.length;
    store.put(
        BlobNames.key(id),
        new Content() {
          @Override
          public long length() {
            return size;
          }

          @Override
          public InputStream open() throws IOException {
            return new SequenceInputStream(body.open(), new ByteArrayInputStream(footerBytes));
          }
        });
    return PushedBlob.newBuilder().setId(id).setSize(size).setFooter(footer).build();
  }

  /** Reads a blob's footer, with one GET. */
  public static PushedBlob readFooter(ObjectStore store, BlobId id) throws IOException {
    String key = BlobNames.key(id);
    byte[] bytes = store.get(key, id.getFooterOffset(), ObjectStore.TO_END);
    PushedBlob blob =
        PushedBlob.newBuilder()
            .setId(id)
            .setSize(id.getFooterOffset() + bytes.length)
            .setFooter(Envelope.FOOTER.unwrap(bytes, Footer.parser(), store + "/" + key))
            .build();
    return Malformed.checked(blob, ChunkRules::checkBlob, store + "/" + key);
  }

  /** A chunk of this blob's footer, with an extent that names the blob. */
  public static Chunk placed(Chunk chunk, BlobId blob) {
    return chunk.toBuilder()
        .setExtent(chunk.getExtent().toBuilder().setStored(rangeOf(chunk, blob)))
        .build();
  }

  /** Where a chunk of this blob's footer lies in the bucket. */
  public static BlobRange rangeOf(Chunk chunk, BlobId blob) {
    return chunk.getExtent().getStored().toBuilder().setBlob(blob).build();
  }
}
