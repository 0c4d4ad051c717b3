package io.packfs.benchmarks.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays both the client and the store, so that every byte on either side is known. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoreProxyTest {
  private static final String OK = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
  private static final String EXPECTING =
      "PUT /b/v/journal/1 HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n";

  private ServerSocket listener;
  private StoreProxy proxy;
  private Socket client;
  private Socket store;

  @BeforeEach
  void listen() throws IOException {
    listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    connect(1000);
  }

  @AfterEach
  void close() throws IOException {
    try (ServerSocket first = listener;
        StoreProxy second = proxy;
        Socket third = client;
        Socket fourth = store) {
      store = null;
    }
  }

  @Test
  void largeBodiesPassBothWaysOnOneConnectionAndAreCounted() throws IOException {
    String body = "0123456789".repeat(100_000);
    up("PUT /b/v/blobs/x HTTP/1.1\r\ncontent-LENGTH: 1000000\r\n\r\n" + body);
    down(OK);
    up("GET /b/v/checkpoints/y HTTP/1.1\r\n\r\n");
    down("HTTP/1.1 206 Partial Content\r\nContent-Length: 1000000\r\n\r\n" + body);

    assertThat(proxy.takeTraffic())
        .isEqualTo(
            Map.of(
                "requests.PUT.blob",
                1.0,
                "up.PUT.blob",
                1e6,
                "requests.GET.checkpoint",
                1.0,
                "down.GET.checkpoint",
                1e6));
    assertThat(proxy.takeTraffic()).isEmpty();
  }

  @Test
  void answersWithoutABodyAndChunkedOnesLeaveTheConnectionUsable() throws IOException {
    up("HEAD /b/k HTTP/1.1\r\n\r\n");
    down("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n");
    up("DELETE /b/k HTTP/1.1\r\n\r\n");
    down("HTTP/1.1 204 No Content\r\n\r\n");
    up("PUT /b/k HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n0\r\nSum: 1\r\n\r\n");
    down("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nA\r\n0\r\n\r\n12345\r\n0\r\n\r\n");
    up("GET /b/k HTTP/1.1\r\n\r\n");
    down(OK);
  }

  @Test
  void aBodyFollowsTheStoresContinue() throws IOException {
    up(EXPECTING);
    down("HTTP/1.1 100 Continue\r\n\r\n");
    up("hello");
    down(OK);

    assertThat(proxy.takeTraffic())
        .isEqualTo(Map.of("requests.PUT.journal", 1.0, "up.PUT.journal", 5.0));
  }

  @Test
  void aRefusalInPlaceOfContinueReachesTheClientAndEndsTheConnection() throws IOException {
    up(EXPECTING);
    down("HTTP/1.1 412 Precondition Failed\r\nContent-Length: 2\r\n\r\nno");

    assertThat(client.getInputStream().read()).isEqualTo(-1);
  }

  @Test
  void writesOverTheLimitGetSlowDownWhileReadsPass() throws IOException {
    close();
    listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    connect(0);

    client
        .getOutputStream()
        .write("PUT /b/k HTTP/1.1\r\nContent-Length: 2\r\n\r\nab".getBytes(ISO_8859_1));
    StringBuilder refusal = new StringBuilder();
    while (refusal.indexOf("</Error>") < 0 && refusal.length() < 1000) {
      refusal.append((char) client.getInputStream().read());
    }
    up("GET /b/k HTTP/1.1\r\n\r\n");
    down(OK);

    assertThat(refusal).startsWith("HTTP/1.1 503").contains("<Code>SlowDown</Code>");
    assertThat(proxy.takeTraffic())
        .isEqualTo(
            Map.of(
                "requests.PUT.other", 1.0, "throttled.PUT.other", 1.0, "requests.GET.other", 1.0));
  }

  @Test
  void aThrottleSavesUpAtMostASecondsWorth() {
    Throttle throttle = new Throttle(10, 0);

    assertThat(admitted(throttle, 0)).isEqualTo(10);
    assertThat(admitted(throttle, 350)).isEqualTo(3);
    assertThat(admitted(throttle, 60_000)).isEqualTo(10);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /b?list-type=2&prefix=v/blobs/, LIST.other",
    "GET, /b/?prefix=v%2Fjournal%2F, LIST.other",
    "GET, /b?location, GET.other",
    "HEAD, /b, HEAD.other",
    "POST, /b?delete, DELETE.other",
    "POST, /b/v/blobs/x?uploads, POST.blob",
    "GET, /b/v/volume, GET.other"
  })
  void requestsAreLabelledByVerbAndKey(String verb, String target, String label) {
    assertThat(Traffic.label(verb, target)).isEqualTo(label);
  }

  private static long admitted(Throttle throttle, long atMillis) {
    return IntStream.range(0, 100).filter(i -> throttle.admits(atMillis * 1_000_000)).count();
  }

  private void connect(int writesPerSecond) throws IOException {
    URI address = URI.create("http://127.0.0.1:" + listener.getLocalPort());
    proxy = new StoreProxy(address, Duration.ofMillis(1), writesPerSecond, 1000);
    client = new Socket(InetAddress.getLoopbackAddress(), URI.create(proxy.endpoint()).getPort());
  }

  private void up(String message) throws IOException {
    CompletableFuture<Void> sent = send(client, message);
    if (store == null) {
      store = listener.accept();
    }
    expect(store, message);
    sent.join();
  }

  private void down(String message) throws IOException {
    CompletableFuture<Void> sent = send(store, message);
    expect(client, message);
    sent.join();
  }

  private static CompletableFuture<Void> send(Socket from, String message) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            from.getOutputStream().write(message.getBytes(ISO_8859_1));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static void expect(Socket at, String message) throws IOException {
    assertThat(new String(at.getInputStream().readNBytes(message.length()), ISO_8859_1))
        .isEqualTo(message);
  }
}
