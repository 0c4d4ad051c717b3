package io.packfs.master.gc;

import com.google.protobuf.ByteString;
import io.packfs.env.Environment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Cuts bytes where their content says, with a gear hash as in FastCDC. So an insertion changes only
 * the chunk that it falls in. Other constants would stop new chunks from matching stored ones.
 */
final class ContentChunks {
  /** Bytes up to this many stay whole. */
  private static final int LARGEST_BYTES = 1 << 20;

  private static final int SMALLEST_BYTES = 64 * 1024;

  /** A cut after every 128 KiB or so, beyond the smallest size. */
  private static final int USUAL_GAP_BYTES = 128 * 1024;

  private static final long[] GEAR =
      LongStream.rangeClosed(1, 256).map(ContentChunks::mix).toArray();

  private final int largestBytes;
  private final int smallestBytes;
  private final long cutMask;

  ContentChunks(Environment env) {
    this.largestBytes = env.threshold(LARGEST_BYTES);
    this.smallestBytes = env.threshold(SMALLEST_BYTES);
    this.cutMask = -1L << (Long.numberOfLeadingZeros(env.threshold(USUAL_GAP_BYTES)) + 1);
  }

  List<ByteString> of(ByteString bytes) {
    if (bytes.size() <= largestBytes) {
      return List.of(bytes);
    }
    List<ByteString> chunks = new ArrayList<>();
    ByteBuffer all = bytes.asReadOnlyByteBuffer().slice();
    int start = 0;
    while (start < bytes.size()) {
      int end = cut(all, start);
      chunks.add(bytes.substring(start, end));
      start = end;
    }
    return chunks;
  }

  private int cut(ByteBuffer bytes, int start) {
    int limit = Math.min(bytes.limit(), start + largestBytes);
    long hash = 0;
    for (int at = start + smallestBytes; at < limit; at++) {
      hash = (hash << 1) + GEAR[bytes.get(at) & 0xff];
      if ((hash & cutMask) == 0) {
        return at + 1;
      }
    }
    return limit;
  }

  private static long mix(long index) {
    long value = index * 0x9e3779b97f4a7c15L;
    value = (value ^ value >>> 30) * 0xbf58476d1ce4e5b9L;
    value = (value ^ value >>> 27) * 0x94d049bb133111ebL;
    return value ^ value >>> 31;
  }
}
