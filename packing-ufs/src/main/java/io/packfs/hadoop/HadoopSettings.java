package io.packfs.hadoop;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.hadoop.store.FileSystemStore;
import io.packfs.hadoop.store.S3aCredentials;
import io.packfs.store.Stores;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.ProviderUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.alias.CredentialProviderFactory;

/** Reads a volume's settings from Hadoop's configuration and credential providers. */
public final class HadoopSettings {
  private static final List<String> PREFIXES = List.of("fs.pack.", "fs.s3a.");
  private static final String PROVIDERS = CredentialProviderFactory.CREDENTIAL_PROVIDER_PATH;
  private static final String S3A_PROVIDERS = "security.credential.provider.path";

  private HadoopSettings() {}

  /** The settings of the volume that a {@code pack:} URI names. */
  public static Settings read(URI uri, Configuration conf) throws PackException {
    return read(new VolumePaths(uri).volume, conf, false);
  }

  static Settings read(String volume, Configuration conf, boolean mustBeStrict)
      throws PackException {
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Map.Entry<String, String> property : conf) {
      String key = property.getKey();
      // Not only at its start, where a no-break space may come first.
      if (PREFIXES.stream().anyMatch(key::contains)) {
        // Unlike the entry's value, this has ${variables} expanded.
        properties.put(key, conf.get(key));
      }
    }
    if (mustBeStrict) {
      properties.put(Keys.DURABILITY.key(volume), "strict");
    }
    addProvidedSecrets(volume, conf, properties);
    Settings settings = Settings.of(volume, properties);
    UserGroupInformation user = HadoopUser.current();
    // Hadoop's stores know the user, and a proxy user may have credentials of its own for any.
    boolean isOwn = FileSystemStore.serves(settings.store()) || user.getRealUser() != null;
    Stores.User storeUser = () -> isOwn ? user.toString() : "";
    return settings.withAttachments(
        FileSystemStore.opener(conf, user), new S3aCredentials(conf, user), storeUser);
  }

  private static void addProvidedSecrets(
      String volume, Configuration conf, Map<String, String> properties) throws PackException {
    String providers = providersIn(conf, Settings.bucket(volume, properties));
    if (providers.isEmpty()) {
      return;
    }
    Configuration withProviders = new Configuration(conf);
    withProviders.set(PROVIDERS, providers);
    try {
      // A key store that is itself on PackFS would need these very secrets.
      Configuration usable =
          ProviderUtils.excludeIncompatibleCredentialProviders(withProviders, PackFileSystem.class);
      for (String key : Settings.providedKeys(volume, properties)) {
        char[] secret = usable.getPasswordFromCredentialProviders(key);
        if (secret != null) {
          properties.put(key, new String(secret));
        }
      }
    } catch (IOException | IllegalArgumentException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw Kind.MISCONFIGURED.failure(
          e,
          "Cannot read the credential providers %s: %s. Check %s.",
          providers,
          cause.getMessage(),
          PROVIDERS);
    }
  }

  /** S3A's own providers come first, as they do for S3A. */
  private static String providersIn(Configuration conf, Optional<String> bucket) {
    String s3a =
        bucket
            .map(name -> conf.getTrimmed("fs.s3a.bucket." + name + "." + S3A_PROVIDERS))
            .orElse(conf.getTrimmed("fs.s3a." + S3A_PROVIDERS, ""));
    String common = conf.getTrimmed(PROVIDERS, "");
    return s3a.isEmpty() || common.isEmpty() ? s3a + common : s3a + "," + common;
  }
}
