package io.packfs.client;

import static io.packfs.client.GeneratedBlobs.blob;
import static io.packfs.client.ReadFixture.KIB;
import static io.packfs.client.ReadFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.packfs.blob.BlobId;
import io.packfs.env.Environment;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class BlobCacheTest {
  private static final BlobId BLOB = blob(1, 8 * MIB);

  private record Reader(Thread thread, FutureTask<byte[]> result) {}

  private final GeneratedBlobs store = new GeneratedBlobs(0);
  private final CountDownLatch gate = new CountDownLatch(1);
  private BlobCache cache = new BlobCache(MIB, Environment.system());

  @AfterEach
  void releaseReaders() {
    gate.countDown();
  }

  @Test
  void volumesWithEqualBlobNamesGetTheirOwnBytes() throws IOException {
    GeneratedBlobs other = new GeneratedBlobs(1);

    assertThat(read(request(store, BLOB, 0, 100))).isEqualTo(store.bytes(BLOB, 0, 100));
    assertThat(read(request(other, BLOB, 0, 100))).isEqualTo(other.bytes(BLOB, 0, 100));
  }

  @Test
  void evictedMemoryIsFilledAgainUnlessAReaderStillCopiesFromIt() {
    BlobRead.Source source = new BlobRead.Source(store, BLOB);
    CachedRanges ranges = new CachedRanges(MIB + MIB / 2);
    CachedRange first = new CachedRange(source, 0, MIB);
    CachedRange second = new CachedRange(source, MIB, 2 * MIB);
    CachedRange third = new CachedRange(source, 2 * MIB, 3 * MIB);
    byte[] memory = new byte[MIB];
    ranges.reserve(first);
    ranges.arrive(first, memory);

    ranges.reserve(second);
    assertThat(second.spare).isSameAs(memory);

    ranges.arrive(second, memory);
    second.readers.incrementAndGet();
    ranges.reserve(third);
    assertThat(third.spare).isEmpty();
  }

  @Test
  void readersShareGetInFlight() throws Exception {
    holdGetsAt(0);
    Reader first = startBlocked(BLOB, 0, 100);
    Reader second = startBlocked(BLOB, 10, 50);
    gate.countDown();

    assertThat(first.result().get()).isEqualTo(store.bytes(BLOB, 0, 100));
    assertThat(second.result().get()).isEqualTo(store.bytes(BLOB, 10, 50));
    assertThat(store.gets).hasSize(1);
  }

  @Test
  void slowGetHoldsUpNoOtherRead() throws IOException {
    holdGetsAt(0);
    startBlocked(BLOB, 0, 100);

    assertThat(read(request(store, BLOB, MIB, 9))).isEqualTo(store.bytes(BLOB, MIB, 9));
  }

  @Test
  void interruptedFetcherDoesNotFailThoseWhoWaitForIt() throws Exception {
    holdGetsAt(0);
    Reader fetcher = startBlocked(BLOB, 0, 100);
    Reader waiter = startBlocked(BLOB, 10, 50);
    fetcher.thread().interrupt();

    assertThatThrownBy(fetcher.result()::get).hasCauseInstanceOf(InterruptedIOException.class);
    assertThat(waiter.result().get()).isEqualTo(store.bytes(BLOB, 10, 50));
  }

  @Test
  void interruptedWaiterLeavesTheFetchAlone() throws Exception {
    holdGetsAt(0);
    Reader fetcher = startBlocked(BLOB, 0, 100);
    Reader waiter = startBlocked(BLOB, 10, 50);
    waiter.thread().interrupt();

    assertThatThrownBy(waiter.result()::get).hasCauseInstanceOf(InterruptedIOException.class);
    gate.countDown();
    assertThat(fetcher.result().get()).hasSize(100);
  }

  @Test
  void uncheckedFailureGivesItsRoomBack() {
    store.interference =
        (get, bytes) -> {
          throw new IllegalStateException();
        };

    assertThatThrownBy(() -> read(request(store, BLOB, 0, 100)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(cache.heldBytes()).isZero();
  }

  @Test
  void bytesInFlightCountAgainstTheCapacity() throws Exception {
    holdGetsAt(0);
    List<Reader> readers = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      readers.add(startBlocked(blob(i, MIB), 0, 128 * KIB));
    }

    assertThat(store.bytesFetched()).isLessThanOrEqualTo(MIB);
    gate.countDown();
    for (Reader reader : readers) {
      assertThat(reader.result().get()).hasSize(128 * KIB);
    }
  }

  @Test
  void tinyReadsOfManyBlobsPayForTheirBookkeeping() throws IOException {
    for (int i = 0; i < 5_000; i++) {
      read(request(store, blob(i, 1), 0, 1));
    }
    read(request(store, blob(0, 1), 0, 1));

    assertThat(store.gets).hasSize(5_001);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10_000, 200_000, MIB})
  void anyMixOfReadsGetsRightBytesWithinTheCapacity(int capacity) throws IOException {
    cache = new BlobCache(capacity, Environment.system());
    Random random = new Random(capacity);
    long offset = 0;
    for (int i = 0; i < 1_000; i++) {
      int length = 1 + random.nextInt(20_000);
      if (random.nextInt(8) == 0 || offset + length > BLOB.getFooterOffset()) {
        offset = random.nextInt(2 * MIB);
      }

      assertThat(read(request(store, BLOB, offset, length)))
          .isEqualTo(store.bytes(BLOB, offset, length));
      assertThat(cache.heldBytes()).isLessThanOrEqualTo(capacity);
      offset += length + (random.nextBoolean() ? 0L : random.nextInt(5_000));
    }
  }

  @Test
  void interruptedReaderLeavesItsReadAheadToOthers() throws Exception {
    holdGetsAt(0);
    cache.expect(request(store, BLOB, 0, 100 * KIB), false);
    Reader interrupted = startBlocked(BLOB, 0, 100);
    Reader other = startBlocked(BLOB, 90 * KIB, 100);

    interrupted.thread().interrupt();
    assertThatThrownBy(interrupted.result()::get).hasCauseInstanceOf(InterruptedIOException.class);
    gate.countDown();

    assertThat(other.result().get()).isEqualTo(store.bytes(BLOB, 90 * KIB, 100));
    assertThat(store.gets).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"15, 0", "25, 1"})
  void bytesThatAwaitTheirReaderOutlastUsedOnesForAWhile(int otherReads, int getsToComeBack)
      throws IOException {
    cache.expect(request(store, BLOB, 0, 100 * KIB), false);
    await().until(() -> !cache.isFetching());
    for (int i = 0; i < otherReads; i++) {
      read(request(store, blob(2 + i, MIB), 0, 100 * KIB));
    }
    store.gets.clear();

    read(request(store, BLOB, 0, 100 * KIB));

    assertThat(store.gets).hasSize(getsToComeBack);
  }

  @Test
  void bytesThatNobodyHasComeForFillAtMostHalfTheCache() {
    for (int i = 0; i < 3; i++) {
      cache.expect(request(store, blob(i, MIB), 0, MIB), false);
      await().until(() -> !cache.isFetching());
    }

    assertThat(store.bytesFetched()).isEqualTo(MIB / 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {10_000, 200_000, MIB})
  void readsThatWanderThroughABlobGetRightBytesWithinTheCapacity(int capacity) throws IOException {
    cache = new BlobCache(capacity, Environment.system());
    Random random = new Random(capacity);
    for (int i = 0; i < 5_000; i++) {
      int length = 1 + random.nextInt(capacity / 500);
      long offset = (long) i * capacity / 1000 + random.nextInt(capacity / 4);
      assertThat(read(request(store, BLOB, offset, length)))
          .isEqualTo(store.bytes(BLOB, offset, length));
      assertThat(cache.heldBytes()).isLessThanOrEqualTo(capacity);
    }
    assertThat(store.gets).hasSizeLessThan(1_000);
  }

  private byte[] read(BlobRead request) throws IOException {
    return cache.read(request, new byte[0]);
  }

  private static BlobRead request(GeneratedBlobs from, BlobId blob, long offset, int length) {
    return new BlobRead(new BlobRead.Source(from, blob), offset, offset + length, 0, true);
  }

  private void holdGetsAt(long offset) {
    store.interference =
        (get, bytes) -> {
          try {
            if (get.offset() == offset) {
              gate.await();
            }
          } catch (InterruptedException e) {
            throw new InterruptedIOException();
          }
        };
  }

  /** Returns once the reader is held in its GET, or waits within the cache. */
  private Reader startBlocked(BlobId blob, long offset, int length) {
    FutureTask<byte[]> result = new FutureTask<>(() -> read(request(store, blob, offset, length)));
    Thread thread = new Thread(result);
    thread.start();
    await()
        .until(
            () ->
                thread.getState() == Thread.State.WAITING
                    || thread.getState() == Thread.State.TIMED_WAITING);
    return new Reader(thread, result);
  }
}
