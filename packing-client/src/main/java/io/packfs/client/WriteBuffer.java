package io.packfs.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Bytes that one stream has not handed on yet, in pages that are never copied. */
final class WriteBuffer {
  private static final int FIRST_PAGE_BYTES = 4096;

  /** What a stream may hold without asking, so that every stream can always make progress. */
  private static final int OWN_BYTES = 64 * 1024;

  private final WriteMemory memory;
  private final List<byte[]> fullPages = new ArrayList<>();
  private final List<byte[]> largestPages = new ArrayList<>();
  private byte[] page = new byte[0];
  private int used;
  private int size;
  private long reserved;

  WriteBuffer(WriteMemory memory) {
    this.memory = memory;
  }

  int size() {
    return size;
  }

  /** How much of the process's write memory it holds, for its last user to give back. */
  long reserved() {
    return reserved;
  }

  /** The pages that are worth using again, once its bytes are no longer needed. */
  List<byte[]> largestPages() {
    return largestPages;
  }

  /** Takes some of the bytes, and returns how many: none if the process has no memory left. */
  int add(byte[] bytes, int offset, int length) throws IOException {
    if (used == page.length && !turnPage(length)) {
      return 0;
    }
    int count = Math.min(length, page.length - used);
    System.arraycopy(bytes, offset, page, used, count);
    used += count;
    size += count;
    return count;
  }

  ByteString bytes() {
    List<ByteString> full = new ArrayList<>(fullPages.size());
    for (byte[] each : fullPages) {
      full.add(UnsafeByteOperations.unsafeWrap(each));
    }
    return ByteString.copyFrom(full).concat(UnsafeByteOperations.unsafeWrap(page, 0, used));
  }

  /** Puts other bytes in the place of some that it holds, and returns them as they lie there. */
  ByteString overwrite(int offset, ByteString bytes) {
    ByteString placed = ByteString.EMPTY;
    int at = offset;
    for (int i = 0; placed.size() < bytes.size(); i++) {
      byte[] target = i == fullPages.size() ? page : fullPages.get(i);
      if (at < target.length) {
        int count = Math.min(target.length - at, bytes.size() - placed.size());
        bytes.substring(placed.size(), placed.size() + count).copyTo(target, at);
        placed = placed.concat(UnsafeByteOperations.unsafeWrap(target, at, count));
      }
      at = Math.max(0, at - target.length);
    }
    return placed;
  }

  private boolean turnPage(int wanted) throws IOException {
    int limit = size < OWN_BYTES ? OWN_BYTES - size : WriteMemory.LARGEST_PAGE_BYTES;
    int length = Math.min(limit, Math.max(Math.max(wanted, size), FIRST_PAGE_BYTES));
    byte[] next = size < OWN_BYTES ? new byte[length] : memory.reservePage(length);
    if (next == null) {
      return false;
    }
    reserved += size < OWN_BYTES ? 0 : length;
    if (length == WriteMemory.LARGEST_PAGE_BYTES) {
      largestPages.add(next);
    }
    if (used > 0) {
      fullPages.add(page);
    }
    page = next;
    used = 0;
    return true;
  }
}
