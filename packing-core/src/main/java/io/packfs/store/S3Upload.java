package io.packfs.store;

import com.amazonaws.services.s3.model.ObjectMetadata;
import io.packfs.config.Encryption;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of one PUT. It serves the SDK's reads of 4 KiB from large reads of the content. */
final class S3Upload extends InputStream {
  static final String CRC = "x-amz-checksum-crc32c";
  private static final String ENCRYPTION = "x-amz-server-side-encryption";

  private final Content content;
  private @Nullable ContentReader reader;
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private @Nullable IOException failure;

  S3Upload(Content content) {
    this.content = content;
  }

  /**
   * With a checksum that the server verifies. It is no trailer, since a server that does not know
   * trailers stores their framing as data.
   */
  ObjectMetadata headers() throws IOException {
    byte[] checksum = ByteBuffer.allocate(Integer.BYTES).putInt(content.checksum()).array();
    ObjectMetadata headers = new WithoutMd5();
    headers.setContentLength(content.length());
    headers.setHeader(CRC, Base64.getEncoder().encodeToString(checksum));
    if (content.storageClass() != StorageClass.STANDARD) {
      headers.setHeader("x-amz-storage-class", content.storageClass().name());
    }
    return headers;
  }

  /** Plain headers, because the SDK's own parameters know no key for DSSE. */
  static Map<String, String> encryptionHeaders(Settings settings) {
    Encryption encryption = settings.get(Keys.S3_ENCRYPTION_ALGORITHM);
    if (!encryption.usesKms()) {
      return encryption == Encryption.NONE ? Map.of() : Map.of(ENCRYPTION, "AES256");
    }
    String algorithm = encryption == Encryption.DSSE_KMS ? "aws:kms:dsse" : "aws:kms";
    return settings
        .find(Keys.S3_ENCRYPTION_KEY)
        .map(key -> Map.of(ENCRYPTION, algorithm, ENCRYPTION + "-aws-kms-key-id", key))
        .orElse(Map.of(ENCRYPTION, algorithm));
  }

  /** Throws what the content threw, which the SDK reports as if the network had failed. */
  void rethrowContentFailure() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public int read() throws IOException {
    return fill() ? Byte.toUnsignedInt(chunk.get()) : -1;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (length > 0 && !fill()) {
      return -1;
    }
    int count = Math.min(length, chunk.remaining());
    chunk.get(into, offset, count);
    return count;
  }

  /** Keeps the SDK from adding a buffer of its own. It marks only the start. */
  @Override
  public boolean markSupported() {
    return true;
  }

  /** Starts again, when the SDK follows a redirect. */
  @Override
  public synchronized void reset() throws IOException {
    close();
  }

  @Override
  public void close() throws IOException {
    ContentReader open = reader;
    reader = null;
    chunk = ByteBuffer.allocate(0);
    if (open != null) {
      open.close();
    }
  }

  private boolean fill() throws IOException {
    if (!chunk.hasRemaining()) {
      try {
        if (reader == null) {
          reader = new ContentReader(content);
        }
        chunk = reader.next();
      } catch (IOException e) {
        failure = e;
        throw e;
      }
    }
    return chunk.hasRemaining();
  }

  /**
   * The SDK skips its MD5 pass for encrypted objects, and its only other switch is for the whole
   * JVM. It takes the headers from a map, so this answer is never sent.
   */
  private static final class WithoutMd5 extends ObjectMetadata {
    private static final long serialVersionUID = 1L;

    @Override
    public String getSSECustomerAlgorithm() {
      return "none";
    }
  }
}
