package io.packfs.alluxio;

import alluxio.conf.AlluxioConfiguration;
import alluxio.conf.PropertyKey;
import alluxio.conf.Source;
import alluxio.underfs.UnderFileSystemConfiguration;
import alluxio.util.CommonUtils.ProcessType;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.PackException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a volume's settings from a mount's options, and from this process's own properties. */
final class MountSettings {
  /** Alluxio's keys for S3, by the S3A keys that PackFS falls back to. */
  private static final Map<String, PropertyKey> S3_KEYS =
      Map.of(
          "fs.s3a.access.key", PropertyKey.S3A_ACCESS_KEY,
          "fs.s3a.secret.key", PropertyKey.S3A_SECRET_KEY,
          "fs.s3a.endpoint", PropertyKey.UNDERFS_S3_ENDPOINT,
          "fs.s3a.endpoint.region", PropertyKey.UNDERFS_S3_ENDPOINT_REGION,
          "fs.s3a.path.style.access", PropertyKey.UNDERFS_S3_DISABLE_DNS_BUCKETS,
          "fs.s3a.proxy.host", PropertyKey.UNDERFS_S3_PROXY_HOST,
          "fs.s3a.proxy.port", PropertyKey.UNDERFS_S3_PROXY_PORT,
          "fs.s3a.signing-algorithm", PropertyKey.UNDERFS_S3_SIGNER_ALGORITHM);

  private MountSettings() {}

  static Settings read(String volume, UnderFileSystemConfiguration conf, ProcessType process)
      throws PackException {
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (process == ProcessType.MASTER) {
      properties.put(Keys.HOST.key(), "always");
    }
    String masters = mastersOf(conf);
    if (!masters.isEmpty()) {
      properties.put(Keys.APPLICATION.key(), "alluxio://" + masters);
    }
    S3_KEYS.forEach(
        (ours, theirs) -> {
          if (conf.isSet(theirs)) {
            properties.put(ours, String.valueOf(conf.get(theirs)));
          }
        });
    if (conf.isSet(PropertyKey.UNDERFS_S3_REGION)) {
      properties.putIfAbsent(
          "fs.s3a.endpoint.region", conf.getString(PropertyKey.UNDERFS_S3_REGION));
    }
    if (conf.getBoolean(PropertyKey.UNDERFS_S3_SERVER_SIDE_ENCRYPTION_ENABLED)) {
      properties.put("fs.s3a.encryption.algorithm", "AES256");
    }
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (conf.isReadOnly()) {
      options.put(Keys.READ_ONLY.key(), "true");
    }
    for (PropertyKey key : conf.userKeySet()) {
      // Not what a worker inherits from the master's file, which may hold that machine's address.
      if (key.getName().startsWith("fs.") && conf.isSetByUser(key)) {
        boolean isOption = conf.getSource(key).equals(Source.MOUNT_OPTION);
        (isOption ? options : properties).put(key.getName(), String.valueOf(conf.get(key)));
      }
    }
    // The file's key for this one volume would otherwise win over an option for all volumes.
    Keys.all().stream()
        .filter(setting -> options.containsKey(setting.key()))
        .forEach(setting -> properties.remove(setting.key(volume)));
    properties.putAll(options);
    return Settings.of(volume, properties);
  }

  /**
   * Where a cluster's masters are names it: its own id takes a call to a master, which mounts
   * before it serves. Empty if they are not given, since each process would then name its own
   * machine.
   */
  private static String mastersOf(AlluxioConfiguration conf) {
    if (conf.getBoolean(PropertyKey.ZOOKEEPER_ENABLED)) {
      return conf.getString(PropertyKey.ZOOKEEPER_ADDRESS)
          + conf.getString(PropertyKey.ZOOKEEPER_LEADER_PATH);
    }
    String port = ":" + conf.getInt(PropertyKey.MASTER_RPC_PORT);
    Stream<String> masters = Stream.empty();
    if (conf.isSet(PropertyKey.MASTER_RPC_ADDRESSES)) {
      masters = conf.getList(PropertyKey.MASTER_RPC_ADDRESSES).stream();
    } else if (conf.isSet(PropertyKey.MASTER_EMBEDDED_JOURNAL_ADDRESSES)) {
      masters =
          conf.getList(PropertyKey.MASTER_EMBEDDED_JOURNAL_ADDRESSES).stream()
              .map(journal -> journal.replaceFirst(":\\d+$", port));
    } else if (conf.isSet(PropertyKey.MASTER_HOSTNAME)) {
      masters = Stream.of(conf.getString(PropertyKey.MASTER_HOSTNAME) + port);
    }
    return masters.sorted().collect(Collectors.joining(","));
  }
}
