package io.packfs.blob;

import com.google.protobuf.ByteString;
import java.util.Optional;

/** Turns a run of a file's bytes into its stored form, and back. */
public final class Blocks {
  /** An extent with no place yet, and the bytes to store for it. */
  public static final class Encoded {
    public final Extent extent;
    public final ByteString bytes;

    Encoded(Extent extent, ByteString bytes) {
      this.extent = extent;
      this.bytes = bytes;
    }

    public Encoded withDigest(ByteString digest) {
      return new Encoded(extent.toBuilder().setDigest(digest).build(), bytes);
    }
  }

  private Blocks() {}

  /** Encodes bytes in the way that {@code model} is. */
  public static Encoded encodeLike(Extent model, ByteString bytes) {
    return new Encoded(Checksums.describe(0, bytes), bytes);
  }

  /** The whole extent's bytes, or empty if they fail its checksums. They may be {@code stored}. */
  public static Optional<byte[]> decode(Extent extent, byte[] stored) {
    return Checksums.matches(extent, stored) ? Optional.of(stored) : Optional.empty();
  }

  public static long storedLength(Extent extent) {
    return extent.getLength();
  }

  /** Whether the stored bytes are the file's own, so that any part of them is an extent too. */
  public static boolean isPlain(Extent extent) {
    return extent.getStored().getEncoding() == Encoding.PLAIN;
  }

  /** Whether the stored bytes still hold some that a truncate took from the file. */
  public static boolean holdsCutBytes(Extent extent) {
    return false;
  }
}
