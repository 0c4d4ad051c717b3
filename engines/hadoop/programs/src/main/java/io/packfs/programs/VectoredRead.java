package io.packfs.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;

/** A class of its own, because Hadoop 3.3.4 has no {@link FileRange}. */
final class VectoredRead {
  private VectoredRead() {}

  static String twoRanges(FSDataInputStream in) throws Exception {
    List<FileRange> ranges =
        List.of(FileRange.createFileRange(1, 2), FileRange.createFileRange(6, 3));
    in.readVectored(ranges, ByteBuffer::allocate);
    StringBuilder text = new StringBuilder();
    for (FileRange range : ranges) {
      text.append(UTF_8.decode(range.getData().get()));
    }
    return text.toString();
  }
}
