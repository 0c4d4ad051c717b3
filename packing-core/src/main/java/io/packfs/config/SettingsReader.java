package io.packfs.config;

import com.google.errorprone.annotations.FormatMethod;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks one volume's values out of a set of properties, and gathers every problem with them. */
final class SettingsReader {
  static final String BUILT_IN_VOLUME = "local";
  private static final String BUILT_IN_STORE = "~/.packfs/local";
  static final Pattern VOLUME_NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,127}");

  final Map<String, String> givenForCollection = new TreeMap<>();
  final Map<Setting<?>, String> givenKeys = new HashMap<>();

  private final String volume;
  // A volume's name is a URI's host, in which Hadoop ignores case.
  private final Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<Setting<?>, Object> values = new LinkedHashMap<>();
  private final Map<Setting<?>, String> origins = new HashMap<>();
  private final List<String> problems = new ArrayList<>();

  SettingsReader(String volume, Map<String, String> properties) {
    this.volume = volume;
    properties.forEach(
        (key, text) -> {
          if (key != null && text != null) {
            // Of two spellings of a key, the plain one is the likelier to be an override.
            String plain = Spaces.strip(key);
            if (plain.equals(key) || !this.properties.containsKey(plain)) {
              this.properties.put(plain, Spaces.strip(text));
            }
          }
        });
  }

  Map<Setting<?>, Object> read() throws PackException {
    if (!VOLUME_NAME.matcher(volume).matches()) {
      throw Kind.MISCONFIGURED.failure(
          "\"%s\" is not a volume's name. Use pack://VOLUME/path, such as pack://local/demo, with"
              + " up to 128 letters, digits, '.', '-' and '_' in VOLUME.",
          volume);
    }
    checkSpelling();
    // The store comes first, so its bucket is known when the S3 settings are read.
    Keys.all().forEach(this::readValue);
    checkLag();
    checkErasure();
    checkPair(Keys.S3_ACCESS_KEY, Keys.S3_SECRET_KEY, ", to use the AWS default credential chain");
    checkPair(Keys.S3_PROXY_HOST, Keys.S3_PROXY_PORT, "");
    checkPair(Keys.S3_PROXY_USERNAME, Keys.S3_PROXY_PASSWORD, "");
    problems.addAll(precedence().problems());
    storeWithScheme("s3").ifPresent(store -> checkS3(store.getAuthority()));
    checkStateIsOutsideStore();
    if (!problems.isEmpty()) {
      throw new PackException(Kind.MISCONFIGURED, String.join("\n", problems));
    }
    return values;
  }

  List<String> providedKeys() {
    readValue(Keys.STORE);
    // S3A looks for the algorithm in credential providers too.
    List<String> keys = precedence().candidates(Keys.S3_ENCRYPTION_ALGORITHM);
    Keys.secrets().forEach(secret -> keys.addAll(precedence().candidates(secret)));
    return keys;
  }

  Optional<String> bucket() {
    readValue(Keys.STORE);
    return storeWithScheme("s3").map(URI::getAuthority);
  }

  private Precedence precedence() {
    return new Precedence(volume, properties, storeWithScheme("s3").map(URI::getAuthority));
  }

  private void readValue(Setting<?> setting) {
    Optional<String> key = precedence().winner(setting);
    if (key.isPresent()) {
      String text = properties.getOrDefault(key.get(), "");
      givenKeys.put(setting, key.get());
      parse(setting, key.get(), text);
      if (Keys.OF_COLLECTION.contains(setting)) {
        givenForCollection.put(setting.name, text);
      }
      return;
    }
    if (setting.equals(Keys.STORE)) {
      useDefaultStore();
    } else if (setting.equals(Keys.STATE_DIR)) {
      useDefaultStateDirectory();
    } else {
      setting.defaultText().ifPresent(text -> parse(setting, setting.key(), text));
    }
  }

  private void parse(Setting<?> setting, String key, String text) {
    // A URI may hold a password.
    String shown =
        Keys.secrets().contains(setting) ? "***" : text.replaceFirst("(//|^)[^/].*@", "$1***@");
    String origin = key + " = \"" + shown + "\"";
    origins.put(setting, origin);
    try {
      values.put(setting, setting.parse(text));
    } catch (BadValue e) {
      problems.add(origin + " " + e.getMessage());
    }
  }

  private void useDefaultStore() {
    if (volume.equalsIgnoreCase(BUILT_IN_VOLUME)) {
      parse(Keys.STORE, Keys.STORE.key(volume), BUILT_IN_STORE);
    } else {
      addProblem(
          "The volume \"%s\" has no store. Set %s to file:///dir or s3://bucket/prefix, or"
              + " use the built-in pack://local.",
          volume, Keys.STORE.key(volume));
    }
  }

  private void useDefaultStateDirectory() {
    Path home = Account.home();
    Optional<Path> directory = Account.stateDirectory(home, System.getenv());
    if (directory.isPresent()) {
      parse(Keys.STATE_DIR, Keys.STATE_DIR.key(), directory.get().toString());
    } else {
      addProblem(
          "The home directory \"%s\" is not writable. Set %s to a local directory that"
              + " survives a restart.",
          home, Keys.STATE_DIR.key());
    }
  }

  private void checkSpelling() {
    for (String key : properties.keySet()) {
      if (KeySpelling.isUnknown(key)) {
        addProblem("Unknown key %s. Did you mean %s?", key, KeySpelling.nearest(key, volume));
      }
    }
  }

  private void checkS3(String bucket) {
    problems.addAll(
        S3aRefusals.problems(properties, bucket, Keys.S3_WITHOUT.in(values).orElse(List.of())));
    String endpoint = Keys.S3_ENDPOINT.in(values).orElse("");
    if (bucket.matches(".*--xa?-s3") || endpoint.contains("s3express")) {
      addProblem(
          "%s is on S3 Express, whose listings are not in order, as a journal needs. Use a general"
              + " purpose bucket.",
          origins.get(Keys.STORE));
    }
    if (Keys.S3_FIPS.in(values).orElse(false)
        && !endpoint.matches("(https?://)?(s3\\.amazonaws\\.com|.*fips.*)?")) {
      addProblem(
          "%s asks for FIPS, and %s names another server. Unset one of them.",
          origins.get(Keys.S3_FIPS), origins.get(Keys.S3_ENDPOINT));
    }
  }

  private void checkLag() {
    Optional<Duration> lag = Keys.MAX_LAG.in(values);
    Optional<Duration> interval = Keys.FLUSH_INTERVAL.in(values);
    if (lag.isPresent() && interval.isPresent() && lag.get().compareTo(interval.get()) <= 0) {
      addProblem(
          "%s does not exceed %s, so writers would stall before every flush. Raise the"
              + " first, or lower the second.",
          origins.get(Keys.MAX_LAG), origins.get(Keys.FLUSH_INTERVAL));
    }
  }

  private void checkErasure() {
    Duration needed =
        Settings.leastTimeToErase(
            Keys.GC_INTERVAL.in(values).orElse(Duration.ZERO),
            Keys.GC_GRACE.in(values).orElse(Duration.ZERO));
    if (Keys.GC_ERASE_WITHIN.in(values).orElse(needed).compareTo(needed) < 0) {
      addProblem(
          "%s cannot be met: it takes %s and three times %s. Raise the first, or lower"
              + " the others.",
          origins.get(Keys.GC_ERASE_WITHIN),
          origins.get(Keys.GC_GRACE),
          origins.get(Keys.GC_INTERVAL));
    }
  }

  private void checkPair(Setting<?> first, Setting<?> second, String withNeither) {
    boolean hasFirst = givenKeys.containsKey(first);
    if (storeWithScheme("s3").isPresent() && hasFirst != givenKeys.containsKey(second)) {
      addProblem(
          "%s is half of a pair. Set %s too, or neither%s.",
          origins.get(hasFirst ? first : second), hasFirst ? second : first, withNeither);
    }
  }

  private void checkStateIsOutsideStore() {
    Optional<Path> store = storeWithScheme("file").map(Path::of);
    Optional<Path> state = Keys.STATE_DIR.in(values);
    if (store.isPresent() && state.isPresent() && state.get().startsWith(store.get())) {
      addProblem(
          "%s is inside %s, which may hold nothing but the volume. Give each a directory"
              + " of its own.",
          origins.get(Keys.STATE_DIR), origins.get(Keys.STORE));
    }
  }

  @FormatMethod
  private void addProblem(String format, @Nullable Object... args) {
    problems.add(String.format(format, args));
  }

  private Optional<URI> storeWithScheme(String scheme) {
    return Keys.STORE.in(values).filter(store -> scheme.equals(store.getScheme()));
  }
}
