package io.packfs.store;

import com.amazonaws.regions.Region;
import com.amazonaws.regions.RegionUtils;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where an S3 store is: its server, region, bucket and prefix. */
final class S3Address {
  static final String GLOBAL_HOST = "s3.amazonaws.com";

  static final String FIRST_REGION = "us-east-1";

  /** In the host names of S3 and STS, those of PrivateLink included. */
  static final Pattern REGION_IN_HOST =
      Pattern.compile(
          "[.-]([a-z]{2,4}(-gov|-iso[a-z]?)?-[a-z]+-[0-9]+)\\.(vpce\\.)?(amazonaws\\.com|api\\.aws)");

  /** An address, or a name without dots: neither has a subdomain for each bucket. */
  private static final Pattern BARE_HOST = Pattern.compile("[0-9.]+|\\[.*]|[^.]+");

  private static final Pattern LOOPBACK =
      Pattern.compile("(localhost|127\\.[0-9.]+|\\[::1])(:[0-9]+)?/?");

  final Settings settings;

  S3Address(Settings settings) {
    this.settings = settings;
  }

  String bucket() {
    return settings.store().getAuthority();
  }

  /** Empty, or ending in a slash. */
  String prefix() {
    String path = settings.store().getPath();
    return path.isEmpty() ? "" : path.substring(1) + "/";
  }

  /** Empty for AWS. */
  Optional<URI> endpoint() {
    return settings
        .find(Keys.S3_ENDPOINT)
        .map(it -> withScheme(it, settings.get(Keys.S3_TLS)))
        .map(URI::create);
  }

  boolean isAws() {
    return endpoint()
        .map(uri -> uri.getHost().matches(".*\\.amazonaws\\.com(\\.cn)?"))
        .orElse(true);
  }

  /** Spark sets the global endpoint by itself, so that says no more than none. */
  private boolean namesItsServer() {
    return endpoint().filter(uri -> !uri.getHost().equals(GLOBAL_HOST)).isPresent();
  }

  String endpointIn(String region) {
    if (namesItsServer()) {
      return endpoint().orElseThrow().toString();
    }
    Region known = RegionUtils.getRegion(region);
    if (known == null) {
      throw new IllegalArgumentException("No such region");
    }
    String host =
        (settings.get(Keys.S3_FIPS) ? "s3-fips." : "s3.") + region + "." + known.getDomain();
    return endpoint()
        .map(uri -> uri.getScheme() + "://" + host)
        .orElse(withScheme(host, settings.get(Keys.S3_TLS)));
  }

  Optional<String> regionInEndpoint() {
    return endpoint()
        .map(uri -> REGION_IN_HOST.matcher(uri.getHost()))
        .filter(Matcher::find)
        .map(found -> found.group(1));
  }

  /** A region that was only guessed gives way, and as in S3A, so does one that was set for AWS. */
  boolean followsRegion() {
    boolean guessed = settings.find(Keys.S3_REGION).isEmpty() && regionInEndpoint().isEmpty();
    return guessed || (!namesItsServer() && settings.get(Keys.S3_CROSS_REGION));
  }

  boolean pathStyle() {
    return settings.get(Keys.S3_PATH_STYLE_ACCESS)
        || endpoint().map(URI::getHost).filter(BARE_HOST.asMatchPredicate()).isPresent();
  }

  @Override
  public String toString() {
    return settings.store().toString();
  }

  /** As in S3A, the default is HTTPS, except that a server on this machine rarely has it. */
  static String withScheme(String endpoint, boolean tls) {
    if (endpoint.contains("://")) {
      return endpoint;
    }
    boolean plain = !tls || LOOPBACK.matcher(endpoint).matches();
    return (plain ? "http://" : "https://") + endpoint;
  }
}
