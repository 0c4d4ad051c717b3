package io.packfs.web;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.ByteStreams;
import io.packfs.client.PackInput;
import io.packfs.client.Volume;
import io.packfs.env.Environment;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Inode;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.UUID;

/**
 * A browser saves a file of any size only by following a link, which cannot carry the token. So the
 * page asks for a ticket, which works once.
 */
final class Downloads {
  static final String ROUTE = "/download/";

  private final Environment env;
  private final Cache<String, String> paths =
      CacheBuilder.newBuilder().maximumSize(100).expireAfterWrite(Duration.ofMinutes(1)).build();

  Downloads(Environment env) {
    this.env = env;
  }

  /** Fails now, while the page can show why, if the file cannot be read. */
  String linkTo(String path, Volume files) throws IOException {
    files.open(path).close();
    String ticket = new UUID(env.randomLong(), env.randomLong()).toString();
    paths.put(ticket, path);
    return ROUTE.substring(1) + ticket;
  }

  Response redeem(String link, Volume files) throws IOException {
    String path = paths.asMap().remove(link.substring(ROUTE.length()));
    if (path == null) {
      throw Kind.NOT_FOUND.failure(
          "This link has been used, or is too old. Ask the page for another.");
    }
    String name = URLEncoder.encode(path.substring(path.lastIndexOf('/') + 1), UTF_8);
    Inode file = files.status(path);
    return new Response(
            HTTP_OK,
            "application/octet-stream",
            file.getLength(),
            out -> {
              try (PackInput in = files.open(path, file)) {
                ByteStreams.limit(in, file.getLength()).transferTo(out);
              }
            })
        .with(
            "Content-Disposition",
            "attachment; filename*=UTF-8''" + name.replace("+", "%20").replace("*", "%2A"));
  }
}
