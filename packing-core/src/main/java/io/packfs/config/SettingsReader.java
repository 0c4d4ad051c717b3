package io.packfs.config;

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

/** Picks one volume's values out of a set of properties, and gathers every problem with them. */
final class SettingsReader {
  private static final String BUILT_IN_VOLUME = "local";
  private static final String BUILT_IN_STORE = "~/.packfs/local";
  private static final Pattern VOLUME_NAME = Pattern.compile("[A-Za-z0-9][\\w.-]{0,127}");

  final Map<String, String> givenForCollection = new TreeMap<>();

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
            this.properties.put(key.strip(), text.strip());
          }
        });
  }

  Map<Setting<?>, Object> read() throws PackException {
    if (!VOLUME_NAME.matcher(volume).matches()) {
      throw new PackException(
          Kind.MISCONFIGURED,
          "\""
              + volume
              + "\" is not a volume's name. Use pack://VOLUME/path, such as"
              + " pack://local/demo, with up to 128 letters, digits, '.', '-' and '_' in VOLUME.");
    }
    checkSpelling();
    // The store comes first, so its bucket is known when the S3 settings are read.
    Keys.all().forEach(this::readValue);
    checkLag();
    checkErasure();
    checkCredentials();
    checkStateIsOutsideStore();
    if (!problems.isEmpty()) {
      throw new PackException(Kind.MISCONFIGURED, String.join("\n", problems));
    }
    return values;
  }

  List<String> secretKeys() {
    readValue(Keys.STORE);
    List<String> keys = new ArrayList<>(keysOf(Keys.S3_ACCESS_KEY));
    keys.addAll(keysOf(Keys.S3_SECRET_KEY));
    return keys;
  }

  /** The keys that may give this setting. The first that is set wins. */
  private List<String> keysOf(Setting<?> setting) {
    List<String> keys = new ArrayList<>(List.of(setting.key(volume), setting.key()));
    String s3aName = Keys.S3A_NAMES.get(setting);
    Optional<URI> store = storeWithScheme("s3");
    if (s3aName != null && store.isPresent()) {
      keys.add("fs.s3a.bucket." + store.get().getAuthority() + "." + s3aName);
      keys.add("fs.s3a." + s3aName);
    }
    return keys;
  }

  private void readValue(Setting<?> setting) {
    for (String key : keysOf(setting)) {
      String text = properties.get(key);
      // S3A's configurations often hold empty values, which mean "not set".
      if (text != null && !(text.isEmpty() && Keys.S3A_NAMES.containsKey(setting))) {
        parse(setting, key, text);
        if (Keys.OF_COLLECTION.contains(setting)) {
          givenForCollection.put(setting.name(), text);
        }
        return;
      }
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
        Keys.SECRETS.contains(setting) ? "***" : text.replaceFirst("(//|^)[^/].*@", "$1***@");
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
      problems.add(
          "The volume \""
              + volume
              + "\" has no store. Set "
              + Keys.STORE.key(volume)
              + " to file:///dir or s3://bucket/prefix, or use the built-in pack://local.");
    }
  }

  private void useDefaultStateDirectory() {
    Path home = Path.of(System.getProperty("user.home", ""));
    Optional<Path> directory = DefaultStateDirectory.find(home, System.getenv());
    if (directory.isPresent()) {
      parse(Keys.STATE_DIR, Keys.STATE_DIR.key(), directory.get().toString());
    } else {
      problems.add(
          "The home directory \""
              + home
              + "\" is not writable. Set "
              + Keys.STATE_DIR.key()
              + " to a local directory that survives a restart.");
    }
  }

  private void checkSpelling() {
    for (String key : properties.keySet()) {
      if (KeySpelling.isUnknown(key)) {
        problems.add(
            "Unknown key " + key + ". Did you mean " + KeySpelling.nearest(key, volume) + "?");
      }
    }
  }

  private void checkLag() {
    Optional<Duration> lag = value(Keys.MAX_LAG);
    Optional<Duration> interval = value(Keys.FLUSH_INTERVAL);
    if (lag.isPresent() && interval.isPresent() && lag.get().compareTo(interval.get()) <= 0) {
      problems.add(
          origins.get(Keys.MAX_LAG)
              + " does not exceed "
              + origins.get(Keys.FLUSH_INTERVAL)
              + ", so writers would stall before every flush. Raise the first, or lower the second.");
    }
  }

  /** One collection finds the dead bytes, one rewrites their blob, and one deletes it. */
  private void checkErasure() {
    Duration needed =
        value(Keys.GC_INTERVAL)
            .orElse(Duration.ZERO)
            .multipliedBy(3)
            .plus(value(Keys.GC_GRACE).orElse(Duration.ZERO));
    if (value(Keys.GC_ERASE_WITHIN).filter(within -> within.compareTo(needed) < 0).isPresent()) {
      problems.add(
          origins.get(Keys.GC_ERASE_WITHIN)
              + " cannot be met: it takes "
              + origins.get(Keys.GC_GRACE)
              + " and three times "
              + origins.get(Keys.GC_INTERVAL)
              + ". Raise the first, or lower the others.");
    }
  }

  private void checkCredentials() {
    boolean hasAccessKey = values.containsKey(Keys.S3_ACCESS_KEY);
    if (storeWithScheme("s3").isPresent()
        && hasAccessKey != values.containsKey(Keys.S3_SECRET_KEY)) {
      Setting<String> given = hasAccessKey ? Keys.S3_ACCESS_KEY : Keys.S3_SECRET_KEY;
      Setting<String> missing = hasAccessKey ? Keys.S3_SECRET_KEY : Keys.S3_ACCESS_KEY;
      problems.add(
          origins.get(given)
              + " is half of a pair. Set "
              + missing.key()
              + " too, or neither, to use the AWS default credential chain.");
    }
  }

  private void checkStateIsOutsideStore() {
    Optional<Path> store = storeWithScheme("file").map(Path::of);
    Optional<Path> state = value(Keys.STATE_DIR);
    if (store.isPresent() && state.isPresent() && state.get().startsWith(store.get())) {
      problems.add(
          origins.get(Keys.STATE_DIR)
              + " is inside "
              + origins.get(Keys.STORE)
              + ", which may hold nothing but the volume. Give each a directory of its own.");
    }
  }

  private Optional<URI> storeWithScheme(String scheme) {
    return value(Keys.STORE).filter(store -> scheme.equals(store.getScheme()));
  }

  private <T> Optional<T> value(Setting<T> setting) {
    return Optional.ofNullable(values.get(setting)).map(setting::cast);
  }
}
