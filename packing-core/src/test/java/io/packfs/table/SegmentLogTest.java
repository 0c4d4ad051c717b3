package io.packfs.table;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.packfs.format.Quantity;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentLogTest {
  private static final int RECORD_BYTES = SegmentLog.HEADER_BYTES + 2 + 10;

  @TempDir Path directory;

  @Test
  void recordsComeBackInOrderAcrossSegmentsAndRuns() throws IOException {
    try (SegmentLog log = open()) {
      append(log, 1, 2, 3, 4);
    }
    try (SegmentLog log = open()) {
      append(log, 5);
    }

    assertThat(replay()).containsExactly(1L, 2L, 3L, 4L, 5L);
  }

  @Test
  void aPayloadLargerThanTheBufferLiesAtItsPosition() throws IOException {
    byte[] payload = new byte[700_000];
    new Random(1).nextBytes(payload);
    try (SegmentLog log = open()) {
      long position = log.append(Quantity.getDefaultInstance(), ByteString.copyFrom(payload));

      byte[] file = Files.readAllBytes(log.fileAt(position));
      assertThat(Arrays.copyOfRange(file, (int) SegmentLog.offsetOf(position), file.length))
          .isEqualTo(payload);
    }
  }

  @Test
  void aTailTornAtAnyByteCostsOnlyItsOwnRecord() throws IOException {
    try (SegmentLog log = open()) {
      append(log, 1, 2);
    }
    try (SegmentLog log = open()) {
      append(log, 3);
    }
    for (int length = 2 * RECORD_BYTES - 1; length >= RECORD_BYTES; length--) {
      try (RandomAccessFile file =
          new RandomAccessFile(directory.resolve("1.log").toFile(), "rw")) {
        file.setLength(length);
      }
      assertThat(replay()).containsExactly(1L, 3L);
    }
  }

  @Test
  void whatARecycledSegmentHeldBeforeNeverComesBack() throws IOException {
    try (SegmentLog log = open()) {
      append(log, 1, 2, 3, 4, 5, 6);
      log.release(log.end());
      append(log, 7);
    }

    assertThat(directory.resolve("3.log")).hasSize(3 * RECORD_BYTES);
    assertThat(replay()).containsExactly(4L, 5L, 6L, 7L);
  }

  @Test
  void releasedSegmentsBeyondTheSpareOnesAreDeleted() throws IOException {
    try (SegmentLog log = open()) {
      append(log, IntStream.rangeClosed(1, 30).toArray());
      log.release(log.end());
      assertThat(directory.toFile().list()).containsOnly("9.log", "10.log");

      log.clear();
      assertThat(directory).isEmptyDirectory();
    }
  }

  @Test
  void anInterruptedThreadAppendsAndKeepsItsFlag() throws IOException {
    try (SegmentLog log = open()) {
      Thread.currentThread().interrupt();
      try {
        append(log, 1);
      } finally {
        assertThat(Thread.interrupted()).isTrue();
      }
      append(log, 2);
    }

    assertThat(replay()).containsExactly(1L, 2L);
  }

  private SegmentLog open() throws IOException {
    return new SegmentLog(Disk.local(), directory, 3 * RECORD_BYTES, 1, 0);
  }

  private static void append(SegmentLog log, int... values) throws IOException {
    for (int value : values) {
      log.append(Quantity.newBuilder().setValue(value).build(), ByteString.copyFrom(new byte[10]));
    }
  }

  private List<Long> replay() throws IOException {
    List<Long> values = new ArrayList<>();
    try (SegmentLog log = open()) {
      log.replay(0, (message, position) -> values.add(Quantity.parseFrom(message).getValue()));
    }
    return values;
  }
}
