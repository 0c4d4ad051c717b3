package io.packfs.client;

import io.packfs.blob.Checksums;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * One reader's way through a file: the block that it is in, and whether it reads in sequence. Not
 * thread-safe. Positions are below the file's length.
 */
final class ReadCursor {
  /** Up to this size, the rest of a file costs less than a second GET would. */
  private static final long SMALL_FILE_BYTES = 1 << 20;

  /** A shorter run may be one random read, made of several calls. */
  private static final long SCAN_BYTES = 2L * Checksums.BLOCK_BYTES;

  private final FileBlocks blocks;
  private final long length;

  /** Where the reader said that it will stop, or 0 if that must be guessed. */
  private final long plannedEnd;

  private CheckedBlock block = CheckedBlock.NONE;
  private long runEnd;
  private long runBytes;

  ReadCursor(FileBlocks blocks, long length) {
    this(blocks, length, 0);
  }

  private ReadCursor(FileBlocks blocks, long length, long plannedEnd) {
    this.blocks = blocks;
    this.length = length;
    this.plannedEnd = plannedEnd;
  }

  /** A cursor that fetches up to {@code end} at once, and reads no further ahead. */
  static ReadCursor planned(FileBlocks blocks, long length, long end) {
    return new ReadCursor(blocks, length, end);
  }

  int read(long position) throws IOException {
    moveTo(position);
    if (!block.holds(position)) {
      load(position, position + 1);
    }
    advance(1);
    return block.byteAt(position);
  }

  /** Fills the buffer unless the file ends. A failure leaves the buffer's position as it was. */
  int read(long position, ByteBuffer into) throws IOException {
    moveTo(position);
    int count = (int) Math.min(into.remaining(), length - position);
    long end = position + count;
    int mark = into.position();
    try {
      for (long next = position; next < end; next += block.copy(next, end, into)) {
        if (!block.holds(next)) {
          load(next, end);
        }
      }
    } catch (IOException e) {
      into.position(mark);
      throw e;
    }
    advance(count);
    return count;
  }

  /** Gets the block at a position, for a read up to {@code end}, and has later ones fetched. */
  private void load(long position, long end) throws IOException {
    byte[] spare = block.recycle();
    block = CheckedBlock.NONE;
    block = blocks.at(position, outlook(end), spare);
    if (plannedEnd == 0 && runBytes >= FetchPlanner.LONG_SCAN_BYTES) {
      blocks.expect(position, Math.min(length, end + runBytes), length);
    } else if (end - position > FetchPlanner.PIECE_BYTES) {
      long wholeBlocksEnd = Math.min(length, end + Checksums.BLOCK_BYTES);
      blocks.expect(position, end, wholeBlocksEnd);
    }
  }

  private void moveTo(long position) {
    if (position < runEnd || position - runEnd > Checksums.BLOCK_BYTES) {
      runBytes = 0;
    }
    runEnd = position;
  }

  private void advance(int bytes) {
    runEnd += bytes;
    runBytes += bytes;
  }

  private FileBlocks.Outlook outlook(long end) {
    boolean small = length <= SMALL_FILE_BYTES;
    if (plannedEnd > 0 && !small) {
      return new FileBlocks.Outlook(Math.max(end, plannedEnd), false, 0);
    }
    boolean fromStart = runBytes == runEnd;
    return new FileBlocks.Outlook(
        small ? length : end, small || fromStart || runBytes >= SCAN_BYTES, runBytes);
  }
}
