package io.packfs.store;

import static io.packfs.store.StoreChecks.text;
import static io.packfs.testkit.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException.Kind;
import io.packfs.format.RaceProbe;
import io.packfs.store.FakeAws.Accepted;
import io.packfs.testkit.MemoryStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A setup that works for S3A reaches the same bucket as the same user, or is refused by name. */
class AsS3aTest {
  private static final String S3A = "org.apache.hadoop.fs.s3a.";
  private static final String PROFILE = "com.amazonaws.auth.profile.ProfileCredentialsProvider";

  @TempDir private Path home;
  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, String> variables = new HashMap<>();
  private ForeignCredentials foreign = (bucket, name) -> List.of();
  private FakeAws aws;

  @BeforeEach
  void start() throws IOException {
    aws = new FakeAws();
    properties.put("fs.pack.store", "s3://bucket/p");
    set("proxy.host", "127.0.0.1");
    set("proxy.port", "" + aws.port());
    set("connection.ssl.enabled", "false");
    set("access.key", "keys");
    set("secret.key", "keys-secret");
    variables.put("AWS_CONFIG_FILE", home.resolve("config").toString());
    variables.put("AWS_SHARED_CREDENTIALS_FILE", home.resolve("credentials").toString());
    variables.put("PATH", home.toString());
  }

  @AfterEach
  void stop() {
    aws.close();
  }

  @ParameterizedTest
  @CsvSource({"'', ''", "s3.amazonaws.com, ''", "s3.amazonaws.com, us-east-2", "'', us-east-2"})
  void theBucketsRegionIsFoundOnce(String endpoint, String region) throws IOException {
    set("endpoint", endpoint);
    set("endpoint.region", region);
    try (ObjectStore store = open()) {
      store.put("a", text("a"));
      store.list("", "");
    }

    assertThat(aws.refusals).containsExactly("PermanentRedirect");
    assertThat(aws.accepted).map(Accepted::host).containsOnly("bucket.s3.eu-west-1.amazonaws.com");
  }

