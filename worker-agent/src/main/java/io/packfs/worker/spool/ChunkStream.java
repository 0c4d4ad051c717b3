package io.packfs.worker.spool;

import io.packfs.blob.Blocks;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.table.Disk;
import io.packfs.table.SegmentLog;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Reads chunks out of the spool in any order. */
final class ChunkStream extends InputStream {
  private final SegmentLog log;
  private final Iterator<Chunk> chunks;
  private final Map<Long, Disk.OpenFile> segments = new HashMap<>();
  private long position;
  private long left;

  ChunkStream(SegmentLog log, List<Chunk> chunks) {
    this.log = log;
    this.chunks = chunks.iterator();
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  /** Fills the buffer from as many chunks as it takes, so that the store gets large writes. */
  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int filled = 0;
    while (filled < length && hasMore()) {
      int count = (int) Math.min(left, length - filled);
      try {
        segment().readFully(SegmentLog.offsetOf(position), bytes, offset + filled, count);
      } catch (EOFException e) {
        throw new IOException(log.fileAt(position) + " was cut short", e);
      }
      position += count;
      left -= count;
      filled += count;
    }
    return filled == 0 && length > 0 ? -1 : filled;
  }

  private boolean hasMore() {
    while (left == 0 && chunks.hasNext()) {
      Extent next = chunks.next().getExtent();
      position = next.getBuffered().getPosition();
      left = Blocks.storedLength(next);
    }
    return left > 0;
  }

  private Disk.OpenFile segment() throws IOException {
    Disk.OpenFile file = segments.get(SegmentLog.segmentOf(position));
    if (file == null) {
      file = log.openAt(position);
      segments.put(SegmentLog.segmentOf(position), file);
    }
    return file;
  }

  @Override
  public void close() throws IOException {
    for (Disk.OpenFile file : segments.values()) {
      file.close();
    }
  }
}
