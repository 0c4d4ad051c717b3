package io.packfs.config;

import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every setting. Validation, docs/configuration.md and conf/core-site.xml come from here. */
public final class Keys {
  /** How a process stores the bytes that it writes. */
  public enum Compression {
    NONE,
    ZSTD
  }

  /** What has happened to a change by the time its call returns. */
  public enum Durability {
    /** It is on local disk, and reaches the bucket with the next blob or barrier. */
    BUFFERED,
    /** It is in the bucket. */
    STRICT
  }

  /** Whether a process may run a volume's master and worker. */
  public enum Hosting {
    /** When no other process does. */
    AUTO,
    NEVER,
    ALWAYS
  }

  private static final List<Setting<?>> DECLARED = new ArrayList<>();
  private static final List<Setting<?>> SECRETS = new ArrayList<>();

  public static final Setting<URI> STORE =
      optional(
          "store",
          Locations::store,
          "Where the volume is kept: `file:///dir`, `s3://bucket/prefix`, or a directory of another"
              + " Hadoop file system, such as `hdfs://namenode/dir` or `gs://bucket/dir`. Required, except for"
              + " the volume `local`, which defaults to `~/.packfs/local`.");

  public static final Setting<String> S3_ENDPOINT =
      optional(
          "s3.endpoint",
          Locations::endpoint,
          "The S3 server, if it is not AWS: `https://HOST` or `http://HOST:PORT`.");

  public static final Setting<String> S3_REGION = text("s3.region", "The bucket's region.");

  public static final Setting<Boolean> S3_PATH_STYLE_ACCESS =
      declare(
          "s3.path.style.access",
          Syntax::trueOrFalse,
          "false",
          "Whether to name the bucket in the path, not in the host name. Most servers other than"
              + " AWS need `true`.");

  public static final Setting<Boolean> S3_CROSS_REGION =
      flag(
          "s3.cross.region.access.enabled",
          true,
          "Whether to follow AWS to the bucket's region, if that is not the one that is set.");

  public static final Setting<Boolean> S3_TLS =
      flag("s3.connection.ssl.enabled", true, "Whether an endpoint without a scheme has HTTPS.");

  public static final Setting<Boolean> S3_FIPS =
      flag("s3.endpoint.fips", false, "Whether to use AWS's FIPS endpoint of the region.");

  public static final Setting<Boolean> S3_REQUESTER_PAYS =
      flag("s3.requester.pays.enabled", false, "Whether to agree to pay in another's bucket.");

  public static final Setting<String> S3_ACL =
      optional(
          "s3.acl.default",
          Syntax::cannedAcl,
          "A canned ACL for every object, such as `BucketOwnerFullControl`.");

  public static final Setting<List<String>> S3_WITHOUT =
      optional(
          "s3.without",
          Syntax::names,
          "Those of S3A's settings that PackFS refuses, and should go without instead.");

  public static final Setting<List<String>> S3_PROVIDERS =
      optional(
          "s3.aws.credentials.provider",
          Syntax::names,
          "The classes to ask for credentials, in order, as S3A takes them.");

  public static final Setting<String> S3_ACCESS_KEY =
      secretText(
          "s3.access.key",
          "The access key. Without one, S3A's providers or the AWS default chain apply.");

  public static final Setting<String> S3_SECRET_KEY =
      secretText("s3.secret.key", "The secret that goes with the access key.");

  public static final Setting<String> S3_SESSION_TOKEN =
      secretText("s3.session.token", "The token that goes with a temporary access key.");

  public static final Setting<String> S3_ROLE_ARN =
      text("s3.assumed.role.arn", "A role to assume with the credentials.");

  public static final Setting<String> S3_ROLE_EXTERNAL_ID =
      secretText(
          "s3.assumed.role.external.id", "The external id that the role's trust policy asks for.");

  public static final Setting<String> S3_ROLE_SESSION_NAME =
      declare(
          "s3.assumed.role.session.name",
          Syntax.text(),
          "packfs",
          "The name of the role's sessions.");

  public static final Setting<String> S3_ROLE_POLICY =
      text(
          "s3.assumed.role.policy",
          "A policy, in JSON, that narrows what the role's sessions may do.");

