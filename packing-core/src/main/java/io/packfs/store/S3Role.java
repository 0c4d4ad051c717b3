package io.packfs.store;

import com.amazonaws.AmazonClientException;
import com.amazonaws.ClientConfiguration;
import com.amazonaws.SdkClientException;
import com.amazonaws.auth.AWSCredentials;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.AWSStaticCredentialsProvider;
import com.amazonaws.auth.AnonymousAWSCredentials;
import com.amazonaws.auth.BasicSessionCredentials;
import com.amazonaws.client.builder.AwsClientBuilder.EndpointConfiguration;
import com.amazonaws.services.securitytoken.AWSSecurityTokenService;
import com.amazonaws.services.securitytoken.AWSSecurityTokenServiceClientBuilder;
import com.amazonaws.services.securitytoken.model.AssumeRoleRequest;
import com.amazonaws.services.securitytoken.model.AssumeRoleWithWebIdentityRequest;
import com.amazonaws.services.securitytoken.model.Credentials;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.store.S3Credentials.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sessions of a role, from STS. The SDK's providers fail on MinIO's reply, which names no user. */
final class S3Role implements AWSCredentialsProvider {
  static final String DEFAULT_SESSION = "packfs";

  private static final String GLOBAL_ENDPOINT = "https://sts.amazonaws.com";
  private static final Logger LOG = LoggerFactory.getLogger(S3Role.class);
  private static final int SESSION_SECONDS = 900; // The least, which every role allows.
  private static final long RENEWAL_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final long UNUSABLE_MILLIS = Duration.ofSeconds(30).toMillis();
  private static final long RENEWAL_PAUSE_MILLIS = Duration.ofSeconds(30).toMillis();

  /** STS gave no session. It passes through the SDK, which would report it as a failure of S3. */
  static final class NoSession extends SdkClientException {
    private static final long serialVersionUID = 1L;

    final String role;
    final String endpoint;

    NoSession(String role, String endpoint, Exception cause) {
      super("no session for " + role, cause);
      this.role = role;
      this.endpoint = endpoint;
    }
  }

  private interface Assumption {
    Credentials askOf(AWSSecurityTokenService sts) throws IOException;
  }

  private final String name;
  private final EndpointConfiguration endpoint;
  private final AWSCredentialsProvider caller;
  private final AWSSecurityTokenService sts;
  private final Assumption assumption;
  private final AtomicLong nextRenewalMillis = new AtomicLong();
  private volatile @Nullable Credentials session;

  private S3Role(
      String name,
      Settings settings,
      ClientConfiguration network,
      AWSCredentialsProvider caller,
      Assumption assumption) {
    this.name = name;
    this.endpoint = endpoint(settings);
    this.caller = caller;
    this.assumption = assumption;
    this.sts =
        AWSSecurityTokenServiceClientBuilder.standard()
            .withEndpointConfiguration(endpoint)
            .withClientConfiguration(network)
            .withCredentials(caller)
            .build();
  }

  static Source assumed(Settings settings, ClientConfiguration network, S3Credentials caller) {
    String name = "the role " + settings.get(Keys.S3_ROLE_ARN);
    AssumeRoleRequest request =
        new AssumeRoleRequest()
            .withRoleArn(settings.get(Keys.S3_ROLE_ARN))
            .withRoleSessionName(settings.get(Keys.S3_ROLE_SESSION_NAME))
            .withExternalId(settings.find(Keys.S3_ROLE_EXTERNAL_ID).orElse(null))
            .withPolicy(settings.find(Keys.S3_ROLE_POLICY).orElse(null))
            .withDurationSeconds(SESSION_SECONDS);
    Assumption assumption = sts -> sts.assumeRole(request.clone()).getCredentials();
    return new Source(
        () -> name + ", assumed with " + caller,
        new S3Role(name, settings, network, caller, assumption));
  }

  /** Each renewal reads the file again, since Kubernetes replaces the token. */
  static Source ofWebIdentity(
      Settings settings, ClientConfiguration network, String arn, String sessionName, String file) {
    String name = "the role " + arn + " of the web identity in " + file;
    Assumption assumption =
        sts ->
            sts.assumeRoleWithWebIdentity(
                    new AssumeRoleWithWebIdentityRequest()
                        .withRoleArn(arn)
                        .withRoleSessionName(sessionName)
                        .withWebIdentityToken(Files.readString(Path.of(file)).strip())
                        .withDurationSeconds(SESSION_SECONDS))
                .getCredentials();
    AWSCredentialsProvider nobody = new AWSStaticCredentialsProvider(new AnonymousAWSCredentials());
    return new Source(name, new S3Role(name, settings, network, nobody, assumption));
  }

  /** The endpoint that is set, else that of the bucket's region, else the global one. */
  static EndpointConfiguration endpoint(Settings settings) {
    S3Address address = new S3Address(settings);
    Optional<String> region = settings.find(Keys.S3_STS_REGION).or(() -> S3Client.region(address));
    String url =
        settings
            .find(Keys.S3_STS_ENDPOINT)
            .map(sts -> S3Address.withScheme(sts, /* tls= */ true))
            .or(() -> region.map(S3Role::regionalEndpoint))
            .orElse(GLOBAL_ENDPOINT);
    Matcher inHost = S3Address.REGION_IN_HOST.matcher(url);
    return new EndpointConfiguration(
        url,
        inHost.find()
            ? inHost.group(1)
            : region.filter(any -> !url.equals(GLOBAL_ENDPOINT)).orElse("us-east-1"));
  }

  private static String regionalEndpoint(String region) {
    return "https://sts." + region + ".amazonaws.com" + (region.startsWith("cn-") ? ".cn" : "");
  }

  /** Near a session's end, one caller renews it while the others go on with it. */
  @Override
  @SuppressWarnings("JavaUtilDate") // The SDK's type.
  public AWSCredentials getCredentials() {
    Credentials current = session;
    long now = Environment.system().wallMillis();
    long leftMillis = current == null ? 0 : current.getExpiration().getTime() - now;
    long due = nextRenewalMillis.get();
    if (current == null || leftMillis < UNUSABLE_MILLIS) {
      current = renew();
    } else if (leftMillis < RENEWAL_MILLIS
        && now >= due
        && nextRenewalMillis.compareAndSet(due, now + RENEWAL_PAUSE_MILLIS)) {
      try {
        current = renew();
      } catch (NoSession e) {
        LOG.warn(
            "Cannot renew the session of {}, and will try again: {}",
            name,
            String.valueOf(e.getCause()));
      }
    }
    return new BasicSessionCredentials(
        current.getAccessKeyId(), current.getSecretAccessKey(), current.getSessionToken());
  }

  @Override
  public void refresh() {
    session = null;
  }

  void close() {
    sts.shutdown();
    if (caller instanceof S3Credentials) {
      ((S3Credentials) caller).close();
    }
  }

  private Credentials renew() {
    try {
      Credentials fresh = assumption.askOf(sts);
      if (fresh == null || fresh.getExpiration() == null) {
        throw new AmazonClientException("its reply holds no session");
      }
      session = fresh;
      return fresh;
    } catch (IOException | AmazonClientException e) {
      throw new NoSession(name, endpoint.getServiceEndpoint(), e);
    }
  }
}
