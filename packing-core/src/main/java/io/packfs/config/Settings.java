package io.packfs.config;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One volume's settings: parsed, checked and immutable. */
public final class Settings {
  private final String volume;
  private final Map<Setting<?>, Object> values;
  private final Map<String, String> givenForCollection;
  private final Map<Setting<?>, String> givenKeys;
  private final List<Object> attachments;

  private Settings(
      String volume,
      Map<Setting<?>, Object> values,
      Map<String, String> givenForCollection,
      Map<Setting<?>, String> givenKeys,
      List<Object> attachments) {
    this.givenKeys = givenKeys;
    this.givenForCollection = givenForCollection;
    this.volume = volume;
    this.values = values;
    this.attachments = attachments;
  }

  /**
   * Reads the settings of {@code volume} from {@code properties}, which may hold others' keys too.
   *
   * @throws PackException of kind {@code MISCONFIGURED}, with one line for each problem
   */
  public static Settings of(String volume, Map<String, String> properties) throws PackException {
    SettingsReader reader = new SettingsReader(volume, properties);
    return new Settings(
        volume, reader.read(), Map.copyOf(reader.givenForCollection), reader.givenKeys, List.of());
  }

  /** Equal settings that carry what no text can, such as a way to open a Hadoop store. */
  public Settings withAttachments(Object... things) {
    return new Settings(volume, values, givenForCollection, givenKeys, List.of(things));
  }

  /** Equal settings, under which nothing is written to the store. */
  public Settings asReadOnly() {
    return with(Keys.READ_ONLY, true);
  }

  /** These settings, with calls that wait no longer than {@code most}. */
  public Settings withTimeoutOfAtMost(Duration most) {
    return with(Keys.TIMEOUT, Collections.min(List.of(most, get(Keys.TIMEOUT))));
  }

  private <T> Settings with(Setting<T> setting, T value) {
    Map<Setting<?>, Object> changed = new LinkedHashMap<>(values);
    changed.put(setting, value);
    return new Settings(volume, changed, givenForCollection, givenKeys, attachments);
  }

  /** The settings of collection that were given and not left at their defaults, by name. */
  public Map<String, String> givenForCollection() {
    return givenForCollection;
  }

  /** These settings under another process's {@link #givenForCollection}. */
  public Settings forCollection(Map<String, String> given) throws PackException {
    Map<Setting<?>, Object> merged = new LinkedHashMap<>(values);
    for (Setting<?> setting : Keys.OF_COLLECTION) {
      String text = given.get(setting.name);
      try {
        if (text != null) {
          merged.put(setting, setting.parse(text));
        }
      } catch (BadValue e) {
        throw Kind.MISCONFIGURED.failure("%s %s", setting, e.getMessage());
      }
    }
    return new Settings(volume, merged, givenForCollection, givenKeys, attachments);
  }

  public <T> Optional<T> attachment(Class<T> type) {
    return attachments.stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  /** One collection notes the holes, one rewrites their blob, and one deletes it. */
  public static Duration leastTimeToErase(Duration interval, Duration grace) {
    return interval.multipliedBy(3).plus(grace);
  }

  public static boolean isVolumeName(@Nullable String name) {
    return name != null && SettingsReader.VOLUME_NAME.matcher(name).matches();
  }

  /** Every key to ask a credential provider for. */
  public static List<String> providedKeys(String volume, Map<String, String> properties) {
    return new SettingsReader(volume, properties).providedKeys();
  }

  /** The volume's bucket, if its store is on S3. */
  public static Optional<String> bucket(String volume, Map<String, String> properties) {
    return new SettingsReader(volume, properties).bucket();
  }

  /** The key that gave a setting, ours or S3A's. For one that was not given, ours. */
  public String keyOf(Setting<?> setting) {
    return givenKeys.getOrDefault(setting, setting.key());
  }

  /** Whether this is {@code pack://local}, which is there without being set up. */
  public boolean isBuiltIn() {
    return volume.equalsIgnoreCase(SettingsReader.BUILT_IN_VOLUME);
  }

  public String volume() {
    return volume;
  }

  /** {@code file:///dir}, {@code s3://bucket[/prefix]} or a Hadoop URI, with no trailing slash. */
  public URI store() {
    return get(Keys.STORE);
  }

  /** The value of a setting that always has one. For the others, use {@link #find}. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow(() -> new NoSuchElementException(setting + " is not set"));
  }

  public <T> Optional<T> find(Setting<T> setting) {
    return setting.in(values);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Settings
        && volume.equals(((Settings) other).volume)
        && values.equals(((Settings) other).values);
  }

  @Override
  public int hashCode() {
    return 31 * volume.hashCode() + values.hashCode();
  }

  /** Safe to log. */
  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ", "pack://" + volume + " {", "}");
    values.forEach(
        (setting, value) ->
            text.add(setting.name + "=" + (Keys.secrets().contains(setting) ? "***" : value)));
    return text.toString();
  }
}