  public static final Setting<List<String>> S3_ROLE_PROVIDERS =
      optional(
          "s3.assumed.role.credentials.provider",
          Syntax::names,
          "The classes to ask for the credentials that assume S3A's role.");

  public static final Setting<String> S3_STS_REGION =
      text("s3.assumed.role.sts.endpoint.region", "The region of STS, if not the bucket's.");

  public static final Setting<String> S3_STS_ENDPOINT =
      optional(
          "s3.assumed.role.sts.endpoint",
          Locations::endpoint,
          "The STS server, for a role or a web identity. The default is AWS's, in the bucket's"
              + " region.");

  public static final Setting<Encryption> S3_ENCRYPTION_ALGORITHM =
      declare(
          "s3.encryption.algorithm",
          Encryption::parse,
          "none",
          "Server-side encryption of every object: `AES256`, `SSE-KMS` or `DSSE-KMS`. With `none`,"
              + " the bucket's default applies.");

  public static final Setting<String> S3_ENCRYPTION_KEY =
      secretText(
          "s3.encryption.key",
          "The KMS key's id or ARN. Without one, S3 uses the key that AWS manages.");

  public static final Setting<String> S3_PROXY_HOST =
      optional(
          "s3.proxy.host",
          Locations.host("fs.pack.s3.proxy.port"),
          "An HTTP proxy for S3 and STS.");

  public static final Setting<Integer> S3_PROXY_PORT =
      optional("s3.proxy.port", Syntax.count(1, 65_535), "The proxy's port.");

  public static final Setting<String> S3_PROXY_USERNAME =
      secretText("s3.proxy.username", "The user, for a proxy that asks for one.");

  public static final Setting<String> S3_PROXY_PASSWORD =
      secretText("s3.proxy.password", "That user's password.");

  public static final Setting<Path> S3_CA_FILE =
      optional(
          "s3.ca.file",
          Locations::directory,
          "A PEM file of certificate authorities to trust for S3 and STS, beside the JVM's.");

  public static final Setting<String> GCS_ENDPOINT =
      optional(
          "gcs.endpoint",
          Locations::endpoint,
          "The server of a `gs://` store, if it is not Google's. One with `http://` gets no token.");

  public static final Setting<String> AZURE_CONNECTION_STRING =
      secretText(
          "azure.connection.secret",
          "The connection string for a `wasbs://` store. Without one, Azure's"
              + " default credentials apply.");

  public static final Setting<Path> STATE_DIR =
      declare(
          "state.dir",
          Locations::directory,
          "~/.packfs/state",
          "The local directory for the spool and the LevelDB tables. Without a writable home, the"
              + " default is in the container's local directory.");

  public static final Setting<Durability> DURABILITY =
      declare(
          "durability",
          Syntax.oneOf(Durability.class),
          "buffered",
          "With `buffered`, a close returns once the file is in the local spool. With `strict`,"
              + " every close, `hflush` and namespace change waits for the bucket.");

  public static final Setting<CommitPatterns> COMMIT_PATTERNS =
      declare(
          "commit.patterns",
          CommitPatterns::parse,
          "staging:_temporary, staging:.spark-staging-*, staging:.hive-staging*, marker:_SUCCESS,"
              + " log:_delta_log/#.json, log:_delta_log/*commits/#.*.json,"
              + " log:*.metadata.json, log:*.metadata.json.gz,"
              + " log:offsets/#, log:commits/#, log:_spark_metadata/#,"
              + " log:_spark_metadata/#.compact, log:chk-#/_metadata,"
              + " log:savepoint-*/_metadata, log:snapshot/snapshot-#, log:schema/schema-#,"
              + " log:.hoodie/#*commit, log:.hoodie/timeline/#*commit,"
              + " log:*delta_#######_#######*/*, log:base_#######*/*, draft:._WIP_*, outbox:.hive-staging*,"
              + " staging:tmp/presto-*/*-*-*-*-*, outbox:tmp/presto-*/*-*-*-*-*",
          "The paths that make a call a commit, or `none`. Each matches whole names at the end of a"
              + " path; `*` is any text and each `#` one digit or more. The durability page explains them.");

