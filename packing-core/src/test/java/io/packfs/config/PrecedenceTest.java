package io.packfs.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.error.PackException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which of S3A's settings count. */
class PrecedenceTest {
  private static final String S3A_KEYS = "fs.s3a.access.key=a fs.s3a.secret.key=hush ";
  private static final String OUR_KEYS = "fs.pack.s3.access.key=a fs.pack.s3.secret.key=hush ";
  private static final String ROLE_PROVIDER =
      "org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider";
  private static final String S3A_ROLE =
      "fs.s3a.assumed.role.arn=theirs fs.s3a.assumed.role.external.id=hush ";
  private static final String PROVIDERS = "fs.s3a.aws.credentials.provider=";

  @Test
  void aTokenGoesOnlyWithTheKeysBesideIt() throws PackException {
    String token = "fs.s3a.session.token=hush ";

    assertThat(read(S3A_KEYS + token).find(Keys.S3_SESSION_TOKEN)).contains("hush");
    assertThat(read(token).find(Keys.S3_SESSION_TOKEN)).isEmpty();
    assertThat(read(S3A_KEYS + token + OUR_KEYS).find(Keys.S3_SESSION_TOKEN)).isEmpty();
    assertThat(
            read(S3A_KEYS + token + S3A_KEYS.replace("s3a.", "s3a.bucket.b."))
                .find(Keys.S3_SESSION_TOKEN))
        .isEmpty();
  }

  @Test
  void s3asRoleCountsOnlyWhenS3aWouldAssumeIt() throws PackException {
    String asked = S3A_ROLE + PROVIDERS + ROLE_PROVIDER + " ";
    String second = S3A_ROLE + PROVIDERS + "SimpleAWSCredentialsProvider,\n" + ROLE_PROVIDER + " ";

    assertThat(read(S3A_KEYS + asked).find(Keys.S3_ROLE_ARN)).contains("theirs");
    assertThat(read(S3A_KEYS + asked).find(Keys.S3_ROLE_EXTERNAL_ID)).contains("hush");
    assertThat(read(second).find(Keys.S3_ROLE_ARN)).contains("theirs");
    assertThat(read(S3A_KEYS + second).find(Keys.S3_ROLE_ARN)).isEmpty();
    assertThat(read(S3A_ROLE).find(Keys.S3_ROLE_ARN)).isEmpty();
    assertThat(read(OUR_KEYS + asked).find(Keys.S3_ROLE_ARN)).isEmpty();
    assertThat(read(asked + "fs.s3a.bucket.b.aws.credentials.provider=X").find(Keys.S3_ROLE_ARN))
        .isEmpty();
    assertThat(read(asked + "fs.pack.s3.assumed.role.arn=ours").find(Keys.S3_ROLE_EXTERNAL_ID))
        .isEmpty();
  }

  @Test
  void aBucketsOldEncryptionKeysWinOverNewOnesForAllBuckets() throws PackException {
    Settings settings =
        read(
            "fs.s3a.encryption.algorithm=AES256"
                + " fs.s3a.bucket.b.server-side-encryption-algorithm=sse-kms"
                + " fs.s3a.bucket.b.server-side-encryption.key=id");

    assertThat(settings.get(Keys.S3_ENCRYPTION_ALGORITHM)).isEqualTo(Encryption.SSE_KMS);
    assertThat(settings.keyOf(Keys.S3_ENCRYPTION_KEY))
        .isEqualTo("fs.s3a.bucket.b.server-side-encryption.key");
  }

  @Test
  void aCustomersSecretKeyIsNeverTakenForTheIdOfAKmsKey() throws PackException {
    Settings settings =
        read(
            "fs.s3a.encryption.algorithm=SSE-C fs.s3a.encryption.key=hush"
                + " fs.pack.s3.encryption.algorithm=SSE-KMS");

    assertThat(settings.find(Keys.S3_ENCRYPTION_KEY)).isEmpty();
  }

  @Test
  void s3asProxyLoginGoesOnlyToS3asProxy() throws PackException {
    String theirs =
        "fs.s3a.proxy.host=theirs fs.s3a.proxy.port=1 fs.s3a.proxy.username=hush"
            + " fs.s3a.proxy.password=hush ";
    String ours = "fs.pack.s3.proxy.host=ours fs.pack.s3.proxy.port=2";

    assertThat(read(theirs).find(Keys.S3_PROXY_PASSWORD)).contains("hush");
    assertThat(read(theirs + ours).find(Keys.S3_PROXY_PASSWORD)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "fs.s3a.encryption.algorithm=SSE-C fs.s3a.encryption.key=hush, PackFS cannot do",
    "fs.s3a.bucket.b.server-side-encryption-algorithm=CSE-KMS, PackFS cannot do",
    "fs.pack.s3.encryption.algorithm=kms, not a known choice",
    "fs.pack.s3.encryption.key=hush, would not be used",
    "fs.pack.s3.session.token=hush, no access key beside it",
    S3A_KEYS + "fs.pack.s3.session.token=hush, no access key beside it",
    PROVIDERS + ROLE_PROVIDER + ", Set fs.s3a.assumed.role.arn",
    "fs.s3a.proxy.host=p, Set fs.pack.s3.proxy.port",
    "fs.pack.s3.proxy.host=http://u:hush@p:1 fs.pack.s3.proxy.port=1, Give the host alone",
    "fs.pack.s3.proxy.password=hush, Set fs.pack.s3.proxy.username",
    "fs.s3a.proxy.host=p fs.s3a.proxy.port=1 fs.s3a.proxy.ssl.enabled=true, TLS to the proxy"
  })
  void whatCannotBeHonouredIsRefusedWithNoSecretShown(String assignments, String message) {
    assertThatThrownBy(() -> read(assignments))
        .isInstanceOf(PackException.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hush");
  }

  private static Settings read(String assignments) throws PackException {
    Map<String, String> properties = new HashMap<>(Map.of("fs.pack.store", "s3://b/p"));
    for (String assignment : assignments.strip().split(" +")) {
      String[] parts = assignment.split("=", 2);
      properties.put(parts[0], parts[1]);
    }
    Settings settings = Settings.of("v", properties);
    assertThat(settings.toString()).doesNotContain("hush");
    return settings;
  }
}
