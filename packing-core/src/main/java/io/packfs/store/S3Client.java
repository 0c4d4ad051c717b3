package io.packfs.store;

import com.amazonaws.ClientConfiguration;
import com.amazonaws.Request;
import com.amazonaws.SignableRequest;
import com.amazonaws.auth.AWSCredentialsProvider;
import com.amazonaws.auth.Signer;
import com.amazonaws.auth.internal.AWS4SignerRequestParams;
import com.amazonaws.handlers.RequestHandler2;
import com.amazonaws.regions.AwsEnvVarOverrideRegionProvider;
import com.amazonaws.regions.AwsProfileRegionProvider;
import com.amazonaws.regions.AwsRegionProvider;
import com.amazonaws.regions.AwsSystemPropertyRegionProvider;
import com.amazonaws.services.s3.AmazonS3Client;
import com.amazonaws.services.s3.Headers;
import com.amazonaws.services.s3.S3ClientOptions;
import com.amazonaws.services.s3.internal.AWSS3V4Signer;
import com.amazonaws.util.VersionInfoUtils;
import io.packfs.config.Keys;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/** The SDK's client, set up to make one attempt a call and to spend no time on each byte. */
final class S3Client extends AmazonS3Client {
  private static final String NO_BANNER = "aws.java.v1.disableDeprecationAnnouncement";

  private final S3Address address;
  private volatile UnsignedPayloadSigner signer;

  @SuppressWarnings("deprecation") // The builder cannot make a subclass.
  S3Client(S3Address address, AWSCredentialsProvider credentials, ClientConfiguration network) {
    super(credentials, network);
    this.address = address;
    this.signer = aimAt(region(address).orElse(S3Address.FIRST_REGION));
    setS3ClientOptions(S3ClientOptions.builder().setPathStyleAccess(address.pathStyle()).build());
    if (address.settings.get(Keys.S3_REQUESTER_PAYS)) {
      requestHandler2s.add(
          new RequestHandler2() {
            @Override
            public void beforeRequest(Request<?> request) {
              request.addHeader(Headers.REQUESTER_PAYS_HEADER, "requester");
            }
          });
    }
  }

  @SuppressWarnings("deprecation")
  private UnsignedPayloadSigner aimAt(String region) {
    setEndpoint(address.endpointIn(region));
    setSignerRegionOverride(region); // Or the SDK would ask for the region in a request of its own.
    return new UnsignedPayloadSigner(region);
  }

  /** The region that requests are signed for now. */
  String signingRegion() {
    return signer.getRegionName();
  }

  /** Takes a server's word for the bucket's region, unless the settings leave no choice. */
  synchronized boolean follow(String region) {
    boolean free = address.followsRegion();
    if (free && !region.equals(signingRegion())) {
      signer = aimAt(region);
    }
    return free;
  }

  /**
   * Loads the SDK without its end-of-support banner, on which a user cannot act. The SDK reads the
   * property once, as it loads, so the JVM's properties are left as they were.
   */
  static synchronized void loadQuietly() {
    if (System.getProperty(NO_BANNER) == null) {
      System.setProperty(NO_BANNER, "true");
      try {
        String unused = VersionInfoUtils.getVersion();
      } finally {
        System.clearProperty(NO_BANNER);
      }
    }
  }

  @Override
  protected Signer createSigner(Request<?> request, String bucket, String key, boolean findRegion) {
    return signer;
  }

  /** The first guess. */
  static Optional<String> region(S3Address address) {
    Optional<String> host = address.endpoint().map(URI::getHost);
    return address
        .settings
        .find(Keys.S3_REGION)
        .or(address::regionInEndpoint)
        .or(S3Client::regionOfUser)
        .or(
            () ->
                host.filter(h -> !h.equals(S3Address.GLOBAL_HOST))
                    .map(h -> S3Address.FIRST_REGION));
  }

  /** The default chain without the machine's own region, which says nothing about the bucket's. */
  private static Optional<String> regionOfUser() {
    List<AwsRegionProvider> providers =
        List.of(
            new AwsEnvVarOverrideRegionProvider(),
            new AwsSystemPropertyRegionProvider(),
            new AwsProfileRegionProvider());
    return providers.stream()
        .flatMap(provider -> Optional.ofNullable(provider.getRegion()).stream())
        .filter(region -> !region.isEmpty())
        .findFirst();
  }

  /** Signs headers only, also over plain HTTP. The signed CRC32C header covers the body. */
  private static final class UnsignedPayloadSigner extends AWSS3V4Signer {
    UnsignedPayloadSigner(String region) {
      setServiceName("s3");
      setRegionName(region);
    }

    @Override
    protected String calculateContentHash(SignableRequest<?> request) {
      // The signer replaces this marker with the returned value.
      request.addHeader("x-amz-content-sha256", "required");
      return "UNSIGNED-PAYLOAD";
    }

    @Override
    protected void processRequestPayload(
        SignableRequest<?> request, byte[] signature, byte[] key, AWS4SignerRequestParams params) {}
  }
}
