package io.packfs.store;

import static io.packfs.store.ObjectStore.LIST_PAGE;
import static io.packfs.store.ObjectStore.TO_END;
import static io.packfs.store.StoreChecks.keys;
import static io.packfs.store.StoreChecks.text;
import static io.packfs.testkit.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every store does. */
abstract class StoreContract {
  ObjectStore store;

  abstract ObjectStore openEmpty() throws IOException;

  @BeforeEach
  void open() throws IOException {
    store = openEmpty();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, ContentReader.CHUNK_BYTES, 3 * ContentReader.CHUNK_BYTES + 1})
  void anObjectComesBackAsItWasPut(int size) throws IOException {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    store.put("blobs/a", Content.of(bytes));

    assertThat(store.get("blobs/a", 0, TO_END)).isEqualTo(bytes);
    assertThat(store.get("blobs/a", 0, size)).isEqualTo(bytes);
    assertThat(store.stat("blobs/a").orElseThrow().size).isEqualTo(size);
    assertThat(store.list("", "")).extracting(object -> object.size).containsExactly((long) size);
  }

  @Test
  void putReplacesAndPutIfAbsentDoesNot() throws IOException {
    assertThat(store.putIfAbsent("a", text("first"))).isTrue();
    store.put("a", text("second"));

    assertThat(store.putIfAbsent("a", text("third"))).isFalse();
    assertThat(store.get("a", 0, TO_END)).asString().isEqualTo("second");
  }

  @Test
  void oneOfManyRacingWritersWins() throws Exception {
    int writers = 16;
    ExecutorService threads = Executors.newFixedThreadPool(writers);
    try {
      for (int round = 0; round < 10; round++) {
        String key = "journal/" + round;
        CyclicBarrier start = new CyclicBarrier(writers);
        List<Callable<String>> racers = new ArrayList<>();
        for (int i = 0; i < writers; i++) {
          String name = "<" + i + ">";
          racers.add(
              () -> {
                start.await();
                return store.putIfAbsent(key, text(name)) ? name : "";
              });
        }
        StringBuilder winners = new StringBuilder();
        for (Future<String> result : threads.invokeAll(racers)) {
          winners.append(result.get());
        }
        assertThat(store.get(key, 0, TO_END)).asString().isEqualTo(winners.toString());
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aSpareArrayOfAnyLengthChangesNoAnswer() throws IOException {
    store.put("a", text("0123456789"));

    for (String spare : List.of("", "xxx", "xxxx", "xxxxx")) {
      assertThat(store.get("a", 3, 4, spare.getBytes(UTF_8))).asString().isEqualTo("3456");
    }
  }

  @Test
  void aRangeGivesExactlyItsBytes() throws IOException {
    store.put("a", text("0123456789"));

    assertThat(store.get("a", 0, 1)).asString().isEqualTo("0");
    assertThat(store.get("a", 3, 4)).asString().isEqualTo("3456");
    assertThat(store.get("a", 7, 3)).asString().isEqualTo("789");
    assertThat(store.get("a", 7, TO_END)).asString().isEqualTo("789");
    assertThat(store.get("a", 10, TO_END)).isEmpty();
    assertThat(store.get("a", 10, 0)).isEmpty();
  }

  @Test
  void aRangePastTheEndMeansDamage() throws IOException {
    store.put("a", text("0123456789"));
    store.put("empty", text(""));

    assertFails(Kind.DAMAGED, () -> store.get("a", 7, 4)).hasMessageContaining(store + "/a");
    assertFails(Kind.DAMAGED, () -> store.get("a", 10, 1));
    assertFails(Kind.DAMAGED, () -> store.get("a", 11, 0));
    assertFails(Kind.DAMAGED, () -> store.get("a", 11, TO_END));
    assertFails(Kind.DAMAGED, () -> store.get("a", 1L << 32, 1));
    assertFails(Kind.DAMAGED, () -> store.get("empty", 0, 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "missing/too", "blobs"})
  void aKeyThatWasNeverPutIsAbsent(String key) throws IOException {
    store.put("blobs/a", text("a"));

    assertFails(Kind.NOT_FOUND, () -> store.get(key, 0, TO_END));
    assertFails(Kind.NOT_FOUND, () -> store.get(key, 0, 0));
    assertThat(store.stat(key)).isEmpty();
    store.delete(key);
    assertThat(keys(store.list("", ""))).containsExactly("blobs/a");
  }

  @Test
  void aDeletedKeyIsFreeAgain() throws IOException {
    store.put("blobs/a", text("a"));
    store.delete("blobs/a");

    assertThat(store.list("", "")).isEmpty();
    assertThat(store.putIfAbsent("blobs/a", text("b"))).isTrue();
  }

  List<String> keysInOrder() {
    return List.of("a-b", "a.b", "a/b/c", "a/b0", "a/c", "a0", "b/a");
  }

  @Test
  void aListingIsInKeyOrderAtAnyDepthFromAnyKey() throws IOException {
    List<String> keys = keysInOrder();
    for (String key : keys) {
      store.put(key, text(key));
    }

    assertThat(keys(store.list("", ""))).isEqualTo(keys);
    for (int i = 0; i < keys.size(); i++) {
      assertThat(keys(store.list("", keys.get(i)))).isEqualTo(keys.subList(i + 1, keys.size()));
    }
    assertThat(keys(store.list("a/", ""))).containsExactly("a/b/c", "a/b0", "a/c");
    assertThat(keys(store.list("a/", "a/b1"))).containsExactly("a/c");
    assertThat(store.list("c/", "")).isEmpty();
  }

  @Test
  void aLongListingComesInFullPages() throws IOException {
    List<String> keys =
        IntStream.range(0, LIST_PAGE + 5).mapToObj(i -> "journal/" + (10_000 + i)).toList();
    for (String key : keys) {
      store.put(key, text(""));
    }

    assertThat(keys(store.list("journal/", ""))).isEqualTo(keys.subList(0, LIST_PAGE));
    assertThat(keys(Stores.listAll(store, "", ""))).isEqualTo(keys);
    assertThat(Stores.listAll(store, "journal/", keys.get(4))).hasSize(LIST_PAGE);
  }

  @Test
  void oddNamesStayDistinct() throws IOException {
    List<String> keys = List.of("x/.a", "x/a b", "x/a#b", "x/a%20b", "x/a&b", "x/a+b", "x/a=b?");
    for (String key : keys) {
      store.put(key, text(key));
    }

    assertThat(keys(store.list("x/", ""))).isEqualTo(keys);
    for (String key : keys) {
      assertThat(store.get(key, 0, TO_END)).asString().isEqualTo(key);
    }
  }

  @Test
  void contentThatFailsLeavesNoObjectAndKeepsItsError() throws IOException {
    IOException failure = new PackException(Kind.DAMAGED, "The spool is damaged");
    InputStream failing =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw failure;
          }
        };
    Content content =
        StoreChecks.content(
            1_000_000,
            () -> new SequenceInputStream(new ByteArrayInputStream(new byte[500_000]), failing));

    assertThatThrownBy(() -> store.put("a", content)).isSameAs(failure);
    assertThat(store.list("", "")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 11})
  void contentOfTheWrongLengthLeavesNoObject(int actual) throws IOException {
    Content content = StoreChecks.content(10, () -> new ByteArrayInputStream(new byte[actual]));

    assertThatThrownBy(() -> store.putIfAbsent("a", content)).hasMessageContaining("10 bytes");
    assertThat(store.list("", "")).isEmpty();
  }

  @Test
  void anInterruptInAPutKeepsItsFlagAndHarmsNoLaterCall() throws IOException {
    Content interrupting =
        StoreChecks.content(
            10,
            () -> {
              Thread.currentThread().interrupt();
              return new ByteArrayInputStream(new byte[10]);
            });

    try {
      assertThatThrownBy(() -> store.put("a", interrupting))
          .isInstanceOf(InterruptedIOException.class);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThat(store.putIfAbsent("a", text("a"))).isTrue();
  }
}