  public static final Setting<String> APPLICATION =
      text(
          "application",
          "A name that all processes of one application share, so that others' crashes do not fail"
              + " its commits. The default is Spark's or YARN's id for it, if there is one.");

  public static final Setting<Duration> LOSS_HOLD =
      time(
          "loss.hold",
          "7d",
          "1m",
          "How long a loss stays on record, and keeps the blobs that may hold older copies. It must"
              + " be longer than any job.");

  public static final Setting<Long> BLOB_SIZE =
      size("blob.size", "1g", "64k", "5g", "The largest blob.");

  public static final Setting<Duration> FLUSH_INTERVAL =
      time("flush.interval", "5s", "1ms", "The longest wait before buffered files are packed.");

  public static final Setting<Duration> MAX_LAG =
      time(
          "max.lag",
          "60s",
          "1ms",
          "Writers wait while the oldest change not in the bucket is older than this. It must"
              + " exceed `flush.interval`.");

  public static final Setting<Duration> TIMEOUT =
      time("timeout", "5m", "1ms", "How long a call waits for the store or a master.");

  public static final Setting<Duration> GC_GRACE =
      time(
          "gc.grace",
          "1h",
          "0",
          "How long a dead blob, an old checkpoint and its journal stay, for readers that still use"
              + " them.");

  public static final Setting<Duration> GC_INTERVAL =
      time("gc.interval", "1h", "1s", "The least time between two collections in the background.");

  public static final Setting<Long> GC_RATE =
      size("gc.rate", "32m", "64k", "1t", "The most bytes a second that such a collection moves.");

  public static final Setting<Duration> GC_HORIZON =
      time(
          "gc.horizon",
          "90d",
          "0",
          "A blob is rewritten if that costs less than keeping its dead bytes for this long.");

  public static final Setting<Duration> GC_ERASE_WITHIN =
      optional(
          "gc.erase.within",
          Quantity.time("1s"),
          "Deleted bytes leave the bucket within this time, whatever that costs, while a master"
              + " runs. It must be at least `gc.grace` and three times `gc.interval`.");

  public static final Setting<Boolean> TIERING =
      optional(
          "tiering",
          Syntax::trueOrFalse,
          "Whether the store has the classes Standard-IA and Glacier Instant Retrieval, for files"
              + " under a hint. The default is `true` on AWS, and `false` anywhere else.");

  public static final Setting<Tariff> PRICE_STANDARD =
      tariff(
          "price.standard",
          Tariff.STANDARD,
          "S3 Standard's prices in dollars: a GB-month, 1,000 PUTs, 1,000 GETs and a GB read, and"
              + " then the least days that are billed.");

  public static final Setting<Tariff> PRICE_STANDARD_IA =
      tariff(
          "price.standard.ia",
          "storage=0.0125,put=0.01,get=0.001,retrieval=0.01,days=30",
          "The same for Standard-IA.");

  public static final Setting<Tariff> PRICE_GLACIER_IR =
      tariff(
          "price.glacier.ir",
          "storage=0.004,put=0.02,get=0.01,retrieval=0.03,days=90",
          "The same for Glacier Instant Retrieval.");

  public static final Setting<Long> SPOOL_SIZE =
      size("spool.size", "8g", "1m", "1p", "The most local disk for buffered files.");

  public static final Setting<Long> CACHE_SIZE =
      optional(
          "cache.size",
          Quantity.size("0", "1t"),
          "The most memory for the process's read cache. From `0` to `1t`. The default is a"
              + " quarter of the JVM's largest heap, and at most `512m`.");

  public static final Setting<Long> LARGE_FILE_SIZE =
      size("large.file.size", "16m", "64k", "32m", "A file this large skips the spool.");

  public static final Setting<Compression> COMPRESSION =
      declare(
          "compression",
          Syntax.oneOf(Compression.class),
          "none",
          "With `zstd`, this process compresses what it writes, where that saves space. With `none`"
              + " it does not. Every process reads both.");

  public static final Setting<Integer> PACKING_THREADS =
      declare(
          "packing.threads",
          Syntax.count(1, 1024),
          "16",
          "How many uploads run at once. From 1 to 1024.");

