package io.packfs.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import io.packfs.error.Failures.Action;
import java.io.IOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.Map;

/** An answer, and the headers that every one carries. */
final class Response {
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";
  private static final int NO_BODY = -1;

  private final int status;
  private final String type;
  private final long length;
  private final Action<OutputStream> body;
  private final Map<String, String> moreHeaders = new HashMap<>();

  Response(int status, String type, String body) {
    this(status, type, body.getBytes(UTF_8));
  }

  private Response(int status, String type, byte[] body) {
    this(status, type, body.length, out -> out.write(body));
  }

  Response(int status, String type, long length, Action<OutputStream> body) {
    this.status = status;
    this.type = type;
    this.length = length;
    this.body = body;
  }

  Response with(String header, String value) {
    moreHeaders.put(header, value);
    return this;
  }

  static Response json(int status, JsonNode json) {
    return new Response(status, "application/json", json + "\n");
  }

  static Response error(int status, String message) {
    return json(status, Documents.object().put("error", message));
  }

  void send(HttpExchange exchange) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", type);
    headers.set("Content-Security-Policy", POLICY);
    headers.set("X-Content-Type-Options", "nosniff");
    headers.set("Referrer-Policy", "no-referrer");
    headers.set("Cache-Control", "no-store");
    headers.set("Allow", "GET, HEAD");
    if (status == HttpURLConnection.HTTP_UNAUTHORIZED) {
      headers.set("WWW-Authenticate", "Bearer");
    }
    moreHeaders.forEach(headers::set);
    if (exchange.getRequestMethod().equals("HEAD") || length == 0) {
      exchange.sendResponseHeaders(status, NO_BODY);
    } else {
      exchange.sendResponseHeaders(status, length);
      body.apply(exchange.getResponseBody());
    }
  }
}
