package io.packfs.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.sun.net.httpserver.Headers;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may look. */
final class Gate {
  private static final String BEARER = "Bearer ";

  private final boolean loopback;
  private final Pattern ownHost;
  private final @Nullable HashCode token;

  Gate(Settings settings, InetAddress address) throws PackException {
    String name = settings.get(Keys.WEB_ADDRESS);
    loopback = address.isLoopbackAddress();
    ownHost =
        Pattern.compile(
            "(?i)(localhost|127(\\.\\d+){3}|\\[::1]|\\[?" + Pattern.quote(name) + "]?)(:\\d+)?");
    token = settings.find(Keys.WEB_TOKEN).map(Gate::digest).orElse(null);
    if (!loopback && token == null) {
      throw new PackException(
          Kind.MISCONFIGURED,
          String.format(
              "%s = \"%s\" would show the volume's file names to other machines. Set %s, or use"
                  + " 127.0.0.1.",
              Keys.WEB_ADDRESS.key(), name, Keys.WEB_TOKEN.key()));
    }
  }

  /** Another site can point its name at loopback, and then read this page through a browser. */
  boolean admitsHost(Headers request) {
    String host = request.getFirst("Host");
    return !loopback || (host != null && ownHost.matcher(host).matches());
  }

  boolean admitsBearer(Headers request) {
    if (token == null) {
      return true;
    }
    String given = request.getFirst("Authorization");
    return given != null
        && given.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            token.asBytes(), digest(given.substring(BEARER.length())).asBytes());
  }

  /** Digests are of one length, so comparing them does not tell even the token's. */
  private static HashCode digest(String token) {
    return Hashing.sha256().hashString(token, UTF_8);
  }
}
