package io.packfs.store;

import com.amazonaws.ClientConfiguration;
import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.AnonymousAWSCredentials;
import com.amazonaws.auth.STSAssumeRoleSessionCredentialsProvider;
import com.amazonaws.auth.STSAssumeRoleWithWebIdentitySessionCredentialsProvider;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.services.securitytoken.AWSSecurityTokenService;
import com.amazonaws.services.securitytoken.AWSSecurityTokenServiceClientBuilder;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.store.S3Credentials.Source;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sessions of a role, from STS. The SDK renews each in its last five minutes. */
final class S3Role implements AWSCredentialsProvider {
  static final String DEFAULT_SESSION = "packfs";

  private static final String GLOBAL_ENDPOINT = "https://sts.amazonaws.com";
  private static final Pattern REGION_IN_HOST =
      Pattern.compile("\\.([a-z]+(-[a-z]+)+-[0-9]+)\\.(vpce\\.)?(amazonaws\\.com|api\\.aws)");

  private final String name;
  private final String endpoint;
  private final AWSCredentialsProvider sessions;
  private final Runnable closing;

  private S3Role(String name, String endpoint, AWSCredentialsProvider sessions, Runnable closing) {
    this.name = name;
    this.endpoint = endpoint;
    this.sessions = sessions;
    this.closing = closing;
  }

  static Source assumed(Settings settings, ClientConfiguration network, S3Credentials caller) {
    String arn = settings.get(Keys.S3_ROLE_ARN);
    EndpointConfiguration where = endpoint(settings);
    AWSSecurityTokenService sts = client(where, network, caller);
    STSAssumeRoleSessionCredentialsProvider.Builder builder =
        new STSAssumeRoleSessionCredentialsProvider.Builder(
                arn, settings.get(Keys.S3_ROLE_SESSION_NAME))
            .withStsClient(sts);
    settings.find(Keys.S3_ROLE_EXTERNAL_ID).ifPresent(builder::withExternalId);
    settings.find(Keys.S3_ROLE_POLICY).ifPresent(builder::withScopeDownPolicy);
    STSAssumeRoleSessionCredentialsProvider sessions = builder.build();
    Runnable closing =
        () -> {
          sessions.close();
          sts.shutdown();
          caller.close();
        };
    String name = "the role " + arn;
    return new Source(
        () -> name + ", assumed with " + caller,
        new S3Role(name, where.getServiceEndpoint(), sessions, closing));
  }

  /** Each renewal reads the file again, since Kubernetes replaces the token. */
  static Source ofWebIdentity(
      Settings settings, ClientConfiguration network, String arn, String session, String file) {
    EndpointConfiguration where = endpoint(settings);
    AWSSecurityTokenService sts =
        client(where, network, new AWSStaticCredentialsProvider(new AnonymousAWSCredentials()));
    STSAssumeRoleWithWebIdentitySessionCredentialsProvider sessions =
        new STSAssumeRoleWithWebIdentitySessionCredentialsProvider.Builder(arn, session, file)
            .withStsClient(sts)
            .build();
    Runnable closing =
        () -> {
          sessions.close();
          sts.shutdown();
        };
    String name = "the role " + arn + " of the web identity in " + file;
    return new Source(name, new S3Role(name, where.getServiceEndpoint(), sessions, closing));
  }

  /** The endpoint that is set, else that of the bucket's region, else the global one. */
  static EndpointConfiguration endpoint(Settings settings) {
    Optional<String> region = S3Client.region(new S3Address(settings));
    String url =
        settings
            .find(Keys.S3_STS_ENDPOINT)
            .map(S3Address::withScheme)
            .or(() -> region.map(S3Role::regionalEndpoint))
            .orElse(GLOBAL_ENDPOINT);
    Matcher inHost = REGION_IN_HOST.matcher(url);
    return new EndpointConfiguration(
        url,
        inHost.find()
            ? inHost.group(1)
            : region.filter(any -> !url.equals(GLOBAL_ENDPOINT)).orElse("us-east-1"));
  }

  private static String regionalEndpoint(String region) {
    return "https://sts." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : "");
  }

  private static AWSSecurityTokenService client(
      EndpointConfiguration where, ClientConfiguration network, AWSCredentialsProvider caller) {
    return AWSSecurityTokenServiceClientBuilder.standard()
        .withEndpointConfiguration(where)
        .withClientConfiguration(network)
        .withCredentials(caller)
        .build();
  }

  @Override
  public AWSCredentials getCredentials() {
    try {
      return sessions.getCredentials();
    } catch (RuntimeException e) {
      throw new S3RoleFailure(name, endpoint, e);
    }
  }

  @Override
  public void refresh() {
    try {
      sessions.refresh();
    } catch (RuntimeException e) {
      throw new S3RoleFailure(name, endpoint, e);
    }
  }

  void close() {
    closing.run();
  }
}
