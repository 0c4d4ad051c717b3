package io.packfs.client;

import static io.packfs.client.GeneratedBlobs.blob;
import static io.packfs.client.ReadFixture.KIB;
import static io.packfs.client.ReadFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.client.GeneratedBlobs.Get;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadCostTest {
  private static final int FILE_BYTES = 8 * KIB;
  private static final int FILES = 16_384;
  private static final BlobId PACKED = blob(1, (long) FILES * FILE_BYTES);

  private final ReadFixture volume = new ReadFixture(128 * MIB);
  private final GeneratedBlobs store = volume.store;

  @ParameterizedTest
  @ValueSource(ints = {1, 8 * KIB, 128 * KIB + 1, MIB})
  void coldSmallFileCostsOneGetOfItsOwnBytes(int length) throws IOException {
    PackInput in = volume.open(volume.stored(0, PACKED, 12_345, length));

    assertThat(in.readAllBytes()).isEqualTo(store.bytes(PACKED, 12_345, length));
    assertThat(store.gets).containsExactly(new Get(BlobNames.key(PACKED), 12_345, length));
    assertThat(volume.calls).isEmpty();
  }

  @Test
  void smallFileFlushedInPiecesStillCostsOneGet() throws IOException {
    volume
        .open(volume.stored(0, PACKED, 500, 100), volume.stored(100, PACKED, 600, 900))
        .readAllBytes();

    assertThat(store.gets).containsExactly(new Get(BlobNames.key(PACKED), 500, 1000));
  }

  @Test
  void secondReadOfSmallFileCostsNothing() throws IOException {
    readFile(5);
    readFile(5);

    assertThat(store.gets).hasSize(1);
  }

  @Test
  void randomReadOfLargeFileFetchesAtMost256KibMoreInOneGet() throws IOException {
    PackInput in = volume.open(volume.stored(0, PACKED, 0, 16 * MIB));

    // Each lands right behind the one before last, which must not pass for a scan.
    for (int offsetMib : new int[] {1, 9, 2, 10, 3, 11}) {
      store.gets.clear();
      in.read((long) offsetMib * MIB + 77, ByteBuffer.allocate(MIB - 128 * KIB));

      assertThat(store.gets).hasSize(1);
      assertThat(store.bytesFetched()).isLessThanOrEqualTo(MIB + 128 * KIB);
    }
  }

  @Test
  void shortRunAfterSeekIsNotTakenForScan() throws IOException {
    PackInput in = volume.open(volume.stored(0, PACKED, 0, 4 * MIB));

    in.seek(MIB - 10);
    for (int i = 0; i < 20; i++) {
      assertThat(in.read()).isNotNegative();
    }

    assertThat(store.bytesFetched()).isEqualTo(256 * KIB);
  }

  @Test
  void scanGrowsItsFetchesTo16MibAndFetchesNothingTwice() throws IOException {
    for (int file = 0; file < FILES; file++) {
      readFile(file);
    }

    assertThat(store.gets).hasSizeLessThanOrEqualTo(18);
    assertThat(store.gets.stream().mapToInt(Get::length).max()).hasValue(16 * MIB);
    assertThat(store.bytesFetched()).isEqualTo(PACKED.getFooterOffset());
  }

  @Test
  void threadsThatScanTogetherShareEachGetAmongHundredFiles() throws Exception {
    AtomicInteger next = new AtomicInteger();
    Callable<Boolean> scan =
        () -> {
          for (int file = next.getAndIncrement(); file < FILES; file = next.getAndIncrement()) {
            readFile(file);
          }
          return true;
        };
    ExecutorService threads = Executors.newFixedThreadPool(32);
    try {
      for (Future<Boolean> done : threads.invokeAll(Collections.nCopies(32, scan))) {
        assertThat(done.get()).isTrue();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(store.gets).hasSizeLessThanOrEqualTo(FILES / 100);
  }

  @Test
  void interleavedScansOfOneBlobEachGetTheirOwnWindow() throws IOException {
    int scans = 8;
    for (int i = 0; i < FILES; i++) {
      readFile(i % scans * (FILES / scans) + i / scans);
    }

    assertThat(store.gets).hasSizeLessThanOrEqualTo(FILES / 100);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 2_000, 8_000})
  void randomSmallReadsFetchAtMostTwiceTheirBytes(int reads) throws IOException {
    Random random = new Random(reads);
    for (int i = 0; i < reads; i++) {
      readFile(random.nextInt(FILES));
    }

    assertThat(store.bytesFetched()).isLessThanOrEqualTo(2L * reads * FILE_BYTES);
  }

  @Test
  void sequentialReaderKeepsItsWindowInTheNextSlice() throws IOException {
    int slice = 32 * MIB;
    BlobId second = blob(3, slice);
    PackInput in =
        volume.open(
            volume.stored(0, blob(2, slice), 0, slice), volume.stored(slice, second, 0, slice));

    assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(2L * slice);

    assertThat(store.gets)
        .hasSizeLessThanOrEqualTo(10)
        .filteredOn(get -> get.key().equals(BlobNames.key(second)))
        .extracting(Get::length)
        .containsExactly(16 * MIB, 16 * MIB);
    assertThat(store.bytesFetched()).isEqualTo(2L * slice);
  }

  private void readFile(int number) throws IOException {
    try (PackInput in =
        volume.open(volume.stored(0, PACKED, (long) number * FILE_BYTES, FILE_BYTES))) {
      assertThat(in.read(ByteBuffer.allocate(FILE_BYTES))).isEqualTo(FILE_BYTES);
    }
  }
}
