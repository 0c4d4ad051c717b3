package io.packfs.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A table's key: a letter, 64-bit big-endian numbers, then perhaps a name. Sorts by its bytes. */
public final class Key implements Comparable<Key> {
  private final byte[] bytes;
  private int hash;

  Key(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Key of(char kind, long... numbers) {
    ByteBuffer out = ByteBuffer.allocate(1 + Long.BYTES * numbers.length).put((byte) kind);
    for (long number : numbers) {
      out.putLong(number);
    }
    return new Key(out.array());
  }

  public static Key of(ByteString bytes) {
    return new Key(bytes.toByteArray());
  }

  public static Key named(char kind, long number, String name) {
    byte[] text = name.getBytes(UTF_8);
    ByteBuffer out = ByteBuffer.allocate(1 + Long.BYTES + text.length);
    return new Key(out.put((byte) kind).putLong(number).put(text).array());
  }

  public char kind() {
    return (char) bytes[0];
  }

  public long number(int index) {
    return ByteBuffer.wrap(bytes).getLong(1 + Long.BYTES * index);
  }

  /** The name of a key that {@link #named} made. */
  public String name() {
    return new String(bytes, 1 + Long.BYTES, bytes.length - 1 - Long.BYTES, UTF_8);
  }

  /** The least key that is greater than this one. */
  public Key next() {
    return new Key(Arrays.copyOf(bytes, bytes.length + 1));
  }

  public boolean startsWith(Key prefix) {
    int length = prefix.bytes.length;
    return bytes.length >= length && Arrays.equals(bytes, 0, length, prefix.bytes, 0, length);
  }

  public ByteString toByteString() {
    return UnsafeByteOperations.unsafeWrap(bytes);
  }

  public int size() {
    return bytes.length;
  }

  byte[] array() {
    return bytes;
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key && Arrays.equals(bytes, ((Key) other).bytes);
  }

  @Override
  public int hashCode() {
    int result = hash;
    if (result == 0) {
      // Arrays.hashCode's multiplier, 31, makes counters in neighbouring bytes collide.
      for (byte part : bytes) {
        result = (result ^ (part & 0xff)) * 0x01000193;
      }
      hash = result;
    }
    return result;
  }

  @Override
  public String toString() {
    return Arrays.toString(bytes);
  }
}
