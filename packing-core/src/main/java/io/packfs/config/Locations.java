package io.packfs.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses stores, directories and endpoints, so that two spellings of one place become equal. */
final class Locations {
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(.*)");
  private static final Pattern BUCKET_AND_PREFIX = Pattern.compile("//([A-Za-z0-9][\\w.-]*)(/.*)?");
  private static final Pattern AUTHORITY_AND_PATH = Pattern.compile("//([^/]+)(/.*)?");
  private static final Set<String> S3_SCHEMES = Set.of("s3", "s3a", "s3n");
  private static final String STORE_FORMS =
      "Use file:///dir, s3://bucket/prefix or hdfs://namenode/dir";
  private static final String USE_KEYS = "Set fs.pack.s3.access.key and fs.pack.s3.secret.key";
  private static final int HIGHEST_PORT = 65_535;

  private Locations() {}

  static URI store(String text) throws BadValue {
    Matcher uri = SCHEME.matcher(text);
    if (!uri.matches() || uri.group(1).equalsIgnoreCase("file")) {
      return directoryStore(directory(text));
    }
    if (S3_SCHEMES.contains(uri.group(1).toLowerCase(Locale.ROOT))) {
      return s3Store(uri.group(2));
    }
    return hadoopStore(uri.group(1).toLowerCase(Locale.ROOT), uri.group(2));
  }

  static Path directory(String text) throws BadValue {
    String name = text;
    if (text.equals("~") || text.startsWith("~/")) {
      name = Account.home() + text.substring(1);
    } else if (text.toLowerCase(Locale.ROOT).startsWith("file:")) {
      name = pathOfFileUri(text.substring("file:".length()));
    }
    try {
      Path path = Path.of(name);
      if (!path.isAbsolute()) {
        throw new BadValue("is not an absolute path", "Start it with /, ~/ or file:///");
      }
      return path.normalize();
    } catch (InvalidPathException e) {
      throw new BadValue("is not a path (" + e.getReason() + ")", "Use another name");
    }
  }

  /** As in S3A, the scheme is optional. */
  static String endpoint(String text) throws BadValue {
    if (text.contains("@")) {
      throw new BadValue("holds credentials", USE_KEYS + " instead");
    }
    String endpoint = withoutTrailingSlashes(text);
    if (!isHttpAddress(text.contains("://") ? endpoint : "https://" + endpoint)) {
      throw new BadValue("is not an HTTP address", "Use https://HOST or http://HOST:PORT");
    }
    return endpoint;
  }

  /** A name, or an IPv4 or IPv6 address. */
  static Syntax<String> host(String portKey) {
    return text -> {
      String host = text.replaceFirst("^\\[(.*)]$", "$1");
      if (!host.matches("[\\w.-]+|(\\p{XDigit}*:){2,7}[\\p{XDigit}.]*(%[\\w.-]+)?")) {
        throw new BadValue(
            "is not a host name or an IP address", "Give the host alone, and a port in " + portKey);
      }
      return host;
    };
  }

  static String rackAndMachine(String text) throws BadValue {
    String location = withoutTrailingSlashes(text);
    if (location.contains("${")) {
      throw new BadValue("has a variable that is not set", "Set it, or spell the location out");
    }
    if (!location.matches("(/[^/]+){2,}")) {
      throw new BadValue("is not a rack and a machine", "Use /RACK/MACHINE, such as /zone-a/node7");
    }
    return location;
  }

  static String reachableHost(String text) throws BadValue {
    String host = host("fs.pack.port").parse(text);
    if (host.matches("0\\.0\\.0\\.0|[0:]+")) {
      throw new BadValue("stands for all addresses", "Name the one that other processes can reach");
    }
    return host;
  }

  private static boolean isHttpAddress(String text) {
    try {
      URI uri = new URI(text);
      return text.matches("(?i)https?://.*")
          && uri.getHost() != null
          && uri.getPort() <= HIGHEST_PORT;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  private static String pathOfFileUri(String afterScheme) throws BadValue {
    String path = afterScheme.replaceFirst("^//(localhost)?(?=/|~/)", "");
    if (path.equals(afterScheme) && path.startsWith("//")) {
      throw new BadValue("names a host, not a directory", "Use three slashes: file:///dir");
    }
    return path.startsWith("~/") ? Account.home() + unescape(path.substring(1)) : unescape(path);
  }

  private static URI directoryStore(Path directory) throws BadValue {
    if (directory.getNameCount() == 0) {
      throw new BadValue("is the root directory", "Name a directory of its own");
    }
    return URI.create(withoutTrailingSlashes(directory.toUri().toString()));
  }

  private static URI s3Store(String afterScheme) throws BadValue {
    Matcher parts = BUCKET_AND_PREFIX.matcher(afterScheme);
    if (!parts.matches()) {
      throw afterScheme.contains("@")
          ? new BadValue("holds credentials", USE_KEYS + " instead")
          : new BadValue(
              "does not start with a bucket's name",
              "Use s3://bucket/prefix, and give a server's address in fs.pack.s3.endpoint");
    }
    return remoteStore("s3", parts.group(1), parts.group(2));
  }

  private static URI hadoopStore(String scheme, String afterScheme) throws BadValue {
    Matcher parts = AUTHORITY_AND_PATH.matcher(afterScheme);
    // Without a host, two processes could take one name for different stores.
    if (!parts.matches()) {
      throw new BadValue("names no host", STORE_FORMS);
    }
    if (parts.group(1).matches(".*:.*@.*")) {
      throw new BadValue("holds credentials", "Put them in Hadoop's configuration instead");
    }
    URI store = remoteStore(scheme, parts.group(1), parts.group(2));
    if (store.getPath().isEmpty()) {
      throw new BadValue("is the root directory", "Name a directory of its own");
    }
    return store;
  }

  private static URI remoteStore(String scheme, String authority, @Nullable String path)
      throws BadValue {
    String typed = path == null ? "" : unescape(path);
    String prefix = withoutTrailingSlashes(typed.replaceAll("/+", "/"));
    if (prefix.matches(".*/\\.\\.?(/.*)?")) {
      throw new BadValue("has . or .. in its prefix", "Spell the prefix out");
    }
    try {
      return new URI(scheme, authority, prefix, null, null);
    } catch (URISyntaxException e) {
      throw new BadValue("is not a URI (" + e.getReason() + ")", STORE_FORMS);
    }
  }

  /** Decodes {@code %20} and the like. A percent sign that starts no escape stands for itself. */
  private static String unescape(String path) {
    String escaped = path.replaceAll("%(?![0-9A-Fa-f]{2})", "%25").replace("+", "%2B");
    return URLDecoder.decode(escaped, UTF_8);
  }

  private static String withoutTrailingSlashes(String text) {
    return text.replaceFirst("/+$", "");
  }
}
