package io.packfs.master.gc;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.packfs.blob.BlobLayout;
import io.packfs.blob.Blocks;
import io.packfs.blob.Checksums;
import io.packfs.blob.Extent;
import io.packfs.blob.ExtentReader;
import io.packfs.format.BlobRow;
import io.packfs.state.ExtentUse;
import io.packfs.table.Cursor;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Makes files with equal bytes use one copy, in two passes that each need their own census. */
final class Deduplication {
  private static final char BY_DIGEST = 'd';
  private static final char BY_ORIGINAL = 'o';
  private static final int DIGEST_LONGS = 4;

  private final Job job;
  private final Census census;

  private final ContentChunks cutter;

  Deduplication(Job job, Census census) {
    this.job = job;
    this.census = census;
    this.cutter = new ContentChunks(job.env);
  }

  static boolean isNew(Piece piece) {
    return !piece.isParked()
        && piece.uses.stream().anyMatch(use -> use.getExtent().getDigest().isEmpty());
  }

  /**
   * Reads the bytes that no deduplication has seen, cuts long extents by their content, and gives
   * each extent its SHA-256. The digests stay in the table, so nothing is read twice.
   */
  void hashNewBytes() throws IOException {
    Copier copier = new Copier(job, census);
    try (ExtentReader reader = job.newReader()) {
      census.blobs.forEach(
          (id, row) ->
              census.forEachPiece(
                  id,
                  piece -> {
                    if (isNew(piece)) {
                      job.read(reader, piece, bytes -> fingerprint(piece, bytes, row, copier));
                    }
                  }));
      reader.finish();
    }
    copier.finish();
  }

  private void fingerprint(Piece piece, ByteString bytes, BlobRow blob, Copier copier)
      throws IOException {
    job.report.setHashedBytes(job.report.getHashedBytes() + bytes.size());
    List<ByteString> chunks = cutter.of(bytes);
    if (chunks.size() == 1) {
      job.swap(
          piece,
          List.of(piece.extent.toBuilder().clearFileOffset().setDigest(digest(bytes)).build()));
    } else if (Blocks.isPlain(piece.extent)) {
      job.swap(piece, cutInPlace(piece, chunks));
    } else {
      // A compressed block cannot be cut, so the chunks are compressed anew.
      List<Blocks.Encoded> parts = new ArrayList<>();
      for (ByteString chunk : chunks) {
        parts.add(Blocks.encodeLike(piece.extent, chunk).withDigest(digest(chunk)));
      }
      copier.add(piece, parts, blob.getStorageClass());
    }
  }

  private List<Extent> cutInPlace(Piece piece, List<ByteString> chunks) {
    List<Extent> parts = new ArrayList<>();
    long within = 0;
    for (ByteString chunk : chunks) {
      Extent part = Checksums.describe(within, chunk).toBuilder().setDigest(digest(chunk)).build();
      parts.add(BlobLayout.in(piece.blob(), BlobLayout.at(piece.start() + within, part)));
      within += chunk.size();
    }
    return parts;
  }

  private static ByteString digest(ByteString bytes) {
    return ByteString.copyFrom(Hashing.sha256().hashBytes(bytes.asReadOnlyByteBuffer()).asBytes());
  }

  /**
   * Points all extents with one digest at the oldest copy, which is read and checked first. The
   * other copies become dead bytes. Both of its sorts are in the census's scratch table.
   */
  void shareEqualBytes() throws IOException {
    census.forEachPiece(this::index);
    findCopies();
    try (ExtentReader reader = job.newReader()) {
      census.forEachPiece(
          Key.of(BY_ORIGINAL),
          ExtentUse::getOriginal,
          original -> job.read(reader, original, intact -> share(original)));
      reader.finish();
    }
    job.commit();
  }

  /** Pieces come oldest first, and stay so among those with one digest. */
  private void index(Piece piece) throws IOException {
    for (ExtentUse use : piece.uses) {
      ByteString digest = use.getExtent().getDigest();
      if (digest.size() == DIGEST_LONGS * Long.BYTES) {
        long[] numbers = new long[DIGEST_LONGS];
        digest.asReadOnlyByteBuffer().asLongBuffer().get(numbers);
        census.sort(BY_DIGEST, numbers, use);
      }
    }
  }

  private void findCopies() throws IOException {
    Cursor uses = census.scratch.scan(Key.of(BY_DIGEST));
    Extent original = Extent.getDefaultInstance();
    for (ExtentUse use = Census.next(uses); use != null; use = Census.next(uses)) {
      job.spendRow();
      Extent extent = use.getExtent();
      if (!extent.getDigest().equals(original.getDigest())) {
        original = extent;
      } else if (!extent.getStored().equals(original.getStored())
          && extent.getChecksumsList().equals(original.getChecksumsList())) {
        ExtentUse copy = use.toBuilder().setOriginal(original).build();
        census.sort(BY_ORIGINAL, Census.placeOf(original), copy);
      }
    }
  }

  private void share(Piece original) throws IOException {
    long bytes = original.uses.size() * original.extent.getLength();
    job.report.setSharedBytes(job.report.getSharedBytes() + bytes);
    job.swap(original, List.of(original.extent.toBuilder().clearFileOffset().build()));
  }
}