  public static final Setting<String> POLICY =
      declare(
          "policy",
          Syntax.text(),
          "directory",
          "The order of files in a blob: `directory` (by parent, then name), `arrival`, or the"
              + " name of a policy class.");

  public static final Setting<Hosting> HOST =
      declare(
          "host",
          Syntax.oneOf(Hosting.class),
          "auto",
          "Whether this process may run the master and a worker. With `auto`, it hosts when nobody"
              + " does, and hands over when idle. With `always`, it takes over from an `auto` host"
              + " and never hands over. With `never`, it is only a client.");

  public static final Setting<Integer> COPIES =
      declare(
          "copies",
          Syntax.count(1, 5),
          "2",
          "On how many machines a change is held until it is in the bucket, where daemons run on"
              + " that many. From 1 to 5. The master's value counts.");

  public static final Setting<String> LOCATION =
      optional(
          "location",
          Locations::rackAndMachine,
          "Where this process runs, as `/RACK/MACHINE`. By default processes share a machine if they"
              + " share a kernel, and a daemon's rack is what Hadoop's topology mapping says.");

  public static final Setting<Boolean> READ_ONLY =
      declare(
          "read.only",
          Syntax::trueOrFalse,
          "false",
          "Whether to read from the bucket alone, with no master, and never write to it. Such a"
              + " client lags by about two flush intervals.");

  public static final Setting<String> BIND_ADDRESS =
      optional(
          "bind.address",
          Locations.host("fs.pack.port"),
          "The address to listen on. The default is loopback if the store is a local directory or"
              + " its server is on loopback, and otherwise all addresses.");

  public static final Setting<String> ADVERTISED_ADDRESS =
      optional(
          "advertised.address",
          Locations::reachableHost,
          "The host name or address at which other processes reach this one. The default is the"
              + " bind address, unless that is all addresses: then the pod's IP on Kubernetes,"
              + " `NM_HOST` on YARN, and otherwise this machine's non-loopback address.");

  public static final Setting<Integer> PORT =
      declare(
          "port",
          Syntax.count(0, 65_535),
          "0",
          "The TCP port to listen on. With `0`, any free port.");

  public static final Setting<String> WEB_ADDRESS =
      declare(
          "web.address",
          Locations.host("fs.pack.web.port"),
          "127.0.0.1",
          "The address of the web page, the health route and the metrics. On any but loopback,"
              + " all three need the token.");

  public static final Setting<Integer> WEB_PORT =
      optional(
          "web.port",
          Syntax.count(-1, 65_535),
          "Their TCP port. With `0`, any free port, and with `-1`, none. If it is not set, `packfs"
              + " master` uses 9750, or any free port if that is taken, and other hosts use none.");

  public static final Setting<String> WEB_TOKEN =
      secret(
          "web.token",
          Syntax::token,
          "The secret that all three ask of every visitor: 16 or more ASCII characters, with no"
              + " spaces. If it is not set, the master makes one and keeps it in `state.dir`, and"
              + " on loopback only the page needs it.");

  public static final Setting<String> GATEWAY_ADDRESS =
      declare(
          "gateway.address",
          Locations.host("fs.pack.gateway.port"),
          "127.0.0.1",
          "The address at which `packfs gateway` listens.");

  public static final Setting<Integer> GATEWAY_PORT =
      declare(
          "gateway.port",
          Syntax.count(0, 65_535),
          "9760",
          "Its TCP port. With `0`, any free port.");

  public static final Setting<String> GATEWAY_ACCESS_KEY =
      secret(
          "gateway.access.key",
          Syntax::accessKey,
          "The access key that its clients sign with. If neither it nor the secret is set, the"
              + " gateway makes a pair and keeps it in `state.dir`.");

  public static final Setting<String> GATEWAY_SECRET_KEY =
      secretText("gateway.secret.key", "The secret that goes with it.");

  public static final Setting<Path> GATEWAY_CERTIFICATE =
      optional(
          "gateway.certificate",
          Locations::directory,
          "A PEM file with the gateway's certificate and its chain. With it, the gateway serves"
              + " only HTTPS.");