  @Test
  void aHeadFindsItTooAndTheUsersOwnRegionIsOnlyAGuess() throws IOException {
    System.setProperty("aws.region", "ap-south-1");
    try (ObjectStore store = open()) {
      assertThat(store.stat("a")).isPresent();
    } finally {
      System.clearProperty("aws.region");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "bucket.vpce-1a2b.s3.eu-west-1.vpce.amazonaws.com, ''",
    "s3.example.internal, eu-west-1",
  })
  void anEndpointIsSignedForItsRegionAtOnce(String endpoint, String region) throws IOException {
    set("endpoint", endpoint);
    set("endpoint.region", region);

    assertThat(put().host()).isEqualTo("bucket." + endpoint);
    assertThat(aws.refusals).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"cross.region.access.enabled, false", "endpoint, s3.example.internal"})
  void aRegionThatMayNotChangeIsNamed(String key, String value) {
    set("endpoint.region", "us-east-2");
    set(key, value);

    assertFails(Kind.MISCONFIGURED, this::put).hasMessageContaining("region to eu-west-1");
  }

  @Test
  void aWrongSecretIsRefused() {
    set("secret.key", "wrong");

    assertFails(Kind.ACCESS_DENIED, this::put).hasMessageContaining("SignatureDoesNotMatch");
  }

  @Test
  void fipsRequesterPaysAndAnAclAreHonoured() throws IOException {
    set("endpoint.fips", "true");
    set("requester.pays.enabled", "true");
    set("acl.default", "BucketOwnerFullControl");
    try (ObjectStore store = open()) {
      store.put("a", text("a"));
      store.stat("a");
      store.list("", "");
      store.delete("a");
    }

    assertThat(aws.accepted)
        .hasSize(4)
        .allMatch(each -> each.host().equals("bucket.s3-fips.eu-west-1.amazonaws.com"))
        .allMatch(each -> "requester".equals(each.headers().getFirst("x-amz-request-payer")));
    assertThat(aws.accepted.get(0).headers().getFirst("x-amz-acl"))
        .isEqualTo("bucket-owner-full-control");
  }

  @ParameterizedTest
  @CsvSource({
    "bucket.bucket., accesspoint.arn, arn:aws:s3:eu-west-1:123456789012:accesspoint/a",
    "'', delegation.token.binding, a.Binding",
    "'', create.storage.class, intelligent_tiering",
    "'', signing-algorithm, S3SignerType"
  })
  void whatCannotBeHonouredIsRefusedUntilItIsWaived(String scope, String name, String value)
      throws IOException {
    set(scope + name, value);
    assertFails(Kind.MISCONFIGURED, this::put).hasMessageContaining("fs.s3a." + scope + name);

    properties.put("fs.pack.s3.without", name);

    assertThat(put().accessKey()).isEqualTo("keys");
  }

  @Test
  void s3ExpressIsRefused() {
    properties.put("fs.pack.store", "s3://logs--use1-az4--x-s3/p");

    assertFails(Kind.MISCONFIGURED, this::put).hasMessageContaining("S3 Express");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerGetsAnMd5UntilItShowsThatItChecksTheCrc(boolean checks) throws IOException {
    set("endpoint", "s3.example.internal");
    aws.repeatsCrc = checks;
    try (ObjectStore store = open()) {
      store.put("a", text("a"));
      store.put("b", text("a"));
    }

    String md5 = "DMF1ucDxtqgxw5niaXcmYQ==";
    assertThat(aws.accepted)
        .map(each -> each.headers().getFirst("Content-MD5"))
        .containsExactly(md5, checks ? null : md5);
  }

  @Test
  void aStoreThatChecksANameBeforeItTakesItFailsTheProbe() throws IOException {
    MemoryStore sound = new MemoryStore();
    ObjectStore careless =
        new StoreLayer(sound) {
          @Override
          public boolean putIfAbsent(String key, Content content) throws IOException {
            boolean absent = sound.stat(key).isEmpty();
            if (absent) {
              sound.put(key, Content.of(content.open().readAllBytes()));
            }
            return absent;
          }

          @Override
          protected <T> T send(Request kind, String key, Task<T> request) throws IOException {
            return request.run();
          }
        };

    RaceProbe.run(sound, Environment.system());
    assertFails(Kind.MISCONFIGURED, () -> RaceProbe.run(careless, Environment.system()))
        .hasMessageContaining("when requests race");
    assertThat(sound.list("", "")).isEmpty();
  }

  @Test
  void theProvidersAreAskedInTheirOrder() throws IOException {
    Files.writeString(
        home.resolve("credentials"),
        "[work]\naws_access_key_id=profile\naws_secret_access_key=profile-secret\n");
    Files.writeString(home.resolve("config"), "; notes\n[profile work]\nregion = eu-west-1\n");
    variables.put("AWS_PROFILE", "work");
    String simple = S3A + "SimpleAWSCredentialsProvider";

    assertThat(userWith(PROFILE + ", " + simple)).isEqualTo("profile");
    assertThat(userWith("com.example.Vault, " + simple + "," + PROFILE)).isEqualTo("keys");
    assertThat(userWith(S3A + "TemporaryAWSCredentialsProvider," + PROFILE)).isEqualTo("profile");
    assertThat(userWith(S3A + "AnonymousAWSCredentialsProvider")).isEqualTo("anonymous");
    foreign = (bucket, name) -> List.of(name, name + "-secret", "token");
    assertThat(userWith("com.example.Vault, " + simple)).isEqualTo("com.example.Vault");
    properties.put("fs.pack.s3.access.key", "own");
    properties.put("fs.pack.s3.secret.key", "own-secret");
    assertThat(userWith(PROFILE)).isEqualTo("own");
  }

  @Test
  void aProviderThatCannotBeLoadedIsNotPassedOver() {
    foreign =
        (bucket, name) -> {
          throw new IOException("no such class");
        };

    assertFails(
            Kind.MISCONFIGURED, () -> userWith("a.Vault," + S3A + "SimpleAWSCredentialsProvider"))
        .hasMessageContainingAll("a.Vault", "no such class", "hadoop-aws");
  }

  @Test
  void aSingleSignOnComesFromAwssCommandLine() throws IOException {
    Files.writeString(
        home.resolve("config"),
        "[default]\nsso_session = work\n[sso-session work]\nsso_region = eu-west-1\n");
    assertFails(Kind.MISCONFIGURED, () -> userWith(PROFILE)).hasMessageContaining("command line");
    installAws("echo hush; exit 255");
    assertFails(Kind.MISCONFIGURED, () -> userWith(PROFILE))
        .hasMessageContaining("aws sso login")
        .hasMessageNotContaining("hush");

    installAws(
        """
        test "$*" = "configure export-credentials --format=process --profile=default" &&
        echo '{"Version": 1, "AccessKeyId": "sso", "SecretAccessKey": "sso-secret"}'
        """);

    assertThat(userWith(PROFILE)).isEqualTo("sso");
  }

  private void installAws(String lines) throws IOException {
    Path program = Files.writeString(home.resolve("aws"), "#!/bin/sh\n" + lines);
    Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
  }

  private String userWith(String providers) throws IOException {
    set("aws.credentials.provider", providers);
    return put().accessKey();
  }

  private Accepted put() throws IOException {
    try (ObjectStore store = open()) {
      store.put("a", text("a"));
    }
    return aws.accepted.get(aws.accepted.size() - 1);
  }

  private ObjectStore open() throws IOException {
    return S3Store.open(Settings.of("test", properties).withAttachments(foreign), variables);
  }

  private void set(String name, String value) {
    properties.put("fs.s3a." + name, value);
  }
}
