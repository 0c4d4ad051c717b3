package io.packfs.client;

import static io.packfs.client.FetchPlanner.PIECE_BYTES;
import static io.packfs.client.GeneratedBlobs.blob;
import static io.packfs.client.ReadFixture.KIB;
import static io.packfs.client.ReadFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.client.GeneratedBlobs.Get;
import io.packfs.error.PackException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadCostTest {
  private static final int FILE_BYTES = 8 * KIB;
  private static final int FILES = 16_384;
  private static final int SLICE_BYTES = 32 * MIB;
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
  void scanGrowsItsFetchesToWholePiecesAndFetchesNothingTwice() throws IOException {
    for (int file = 0; file < FILES; file++) {
      readFile(file);
    }

    assertThat(store.gets).hasSizeLessThanOrEqualTo(40);
    assertThat(store.gets.stream().mapToInt(Get::length).max()).hasValue(PIECE_BYTES);
    assertThat(store.bytesFetched()).isEqualTo(PACKED.getFooterOffset());
  }

  @ParameterizedTest
  @CsvSource({"40, 46", "4, 53"})
  void farScanOfLargerFilesTakesLongGetsFromBlobToBlob(int filesPerBlob, int mostGets)
      throws IOException {
    ReadFixture roomy = new ReadFixture(256 * MIB);
    int fileBytes = 8 * MIB;
    for (int file = 0; file < 40; file++) {
      BlobId blob = blob(1 + file / filesPerBlob, (long) filesPerBlob * fileBytes);
      long offset = (long) (file % filesPerBlob) * fileBytes;
      try (PackInput in = roomy.open(roomy.stored(0, blob, offset, fileBytes))) {
        assertThat(in.readAllBytes()).isEqualTo(roomy.store.bytes(blob, offset, fileBytes));
      }
    }

    assertThat(roomy.store.gets).hasSizeLessThanOrEqualTo(mostGets);
    assertThat(roomy.store.bytesFetched()).isEqualTo(40L * fileBytes);
  }

  @Test
  void longScanLeavesItsGetsToOtherThreads() throws IOException {
    List<Get> own = getsOfThisThread();

    for (int file = 0; file < FILES; file++) {
      readFile(file);
    }

    assertThat(own).isNotEmpty().allMatch(get -> get.offset() < 8 * MIB);
  }

  @ParameterizedTest
  @CsvSource({"2, 3", "20, 3", "200, 3", "700, 4", "2000, 3", "8000, 2"})
  void scanThatStopsHasFetchedInProportionToWhatItRead(int files, int times) throws IOException {
    for (int file = 0; file < files; file++) {
      readFile(file);
    }

    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo((long) times * files * FILE_BYTES);
  }

  @Test
  void directoriesReadInAnotherOrderThanTheirNamesAreStillFetchedInPieces() throws IOException {
    List<Integer> order = new ArrayList<>(IntStream.range(0, FILES).boxed().toList());
    for (int first = 0; first < FILES; first += 1024) {
      Collections.shuffle(order.subList(first, first + 1024), new Random(first));
    }
    int warmUp = 4096;
    for (int file : order.subList(0, warmUp)) {
      readFile(file);
    }
    int getsToWarmUp = store.gets.size();

    for (int file : order.subList(warmUp, FILES)) {
      readFile(file);
    }

    assertThat(getsToWarmUp).isLessThanOrEqualTo(1000);
    assertThat(store.gets.size() - getsToWarmUp).isLessThanOrEqualTo(30);
    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo(PACKED.getFooterOffset() + 8 * MIB);
  }

  /** Names such as f9 and f10 lie apart, and 32 directories together take 250 MiB. */
  @ParameterizedTest
  @CsvSource({"256, 1.0, 1.25", "128, 2.5, 2.5"})
  void filesDealtOverManyDirectoriesAreReadAsWrittenWithFewGets(
      int cacheMib, double getsPerHundred, double timesTheBytes) throws IOException {
    ReadFixture dealt = new ReadFixture((long) cacheMib * MIB);
    int directories = 32;
    int rounds = 4;
    List<String> names = IntStream.range(0, 1000).mapToObj(i -> "f" + i).toList();
    List<String> sorted = names.stream().sorted().toList();
    int files = rounds * directories * names.size();
    BlobId blob = blob(2, (long) files * FILE_BYTES);
    for (long first = 0; first < rounds * directories; first += directories) {
      for (String name : names) {
        for (long directory = first; directory < first + directories; directory++) {
          long place = directory * names.size() + Collections.binarySearch(sorted, name);
          dealt
              .open(dealt.stored(0, blob, place * FILE_BYTES, FILE_BYTES))
              .read(ByteBuffer.allocate(FILE_BYTES));
        }
      }
    }

    await().until(() -> !dealt.cache.isFetching());
    assertThat(100.0 * dealt.store.gets.size() / files).isLessThanOrEqualTo(getsPerHundred);
    assertThat((double) dealt.store.bytesFetched() / blob.getFooterOffset())
        .isLessThanOrEqualTo(timesTheBytes);
  }

  @Test
  void randomReadsAfterAScanSoonFetchOnlyTheirOwnBytesAgain() throws IOException {
    for (int file = 0; file < FILES; file++) {
      readFile(file);
    }
    long scanned = bytesFetchedInTheEnd();
    int files = 1 << 20;
    BlobId large = blob(2, (long) files * FILE_BYTES);
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      long offset = (long) random.nextInt(files) * FILE_BYTES;
      volume.open(volume.stored(0, large, offset, FILE_BYTES)).readAllBytes();
    }

    assertThat(bytesFetchedInTheEnd() - scanned).isLessThanOrEqualTo(scanned + 500 * FILE_BYTES);
    assertThat(store.gets.subList(store.gets.size() - 400, store.gets.size()))
        .allMatch(get -> get.length() == FILE_BYTES);
  }

  @ParameterizedTest
  @CsvSource({"64, 16", "1024, 256", "65536, 512"})
  void defaultCacheFollowsTheHeapUpToALimit(long heapMib, long cacheMib) {
    assertThat(BlobCache.defaultCapacity(heapMib * MIB)).isEqualTo(cacheMib * MIB);
  }

  @Test
  void thirtyTwoScansOfMoreThanTheCacheHoldsFetchLittleTwice() throws IOException {
    int scans = 32;
    int files = scans * 1000;
    BlobId blob = blob(2, (long) files * FILE_BYTES);

    for (int i = 0; i < files; i++) {
      long place = i % scans * 1000L + i / scans;
      volume.open(volume.stored(0, blob, place * FILE_BYTES, FILE_BYTES)).readAllBytes();
    }

    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo(blob.getFooterOffset() * 11 / 10);
    assertThat(store.gets).hasSizeLessThanOrEqualTo(files / 100);
  }

  @Test
  void scanHearsNothingOfFailuresInTheBackground() throws IOException {
    Thread reader = Thread.currentThread();
    AtomicInteger failures = new AtomicInteger();
    store.interference =
        (get, bytes) -> {
          if (!Thread.currentThread().equals(reader)) {
            failures.incrementAndGet();
            throw new PackException(PackException.Kind.UNAVAILABLE, "Slow down");
          }
        };

    for (int file = 0; file < 2000; file++) {
      readFile(file);
    }

    assertThat(failures).hasPositiveValue();
    assertThat(store.gets).hasSizeLessThanOrEqualTo(100);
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

  @ParameterizedTest
  @ValueSource(ints = {2, 8, 16})
  void interleavedScansOfOneBlobEachGetTheirOwnWindow(int scans) throws IOException {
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

    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo(2L * reads * FILE_BYTES);
  }

  @Test
  void randomReadsOfALargeBlobAreNotTakenForAScan() throws IOException {
    int files = 131_072;
    int reads = 8_000;
    BlobId large = blob(2, (long) files * FILE_BYTES);
    Random random = new Random(1);
    for (int i = 0; i < reads; i++) {
      long offset = (long) random.nextInt(files) * FILE_BYTES;
      volume.open(volume.stored(0, large, offset, FILE_BYTES)).readAllBytes();
    }

    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo(reads * FILE_BYTES * 105L / 100);
  }

  @Test
  void sequentialReaderFindsTheNextSlicesFetchedForIt() throws IOException {
    PackInput in = openSlices(3);
    List<Get> own = getsOfThisThread();

    assertThat(in.transferTo(OutputStream.nullOutputStream())).isEqualTo(3L * SLICE_BYTES);

    assertThat(own).isNotEmpty().allMatch(get -> get.key().equals(BlobNames.key(slice(0))));
    assertThat(store.gets).hasSizeLessThanOrEqualTo(26);
    assertThat(bytesFetchedInTheEnd()).isEqualTo(3L * SLICE_BYTES);
  }

  @Test
  void sequentialReaderOfFourTimesTheCacheMostlyFillsMemoryThatItHasUsedBefore()
      throws IOException {
    PackInput in = openSlices(16);
    Set<byte[]> arrays = ConcurrentHashMap.newKeySet();
    store.interference = (get, bytes) -> arrays.add(bytes);

    in.transferTo(OutputStream.nullOutputStream());

    assertThat(bytesFetchedInTheEnd()).isEqualTo(16L * SLICE_BYTES);
    assertThat(arrays.stream().mapToLong(array -> array.length).sum()).isLessThan(256L * MIB);
  }

  @Test
  void sequentialReaderWithALargeCacheComesToTwoGetsASlice() throws IOException {
    ReadFixture roomy = new ReadFixture(256 * MIB);
    roomy
        .open(
            IntStream.range(0, 8)
                .mapToObj(i -> roomy.stored((long) i * SLICE_BYTES, slice(i), 0, SLICE_BYTES))
                .toArray(Extent[]::new))
        .transferTo(OutputStream.nullOutputStream());

    assertThat(roomy.store.gets)
        .filteredOn(get -> get.key().equals(BlobNames.key(slice(7))))
        .hasSize(2);
    assertThat(roomy.store.bytesFetched()).isEqualTo(8L * SLICE_BYTES);
  }

  @Test
  void oneLongReadIsFetchedInParallelAndAtMost256KibMore() throws IOException {
    PackInput in = openSlices(3);
    List<Get> own = getsOfThisThread();
    int length = 50 * MIB;

    in.read(20L * MIB + 77, ByteBuffer.allocate(length));

    assertThat(own).hasSize(1);
    assertThat(bytesFetchedInTheEnd()).isLessThanOrEqualTo(length + 256 * KIB);
  }

  private PackInput openSlices(int count) throws IOException {
    return volume.open(
        IntStream.range(0, count)
            .mapToObj(i -> volume.stored((long) i * SLICE_BYTES, slice(i), 0, SLICE_BYTES))
            .toArray(Extent[]::new));
  }

  private static BlobId slice(int index) {
    return blob(2 + index, SLICE_BYTES);
  }

  private List<Get> getsOfThisThread() {
    Thread reader = Thread.currentThread();
    List<Get> own = new ArrayList<>();
    store.interference =
        (get, bytes) -> {
          if (Thread.currentThread().equals(reader)) {
            own.add(get);
          }
        };
    return own;
  }

  private long bytesFetchedInTheEnd() {
    await().until(() -> !volume.cache.isFetching());
    return store.bytesFetched();
  }

  private void readFile(int number) throws IOException {
    try (PackInput in =
        volume.open(volume.stored(0, PACKED, (long) number * FILE_BYTES, FILE_BYTES))) {
      assertThat(in.read(ByteBuffer.allocate(FILE_BYTES))).isEqualTo(FILE_BYTES);
    }
  }
}
