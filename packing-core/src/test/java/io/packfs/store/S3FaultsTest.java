package io.packfs.store;

import static io.packfs.store.StoreChecks.keys;
import static io.packfs.store.StoreChecks.text;
import static io.packfs.testkit.Checks.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.packfs.config.Settings;
import io.packfs.config.StorageClass;
import io.packfs.env.Environment;
import io.packfs.error.LastFailure;
import io.packfs.error.PackException.Kind;
import io.packfs.testkit.S3Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The S3 store, with its retries and counts, against a server that follows a script. */
@Timeout(60)
class S3FaultsTest {
  private static final HttpHandler OK = exchange -> exchange.sendResponseHeaders(200, -1);
  private static final HttpHandler NO_REPLY = exchange -> {};

  private final Queue<HttpHandler> script = new ConcurrentLinkedQueue<>();
  private final List<Headers> requests = new CopyOnWriteArrayList<>();
  private final List<String> bodies = new CopyOnWriteArrayList<>();
  private final RequestCounts counts = new RequestCounts();
  private HttpServer server;
  private ObjectStore store;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            requests.add(exchange.getRequestHeaders());
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            script.remove().handle(exchange);
          }
        });
    server.start();
    store = open(server.getAddress().getPort());
  }

  @AfterEach
  void stop() throws IOException {
    store.close();
    server.stop(0);
  }

  @Test
  void aPutSendsPlainBytesWithChecksumsAndSignsNoHash() throws IOException {
    script.add(OK);

    store.put("a", text("123456789"));

    assertThat(bodies).containsExactly("123456789");
    Headers headers = requests.get(0);
    assertThat(headers.getFirst("x-amz-content-sha256")).isEqualTo("UNSIGNED-PAYLOAD");
    assertThat(headers.getFirst("x-amz-checksum-crc32c")).isEqualTo("4waSgw==");
    assertThat(headers.keySet()).noneMatch(name -> name.matches("(?i).*encryption.*"));
  }

  @Test
  void aBusyServerIsRetriedAndEveryAttemptIsCounted() throws IOException {
    script.addAll(List.of(error(503, "SlowDown"), error(409, "ConditionalRequestConflict"), OK));

    assertThat(store.putIfAbsent("journal/1", text("entry"))).isTrue();

    assertThat(bodies).containsExactly("entry", "entry", "entry");
    assertThat(counts.count(Request.PUT, "journal")).isEqualTo(3);
    assertThat(counts.bytesWritten()).isEqualTo(5);
  }

  @Test
  void aPutIfAbsentWhoseReplyWasLostLooksLikeARivals() throws IOException {
    script.addAll(List.of(OK, NO_REPLY, error(412, "PreconditionFailed")));
    store.put("volume", text("v"));

    assertThat(store.putIfAbsent("journal/1", text("entry"))).isFalse();
    assertThat(counts.total()).isEqualTo(3);
  }

  @Test
  void aPutIsSentAgainWholeWhenAPlainProxyAsksForTheLogin() throws IOException {
    script.add(
        exchange -> {
          exchange.getResponseHeaders().add("Proxy-Authenticate", "Basic");
          exchange.sendResponseHeaders(407, -1);
        });
    script.add(OK);
    String port = Integer.toString(server.getAddress().getPort());
    var properties =
        new HashMap<>(S3Server.properties("http://localhost:" + port, "s3://bucket/p"));
    properties.put("fs.pack.s3.proxy.host", "127.0.0.1");
    properties.put("fs.pack.s3.proxy.port", port);
    properties.put("fs.pack.s3.proxy.username", "u");
    properties.put("fs.pack.s3.proxy.password", "p");

    try (ObjectStore proxied = S3Store.open(Settings.of("test", properties))) {
      proxied.put("a", text("whole"));
    }

    assertThat(bodies).containsExactly("whole", "whole");
    assertThat(requests.get(1).getFirst("Proxy-Authorization")).isEqualTo("Basic dTpw");
  }

  @Test
  void aShortBodyIsRetried() throws IOException {
    script.add(range("2-5/10", 4, "23"));
    script.add(range("2-3/10", 2, "23"));
    script.add(range("2-5/10", 4, "2345"));

    assertThat(store.get("blobs/a", 2, 4)).asString().isEqualTo("2345");
    assertThat(counts.count(Request.GET, "blobs")).isEqualTo(3);
  }

  @Test
  void anOffsetPastFourGibibytesIsSentWhole() throws IOException {
    script.add(range("5000000000-5000000002/6000000000", 3, "far"));

    assertThat(store.get("a", 5_000_000_000L, 3)).asString().isEqualTo("far");
    assertThat(requests.get(0).getFirst("Range")).isEqualTo("bytes=5000000000-5000000002");
  }

  @Test
  void aServerThatIgnoresRangesGivesNoWrongBytes() {
    script.add(exchange -> reply(exchange, 200, "0123456789"));

    assertFails(Kind.MISCONFIGURED, () -> store.get("a", 2, 4)).hasMessageContaining("range");
  }

  @Test
  void aPageThatTheServerCutShortIsFilled() throws IOException {
    script.addAll(List.of(listing("p/a", true), listing("p/b", false)));

    assertThat(keys(store.list("", ""))).containsExactly("a", "b");
  }

  @Test
  void aWrongRegionNamesTheRightOne() {
    script.add(
        exchange -> {
          exchange.getResponseHeaders().add("x-amz-bucket-region", "eu-west-1");
          error(400, "AuthorizationHeaderMalformed").handle(exchange);
        });

    assertFails(Kind.MISCONFIGURED, () -> store.list("", ""))
        .hasMessageContaining("Set fs.pack.s3.region to eu-west-1");
  }

  @ParameterizedTest
  @CsvSource({"400, InvalidStorageClass", "400, InvalidArgument", "501, NotImplemented"})
  void aStoreWithoutAStorageClassNamesTheSettingThatAsksForIt(int status, String code) {
    script.addAll(List.of(error(status, code), error(status, code)));
    Content cold =
        new Content() {
          @Override
          public long length() {
            return 0;
          }

          @Override
          public InputStream open() {
            return InputStream.nullInputStream();
          }

          @Override
          public StorageClass storageClass() {
            return StorageClass.GLACIER_IR;
          }
        };

    assertFails(Kind.MISCONFIGURED, () -> store.put("a", cold))
        .hasMessageContainingAll("GLACIER_IR", "fs.pack.tiering");
    assertFails(Kind.MISCONFIGURED, () -> store.put("a", text("hot")))
        .hasMessageNotContaining("fs.pack.tiering");
  }

  @Test
  void anEndpointWhereNothingListensFailsLongBeforeTheTimeout() throws IOException {
    // A bound socket keeps the port ours, and refuses connections.
    try (Socket bound = new Socket()) {
      bound.bind(new InetSocketAddress("127.0.0.1", 0));
      try (ObjectStore unreachable = open(bound.getLocalPort())) {
        assertFails(Kind.MISCONFIGURED, () -> unreachable.list("", ""))
            .hasMessageContainingAll("127.0.0.1:" + bound.getLocalPort(), "fs.pack.s3.endpoint");
      }
    }
  }

  private ObjectStore open(int port) throws IOException {
    Settings settings =
        Settings.of("test", S3Server.properties("http://127.0.0.1:" + port, "s3://bucket/p"));
    return Stores.open(settings, Environment.system(), counts, new LastFailure());
  }

  private static HttpHandler error(int status, String code) {
    return exchange -> reply(exchange, status, "<Error><Code>" + code + "</Code></Error>");
  }

  private static HttpHandler listing(String key, boolean truncated) {
    String xml =
        """
        <ListBucketResult><IsTruncated>%s</IsTruncated>
        <NextContinuationToken>next</NextContinuationToken>
        <Contents><Key>%s</Key><Size>1</Size></Contents></ListBucketResult>
        """
            .formatted(truncated, key);
    return exchange -> reply(exchange, 200, xml);
  }

  private static HttpHandler range(String range, int promisedBytes, String body) {
    return exchange -> {
      exchange.getResponseHeaders().add("Content-Range", "bytes " + range);
      exchange.sendResponseHeaders(206, promisedBytes);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
      exchange.getResponseBody().flush();
      // Throws if bytes are missing, and then the server drops the connection.
      exchange.getResponseBody().close();
    };
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
  }
}
