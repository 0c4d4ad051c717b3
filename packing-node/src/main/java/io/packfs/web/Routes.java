package io.packfs.web;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Contents;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What each request is answered with. */
final class Routes implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);
  private static final Map<String, String> ASSET_TYPES =
      Map.of(
          "index.html", "text/html",
          "style.css", "text/css",
          "icon.svg", "image/svg+xml",
          "page.js", "text/javascript",
          "charts.js", "text/javascript",
          "files.js", "text/javascript",
          "server.js", "text/javascript",
          "text.js", "text/javascript");

  /** A count is kept for this long, and a millisecond more for each row that it had to read. */
  private static final Duration LEAST_COUNT_AGE = Duration.ofSeconds(10);

  private final VolumeContext volume;
  private final Supplier<ProcessRole> standing;
  private final History history;
  private final Gate gate;
  private final StoreWatch store;
  private final Downloads downloads;
  private volatile Contents counted = Contents.getDefaultInstance();

  Routes(VolumeContext volume, Supplier<ProcessRole> standing, History history, Gate gate) {
    this.volume = volume;
    this.standing = standing;
    this.history = history;
    this.gate = gate;
    this.store = new StoreWatch(volume);
    this.downloads = new Downloads(volume.env);
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (Closeable closing = exchange::close) {
      answerOrExplain(exchange).send(exchange);
    }
  }

  private Response answerOrExplain(HttpExchange exchange) {
    try {
      return answer(exchange);
    } catch (IOException e) {
      return Response.error(statusOf(e), String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError e) {
      LOG.error("A web request failed unexpectedly", e);
      return Response.error(HTTP_INTERNAL_ERROR, "The request failed: see the master's log.");
    }
  }

  private Response answer(HttpExchange exchange) throws IOException {
    if (!gate.admitsHost(exchange.getRequestHeaders())) {
      return Response.error(HTTP_FORBIDDEN, "Address this server as localhost or 127.0.0.1.");
    }
    if (!exchange.getRequestMethod().matches("GET|HEAD")) {
      return Response.error(HTTP_BAD_METHOD, "This server only reads: use GET or HEAD.");
    }
    String path = exchange.getRequestURI().getPath();
    String asset = path.equals("/") ? "index.html" : path.substring(1);
    if (ASSET_TYPES.containsKey(asset)) {
      // These say nothing of the volume, and a browser needs them to ask for the token.
      String text = Resources.toString(Resources.getResource(Routes.class, asset), UTF_8);
      return new Response(HTTP_OK, ASSET_TYPES.get(asset) + "; charset=utf-8", text);
    }
    if (path.startsWith(Downloads.ROUTE)) {
      return downloads.redeem(path, standing.get().master());
    }
    boolean open = gate.opensMonitoring && !path.startsWith("/page/");
    if (!open && !gate.admitsBearer(exchange.getRequestHeaders())) {
      return Response.json(
          HTTP_UNAUTHORIZED,
          Documents.object()
              .put("error", "Send the token in the header \"Authorization: Bearer TOKEN\".")
              .put("remedy", gate.directions));
    }
    return data(exchange.getRequestURI(), standing.get());
  }

  private Response data(URI uri, ProcessRole now) throws IOException {
    switch (uri.getPath()) {
      case "/health":
        Health health = Health.of(volume, now, history);
        return Response.json(
            health.isWell() ? HTTP_OK : HTTP_UNAVAILABLE, Documents.health(health));
      case "/metrics":
        String metrics = Metrics.scrape(volume.settings, Health.of(volume, now, history));
        return new Response(HTTP_OK, Metrics.CONTENT_TYPE, metrics);
      case "/page/status":
        Health seen = Health.of(volume, now, history).with(store.trouble(), volume);
        return Response.json(
            HTTP_OK,
            Documents.status(volume, now, seen, history)
                .put("opensMonitoring", gate.opensMonitoring));
      case "/page/download":
        String link = downloads.linkTo(parameter(uri, "path"), now.master());
        return Response.json(HTTP_OK, Documents.object().put("link", link));
      case "/page/contents":
        return Response.json(HTTP_OK, Documents.contents(count(now)));
      case "/page/files":
        FileBrowser browser = new FileBrowser(now.master());
        return Response.json(
            HTTP_OK,
            browser.page(parameter(uri, "path"), parameter(uri, "after"), parameter(uri, "from")));
      default:
        return Response.error(HTTP_NOT_FOUND, "No such route. Try /, /health or /metrics.");
    }
  }

  /** While a new count is under way, the one before it stands. */
  private Contents count(ProcessRole now) throws IOException {
    Contents last = counted;
    long rows = last.getFiles() + last.getDirectories() + last.getBlobs();
    Contents answer = now.master().contents(LEAST_COUNT_AGE.plusMillis(rows));
    if (answer.getDone()) {
      counted = answer;
    }
    return answer.getDone() || !last.getDone() ? answer : last;
  }

  private static String parameter(URI uri, String name) {
    return Splitter.on('&')
        .splitToStream(Objects.toString(uri.getRawQuery(), ""))
        .filter(pair -> pair.startsWith(name + "="))
        .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
        .findFirst()
        .orElse("");
  }

  private static int statusOf(IOException failure) {
    if (PackException.is(failure, Kind.NOT_FOUND)
        || PackException.is(failure, Kind.PARENT_NOT_DIRECTORY)) {
      return HTTP_NOT_FOUND;
    }
    boolean invalid =
        PackException.is(failure, Kind.INVALID_PATH)
            || PackException.is(failure, Kind.IS_DIRECTORY)
            || PackException.is(failure, Kind.INVALID_ARGUMENT);
    return invalid ? HTTP_BAD_REQUEST : HTTP_UNAVAILABLE;
  }
}
