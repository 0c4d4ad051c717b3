package io.packfs.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.packfs.hadoop.store.S3aCredentials;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** It is here because this module has the real S3A. */
class S3aCredentialsTest {
  /** A site's own provider, which S3A gives the bucket and its settings. */
  public record Vault(URI bucket, Configuration conf) implements AwsCredentialsProvider {
    @Override
    public AwsCredentials resolveCredentials() {
      return AwsSessionCredentials.create(bucket.getHost(), conf.get("fs.s3a.vault"), userName());
    }
  }

  private final Configuration conf = new Configuration(false);

  private final UserGroupInformation user = UserGroupInformation.createRemoteUser("alice");

  private static String userName() {
    return assertDoesNotThrow(UserGroupInformation::getCurrentUser).getUserName();
  }

  @Test
  void aProviderIsMadeAsS3aMakesIt() throws IOException {
    conf.set("fs.s3a.bucket.logs.vault", "of the bucket");

    assertThat(new S3aCredentials(conf, user).of("logs", Vault.class.getName()))
        .containsExactly("logs", "of the bucket", "alice");
  }

  @Test
  void aMissingClassIsNamed() {
    assertThatThrownBy(() -> new S3aCredentials(conf, user).of("logs", "com.example.Absent"))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("com.example.Absent");
  }
}