  public static final Setting<Path> GATEWAY_CERTIFICATE_KEY =
      optional(
          "gateway.certificate.key",
          Locations::directory,
          "A PEM file with that certificate's private key, in PKCS #8. The default is the"
              + " certificate's file.");

  public static final Setting<String> GATEWAY_DOMAIN =
      declare(
          "gateway.domain",
          Locations.host("fs.pack.gateway.port"),
          "localhost",
          "A request to the host `VOLUME.DOMAIN` names its bucket there, and not in its path.");

  public static final Setting<Duration> GATEWAY_UPLOAD_EXPIRY =
      time(
          "gateway.upload.expiry",
          "7d",
          "1s",
          "A multipart upload that is not completed within this time is removed.");

  /** Each of these falls back to S3A's key only if the setting that it belongs to did. */
  static final Map<Setting<?>, Setting<?>> OWNERS =
      Map.of(
          S3_ROLE_EXTERNAL_ID, S3_ROLE_ARN,
          S3_ROLE_SESSION_NAME, S3_ROLE_ARN,
          S3_ROLE_POLICY, S3_ROLE_ARN,
          S3_PROXY_PORT, S3_PROXY_HOST,
          S3_PROXY_USERNAME, S3_PROXY_HOST,
          S3_PROXY_PASSWORD, S3_PROXY_HOST);

  /** Where S3A's name is not ours, or it has an older one too, or none. */
  private static final Map<Setting<?>, List<String>> OTHER_S3A_NAMES =
      Map.of(
          S3_REGION,
          List.of("endpoint.region"),
          S3_ENCRYPTION_ALGORITHM,
          List.of("encryption.algorithm", "server-side-encryption-algorithm"),
          S3_ENCRYPTION_KEY,
          List.of("encryption.key", "server-side-encryption.key"),
          S3_CA_FILE,
          List.of(),
          S3_WITHOUT,
          List.of());

  /** What the process that asks for a collection may set, whoever the master is. */
  static final List<Setting<?>> OF_COLLECTION =
      List.of(
          GC_GRACE,
          GC_HORIZON,
          GC_ERASE_WITHIN,
          TIERING,
          PRICE_STANDARD,
          PRICE_STANDARD_IA,
          PRICE_GLACIER_IR);

  private Keys() {}

  /** All settings, in the order of their declarations. */
  public static List<Setting<?>> all() {
    return List.copyOf(DECLARED);
  }

  static List<Setting<?>> secrets() {
    return List.copyOf(SECRETS);
  }

  /** What follows {@code fs.s3a.} in the keys that a setting falls back to. */
  static List<String> s3aNames(Setting<?> setting) {
    return setting.name.startsWith("s3.")
        ? OTHER_S3A_NAMES.getOrDefault(setting, List.of(setting.name.substring("s3.".length())))
        : List.of();
  }

  private static Setting<Long> size(
      String name, String defaultText, String least, String most, String description) {
    String range = " From `" + least + "` to `" + most + "`.";
    return declare(name, Quantity.size(least, most), defaultText, description + range);
  }

  private static Setting<Tariff> tariff(String name, String defaultText, String description) {
    return declare(name, Tariff::new, defaultText, description);
  }

  private static Setting<Duration> time(
      String name, String defaultText, String least, String description) {
    return declare(name, Quantity.time(least), defaultText, description);
  }

  private static Setting<Boolean> flag(String name, boolean usual, String description) {
    return declare(name, Syntax::trueOrFalse, String.valueOf(usual), description);
  }

  private static Setting<String> text(String name, String description) {
    return optional(name, Syntax.text(), description);
  }

  private static Setting<String> secretText(String name, String description) {
    return secret(name, Syntax.text(), description);
  }

  private static <T> Setting<T> secret(String name, Syntax<T> syntax, String description) {
    Setting<T> setting = optional(name, syntax, description);
    SECRETS.add(setting);
    return setting;
  }

  private static <T> Setting<T> optional(String name, Syntax<T> syntax, String description) {
    return declare(name, syntax, null, description);
  }

  private static <T> Setting<T> declare(
      String name, Syntax<T> syntax, @Nullable String defaultText, String description) {
    Setting<T> setting = new Setting<>(name, syntax, defaultText, description);
    DECLARED.add(setting);
    return setting;
  }
}
