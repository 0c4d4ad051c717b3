package io.packfs.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Chooses the key that gives each setting. The most specific wins, except that a setting which
 * belongs to another, as a token does to its keys, is never taken from a stranger.
 */
final class Precedence {
  /** From the most specific. */
  private enum Level {
    VOLUME,
    PACK,
    S3A_BUCKET,
    S3A;

    boolean isOurs() {
      return this == VOLUME || this == PACK;
    }
  }

  private static final String S3A_PROVIDERS = "aws.credentials.provider";
  private static final String ROLE_PROVIDER = "AssumedRoleCredentialProvider";
  private static final Pattern KEYS_BEFORE_ROLE =
      Pattern.compile("(?s)(Simple|Temporary)AWSCredentialsProvider.*" + ROLE_PROVIDER);

  private final String volume;
  private final Map<String, String> properties;

  /** Empty if the store is not on S3, and then S3A's keys do not count. */
  private final Optional<String> bucket;

  Precedence(String volume, Map<String, String> properties, Optional<String> bucket) {
    this.volume = volume;
    this.properties = properties;
    this.bucket = bucket;
  }

  /** Every key that could give this setting. */
  List<String> candidates(Setting<?> setting) {
    List<String> keys = new ArrayList<>();
    for (Level level : Level.values()) {
      keys.addAll(keysAt(level, setting));
    }
    return keys;
  }

  Optional<String> winner(Setting<?> setting) {
    return levelOf(setting).flatMap(level -> givenAt(level, setting));
  }

  /** What is set, would be left out, and must not be left out in silence. */
  List<String> problems() {
    List<String> problems = new ArrayList<>();
    if (bucket.isEmpty()) {
      return problems;
    }
    Level keys = levelOf(Keys.S3_ACCESS_KEY).orElse(Level.S3A_BUCKET);
    givenAbove(keys, Keys.S3_SESSION_TOKEN)
        .map(key -> key + " has no access key beside it. Set all three keys under one prefix.")
        .ifPresent(problems::add);
    if (!usesKms()) {
      Level algorithm = levelOf(Keys.S3_ENCRYPTION_ALGORITHM).orElse(Level.S3A);
      levelOf(Keys.S3_ENCRYPTION_KEY)
          .filter(level -> level.compareTo(algorithm) <= 0)
          .flatMap(level -> givenAt(level, Keys.S3_ENCRYPTION_KEY))
          .map(key -> key + " would not be used. Set fs.pack.s3.encryption.algorithm to SSE-KMS.")
          .ifPresent(problems::add);
    }
    if (s3aAssumesRole() && levelOf(Keys.S3_ROLE_ARN).isEmpty()) {
      problems.add(
          "S3A's providers ask for a role, and none is named. Set fs.s3a.assumed.role.arn.");
    }
    if (isS3as(Keys.S3_PROXY_HOST) && s3aValue("proxy.ssl.enabled").equalsIgnoreCase("true")) {
      problems.add(
          "fs.s3a.proxy.ssl.enabled asks for TLS to the proxy itself, which PackFS cannot do. Set"
              + " fs.pack.s3.proxy.host and fs.pack.s3.proxy.port to a plain HTTP proxy.");
    }
    return problems;
  }

  private Optional<Level> levelOf(Setting<?> setting) {
    for (Level level : Level.values()) {
      if (givenAt(level, setting).isPresent() && counts(level, setting)) {
        return Optional.of(level);
      }
    }
    return Optional.empty();
  }

  private boolean counts(Level level, Setting<?> setting) {
    if (setting.equals(Keys.S3_SESSION_TOKEN)) {
      return levelOf(Keys.S3_ACCESS_KEY).equals(Optional.of(level));
    }
    if (level.isOurs()) {
      return true;
    }
    if (setting.equals(Keys.S3_ROLE_ARN)) {
      return s3aAssumesRole();
    }
    if (setting.equals(Keys.S3_TLS)) {
      return levelOf(Keys.S3_ENDPOINT).filter(Level::isOurs).isEmpty();
    }
    if (setting.equals(Keys.S3_ENCRYPTION_KEY)) {
      // Beside any other algorithm it is a secret key, which must not be sent as an id.
      return usesKms() && algorithmFrom(level).map(Encryption::namesKms).orElse(true);
    }
    Setting<?> owner = Keys.OWNERS.get(setting);
    return owner == null || isS3as(owner);
  }

  /** S3A takes the first provider that has credentials. Our own keys replace all of them. */
  private boolean s3aAssumesRole() {
    String providers = s3aValue(S3A_PROVIDERS);
    boolean hasKeys = levelOf(Keys.S3_ACCESS_KEY).isPresent();
    return providers.contains(ROLE_PROVIDER)
        && !(hasKeys
            && (!isS3as(Keys.S3_ACCESS_KEY) || KEYS_BEFORE_ROLE.matcher(providers).find()));
  }

  private boolean usesKms() {
    return algorithmFrom(Level.VOLUME).filter(Encryption::namesKms).isPresent();
  }

  private Optional<String> algorithmFrom(Level first) {
    return EnumSet.range(first, Level.S3A).stream()
        .flatMap(level -> givenAt(level, Keys.S3_ENCRYPTION_ALGORITHM).stream())
        .findFirst()
        .map(properties::get);
  }

  private boolean isS3as(Setting<?> setting) {
    return levelOf(setting).filter(level -> !level.isOurs()).isPresent();
  }

  private String s3aValue(String name) {
    String ofBucket = properties.getOrDefault(s3aPrefix(Level.S3A_BUCKET) + name, "");
    return ofBucket.isEmpty() ? properties.getOrDefault(s3aPrefix(Level.S3A) + name, "") : ofBucket;
  }

  private Optional<String> givenAbove(Level bound, Setting<?> setting) {
    return Arrays.stream(Level.values())
        .limit(bound.compareTo(Level.VOLUME))
        .flatMap(level -> givenAt(level, setting).stream())
        .findFirst();
  }

  private Optional<String> givenAt(Level level, Setting<?> setting) {
    for (String key : keysAt(level, setting)) {
      String text = properties.get(key);
      // S3A's configurations often hold empty values, which mean "not set".
      if (text != null && !(text.isEmpty() && setting.name.startsWith("s3."))) {
        return Optional.of(key);
      }
    }
    return Optional.empty();
  }

  private List<String> keysAt(Level level, Setting<?> setting) {
    if (level.isOurs()) {
      return List.of(level == Level.VOLUME ? setting.key(volume) : setting.key());
    }
    List<String> keys = new ArrayList<>();
    if (bucket.isPresent()) {
      Keys.s3aNames(setting).forEach(name -> keys.add(s3aPrefix(level) + name));
    }
    return keys;
  }

  private String s3aPrefix(Level level) {
    return level == Level.S3A ? "fs.s3a." : "fs.s3a.bucket." + bucket.orElse("") + ".";
  }
}
