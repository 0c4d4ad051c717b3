package io.packfs.benchmarks.micro;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.packfs.blob.Attributes;
import io.packfs.blob.BlobId;
import io.packfs.blob.BlobRange;
import io.packfs.blob.Checksums;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.Write;
import io.packfs.master.namespace.Rows;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.util.SplittableRandom;

/** Files of 8 KiB, a thousand to a directory, in each form that they take. */
final class Samples {
  static final int FILE_BYTES = 8 << 10;
  static final long WORKER = 0x5eed_5eed_5eed_5eedL;
  static final ByteString BYTES = UnsafeByteOperations.unsafeWrap(randomBytes());

  private static final int FILES_A_DIRECTORY = 1000;
  private static final long FIRST_ID = 1L << 36;
  private static final long MILLIS = 1_800_000_000_000L;
  private static final Extent EXTENT = Checksums.describe(0, BYTES);
  private static final Attributes ATTRIBUTES =
      Attributes.newBuilder()
          .setOwner("analyst")
          .setGroup("staff")
          .setMode(0644)
          .setModifiedMillis(MILLIS)
          .setAccessedMillis(MILLIS)
          .build();

  private Samples() {}

  static byte[] randomBytes() {
    byte[] bytes = new byte[FILE_BYTES];
    new SplittableRandom(1).nextBytes(bytes);
    return bytes;
  }

  static String path(int file) {
    return "/warehouse/events/day=" + file / FILES_A_DIRECTORY + "/" + name(file);
  }

  static Chunk chunk(int file) {
    Write.Builder write =
        Write.newBuilder()
            .setId(FIRST_ID + file)
            .setFileId(FIRST_ID + file)
            .setPath(path(file))
            .setAttributes(ATTRIBUTES);
    return Chunk.newBuilder().setWrite(write).setExtent(EXTENT).setEndsFile(true).build();
  }

  static Inode inode(int file) {
    BlobId.Builder blob =
        BlobId.newBuilder().setWorker(WORKER).setTimestampMillis(MILLIS).setFooterOffset(1L << 32);
    BlobRange.Builder range =
        BlobRange.newBuilder()
            .setBlob(blob)
            .setOffset((long) file * FILE_BYTES)
            .setLength(FILE_BYTES);
    return Inode.newBuilder()
        .setId(FIRST_ID + file)
        .setAttributes(ATTRIBUTES)
        .setLength(FILE_BYTES)
        .addExtents(EXTENT.toBuilder().setStored(range))
        .build();
  }

  /** Keys sort as the files' numbers do. */
  static Row row(int file) {
    Key key = Key.named(Rows.ENTRY, FIRST_ID - 1_000_000 + file / FILES_A_DIRECTORY, name(file));
    return new Row(key, inode(file).toByteArray());
  }

  private static String name(int file) {
    return "part-" + (10_000_000 + file) + ".parquet";
  }
}
