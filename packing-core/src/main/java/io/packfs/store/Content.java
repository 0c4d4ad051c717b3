package io.packfs.store;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.packfs.config.StorageClass;
import io.packfs.error.Failures.Task;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/** The bytes of a put. Each attempt opens them anew, so nothing is buffered for a retry. */
public interface Content {
  long length();

  InputStream open() throws IOException;

  /** Only S3 has classes. */
  default StorageClass storageClass() {
    return StorageClass.STANDARD;
  }

  /** The CRC32C of all its bytes. It reads them, unless it knows better. */
  default int checksum() throws IOException {
    CRC32C crc = new CRC32C();
    try (ContentReader pass = new ContentReader(this)) {
      for (ByteBuffer bytes = pass.next(); bytes.hasRemaining(); bytes = pass.next()) {
        crc.update(bytes);
      }
    }
    return (int) crc.getValue();
  }

  /** For a server that checks no CRC32C. */
  @SuppressWarnings("deprecation") // It guards against accidents only.
  default byte[] md5() throws IOException {
    Hasher md5 = Hashing.md5().newHasher();
    try (ContentReader pass = new ContentReader(this)) {
      for (ByteBuffer bytes = pass.next(); bytes.hasRemaining(); bytes = pass.next()) {
        md5.putBytes(bytes);
      }
    }
    return md5.hash().asBytes();
  }

  static Content of(byte[] bytes) {
    return of(bytes.length, StorageClass.STANDARD, () -> new ByteArrayInputStream(bytes));
  }

  static Content of(long length, StorageClass storageClass, Task<InputStream> opener) {
    return of(length, storageClass, OptionalInt.empty(), opener);
  }

  static Content of(
      long length, StorageClass storageClass, OptionalInt checksum, Task<InputStream> opener) {
    return new Content() {
      @Override
      public int checksum() throws IOException {
        return checksum.isPresent() ? checksum.getAsInt() : Content.super.checksum();
      }

      @Override
      public long length() {
        return length;
      }

      @Override
      public StorageClass storageClass() {
        return storageClass;
      }

      @Override
      public InputStream open() throws IOException {
        return opener.run();
      }
    };
  }
}
