package io.packfs.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An HTTP proxy on loopback that answers for every host, as AWS documents it for a bucket in one
 * region. It checks each signature itself. An access key's secret is the key and "-secret".
 */
final class FakeAws implements Closeable {
  static final String REGION = "eu-west-1";
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=([^/]+)/(\\d{8}/([^/]+)/s3/aws4_request),"
              + " SignedHeaders=(\\S+), Signature=(\\w+)");
  private static final Pattern REGIONAL_HOST = Pattern.compile("\\.([a-z]+-[a-z]+-\\d)\\.");

  record Accepted(String host, String accessKey, Headers headers) {}

  final List<Accepted> accepted = new CopyOnWriteArrayList<>();
  final List<String> refusals = new CopyOnWriteArrayList<>();
  volatile boolean repeatsCrc;
  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);

  FakeAws() throws IOException {
    server.createContext("/", this::answer);
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
  }

  int port() {
    return server.getAddress().getPort();
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      exchange.getRequestBody().readAllBytes();
      Headers headers = exchange.getRequestHeaders();
      String host = headers.getFirst("Host");
      Matcher signed = AUTHORIZATION.matcher(Objects.toString(headers.getFirst("Authorization")));
      Matcher regional = REGIONAL_HOST.matcher(host);
      exchange.getResponseHeaders().set("x-amz-request-id", "1");
      if (regional.find() && !regional.group(1).equals(REGION)) {
        exchange.getResponseHeaders().set("x-amz-bucket-region", REGION);
        refuse(exchange, 301, "PermanentRedirect", "");
      } else if (!signed.matches()) {
        accept(exchange, new Accepted(host, "anonymous", headers));
      } else if (!signed.group(3).equals(REGION)) {
        exchange.getResponseHeaders().set("x-amz-bucket-region", REGION);
        refuse(exchange, 400, "AuthorizationHeaderMalformed", "<Region>" + REGION + "</Region>");
      } else if (!signed.group(5).equals(signatureOf(exchange, signed))) {
        refuse(exchange, 403, "SignatureDoesNotMatch", "");
      } else {
        accept(exchange, new Accepted(host, signed.group(1), headers));
      }
    }
  }

  /** It keeps nothing, and says that every object has one byte. */
  private void accept(HttpExchange exchange, Accepted request) throws IOException {
    accepted.add(request);
    if (repeatsCrc && request.headers.containsKey(S3Upload.CRC)) {
      exchange.getResponseHeaders().put(S3Upload.CRC, request.headers.get(S3Upload.CRC));
    }
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.getResponseHeaders().set("Content-Length", "1");
      exchange.sendResponseHeaders(200, -1);
    } else {
      reply(exchange, 200, exchange.getRequestMethod().equals("GET") ? "<ListBucketResult/>" : "");
    }
  }

  private void refuse(HttpExchange exchange, int status, String code, String more)
      throws IOException {
    refusals.add(code);
    reply(
        exchange,
        status,
        "<Error><Code>" + code + "</Code><RequestId>1</RequestId>" + more + "</Error>");
  }

  private static void reply(HttpExchange exchange, int status, String body) throws IOException {
    boolean empty = body.isEmpty() || exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(status, empty ? -1 : body.length());
    if (!empty) {
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private static String signatureOf(HttpExchange exchange, Matcher signed) {
    Headers headers = exchange.getRequestHeaders();
    String query = Objects.toString(exchange.getRequestURI().getRawQuery(), "");
    String canonical =
        String.join(
            "\n",
            exchange.getRequestMethod(),
            exchange.getRequestURI().getRawPath(),
            Arrays.stream(query.split("&")).sorted().collect(Collectors.joining("&")),
            Arrays.stream(signed.group(4).split(";"))
                .map(name -> name + ":" + headers.getFirst(name) + "\n")
                .collect(Collectors.joining()),
            signed.group(4),
            headers.getFirst("x-amz-content-sha256"));
    byte[] key = ("AWS4" + signed.group(1) + "-secret").getBytes(UTF_8);
    for (String part : signed.group(2).split("/")) {
      key = Hashing.hmacSha256(key).hashString(part, UTF_8).asBytes();
    }
    String text =
        String.join(
            "\n",
            "AWS4-HMAC-SHA256",
            headers.getFirst("x-amz-date"),
            signed.group(2),
            Hashing.sha256().hashString(canonical, UTF_8).toString());
    return Hashing.hmacSha256(key).hashString(text, UTF_8).toString();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
