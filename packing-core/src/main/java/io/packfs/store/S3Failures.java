package io.packfs.store;

import static io.packfs.error.PackException.Kind.ACCESS_DENIED;
import static io.packfs.error.PackException.Kind.MISCONFIGURED;
import static io.packfs.error.PackException.Kind.UNAVAILABLE;

import com.amazonaws.AbortedException;
import com.amazonaws.AmazonServiceException;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import com.google.common.base.Throwables;
import com.google.common.collect.Streams;
import io.packfs.config.Keys;
import io.packfs.config.Setting;
import io.packfs.config.StorageClass;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/** Turns a failure of the SDK into a kind, a cause and a remedy. */
final class S3Failures {
  private static final String KEYS = "fs.pack.s3.access.key and fs.pack.s3.secret.key";
  private static final int PROXY_WANTS_LOGIN = 407;

  private static final Set<Integer> PASSING_STATUSES = Set.of(408, 409, 429, 499);
  private static final Set<String> PASSING_CODES =
      Set.of(
          "RequestTimeout",
          "IncompleteBody",
          "BadDigest",
          "XAmzContentChecksumMismatch",
          "SlowDown",
          "Throttling",
          "ThrottlingException",
          "KMS.ThrottlingException",
          "KMS.KMSInternalException",
          "IDPCommunicationError");
  private static final Set<String> REGION_CODES =
      Set.of("AuthorizationHeaderMalformed", "InvalidRegion", "IllegalLocationConstraintException");
  private static final Set<String> CREDENTIAL_CODES =
      Set.of("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId");
  private static final Set<String> EXPIRY_CODES = Set.of("ExpiredToken", "TokenRefreshRequired");
  private static final Pattern ABOUT_KMS = Pattern.compile("\\b(KMS\\b|kms:)");

  /** AWS and MinIO give the first for a storage class that they lack, and others the rest. */
  private static final Set<String> CLASS_CODES =
      Set.of("InvalidStorageClass", "NotImplemented", "InvalidArgument");

  private final S3Address address;
  private final S3Credentials credentials;
  private final Optional<String> proxy;

  S3Failures(S3Address address, S3Credentials credentials, Optional<String> proxy) {
    this.address = address;
    this.credentials = credentials;
    this.proxy = proxy;
  }

  IOException explain(Exception failure, boolean workedBefore) {
    if (isInterrupt(failure)) {
      return Failures.interrupted("using " + address, failure);
    }
    if (has(failure, S3Credentials.Missing.class)) {
      // Credentials that worked before come from a service, which may be back soon.
      String what =
          "found no credentials. Set " + KEYS + ", or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";
      return failure(workedBefore ? UNAVAILABLE : MISCONFIGURED, failure, what);
    }
    Optional<S3Credentials.Unusable> source = last(failure, S3Credentials.Unusable.class);
    if (source.isPresent()) {
      return failure(
          workedBefore ? UNAVAILABLE : MISCONFIGURED, failure, "" + source.get().getMessage());
    }
    // The last, when a web identity was to assume a further role.
    Optional<S3Role.NoSession> role = last(failure, S3Role.NoSession.class);
    if (role.isPresent()) {
      return noSession(role.get());
    }
    if (failure instanceof AmazonS3Exception) {
      AmazonS3Exception reply = (AmazonS3Exception) failure;
      return proxyRefusal(reply).orElseGet(() -> refusal(reply, workedBefore));
    }
    return unreachable("it", Keys.S3_ENDPOINT, failure);
  }

  static boolean isExpiry(AmazonS3Exception e) {
    return EXPIRY_CODES.contains(codeOf(e));
  }

  static boolean isAboutCredentials(AmazonS3Exception e) {
    return isExpiry(e) || CREDENTIAL_CODES.contains(codeOf(e));
  }

  static boolean isAboutKms(AmazonS3Exception e) {
    return ABOUT_KMS.matcher(codeOf(e) + " " + e.getErrorMessage()).find();
  }

  /** Throws if the failure of a PUT says that the store lacks the class that it asked for. */
  void checkClassExists(StorageClass asked, Exception failure) throws PackException {
    String code = failure instanceof AmazonS3Exception ? codeOf((AmazonS3Exception) failure) : "";
    if (asked != StorageClass.STANDARD && CLASS_CODES.contains(code)) {
      String what = "it refused the storage class " + asked + " (" + code + "). ";
      throw failure(MISCONFIGURED, failure, what + "Set fs.pack.tiering to false.");
    }
  }

  IOException shortBody(String key, Throwable cause) {
    return isInterrupt(cause)
        ? Failures.interrupted("using " + address, cause)
        : failure(UNAVAILABLE, cause, "it sent only part of " + key + ". Check the network.");
  }

  /** The cause's text is left out: it may quote a line of a profile file, which holds secrets. */
  static PackException badSetup(S3Address address, Throwable cause) {
    String remedy = "Set fs.pack.s3.region to a name such as us-east-1, or correct ~/.aws/config.";
    return MISCONFIGURED.failure(cause, "%sits region is unusable. %s", subject(address), remedy);
  }

  PackException ignoredRange(String key) {
    String what = "it ignored the range of a GET of " + key + ". Check fs.pack.s3.endpoint.";
    return failure(MISCONFIGURED, null, what);
  }

  private PackException noSession(S3Role.NoSession failure) {
    String sts = "STS at " + failure.endpoint;
    if (failure.getCause() instanceof IOException) { // The SDK wraps those of the network.
      String remedy = ": the file cannot be read. Check AWS_WEB_IDENTITY_TOKEN_FILE.";
      return failure(MISCONFIGURED, failure, "cannot assume " + failure.role + remedy);
    }
    AmazonServiceException reply = last(failure, AmazonServiceException.class).orElse(null);
    if (reply == null) {
      return unreachable(sts, Keys.S3_STS_ENDPOINT, failure);
    }
    String why = " (" + codeOf(reply) + "). ";
    String remedy =
        "Check the caller's credentials, that the role's trust policy admits them, and"
            + " fs.pack.s3.assumed.role.external.id if it asks for one.";
    PackException ofSts =
        isPassing(reply)
            ? failure(UNAVAILABLE, failure, sts + " failed" + why + "Try again later.")
            : failure(ACCESS_DENIED, failure, sts + " refused " + failure.role + why + remedy);
    return proxyRefusal(reply).orElse(ofSts);
  }

  private PackException unreachable(String server, Setting<?> endpoint, Exception failure) {
    Throwable root = Throwables.getRootCause(failure);
    String reason =
        root instanceof UnknownHostException
            ? "unknown host"
            : Objects.toString(root.getMessage(), root.getClass().getSimpleName());
    String why = " (" + reason + "). ";
    if (has(failure, CertificateException.class)) {
      String what = server + " has a certificate that is not trusted" + why;
      String remedy = "Set fs.pack.s3.ca.file to a PEM file of the authority that signed it.";
      return failure(MISCONFIGURED, failure, what + remedy);
    }
    if (has(failure, SSLPeerUnverifiedException.class) && reason.contains("match")) {
      String what = server + " has another host's certificate" + why;
      String remedy = "Set " + endpoint + " to a name in the certificate.";
      return failure(MISCONFIGURED, failure, what + remedy);
    }
    String remedy = "Check that the server is running, and that " + endpoint + " names it.";
    if (has(failure, SSLException.class)) {
      remedy = "Start " + endpoint + " with http:// if it has no TLS.";
    } else if (proxy.isPresent()) {
      remedy =
          "Check the proxy, fs.pack.s3.proxy.host, fs.pack.s3.proxy.port and " + endpoint + ".";
    }
    String way = proxy.map(name -> " through the proxy " + name).orElse("");
    String what = server + " cannot be reached" + way + why;
    return failure(UNAVAILABLE, new NoAnswer(failure), what + remedy);
  }

  /** S3 and STS give every reply a request id. A proxy that answers by itself gives none. */
  private Optional<PackException> proxyRefusal(AmazonServiceException e) {
    int status = e.getStatusCode();
    String who = "the proxy " + proxy.orElse("on the way");
    if (status == PROXY_WANTS_LOGIN) {
      String remedy = "Check fs.pack.s3.proxy.username and fs.pack.s3.proxy.password.";
      return Optional.of(failure(MISCONFIGURED, e, who + " refused the login. " + remedy));
    }
    if (proxy.isEmpty() || e.getRequestId() != null || (status != 403 && status < 500)) {
      return Optional.empty();
    }
    String what =
        who + " answered with status " + status + ". Check that it allows and reaches the server.";
    return Optional.of(
        status == 403
            ? failure(MISCONFIGURED, e, what)
            : failure(UNAVAILABLE, new NoAnswer(e), what));
  }

  private static String codeOf(AmazonServiceException e) {
    return Objects.toString(e.getErrorCode(), "status " + e.getStatusCode());
  }

  private static boolean isPassing(AmazonServiceException e) {
    int status = e.getStatusCode();
    return (status >= 500 && status != 501)
        || PASSING_STATUSES.contains(status)
        || PASSING_CODES.contains(codeOf(e));
  }

  private static boolean isInterrupt(Throwable failure) {
    return Thread.currentThread().isInterrupted() || has(failure, AbortedException.class);
  }

  private PackException refusal(AmazonS3Exception e, boolean workedBefore) {
    int status = e.getStatusCode();
    String code = codeOf(e);
    String why = " (" + code + "). ";
    String whyInFull = " (" + code + ": " + e.getErrorMessage() + "). ";
    if (isPassing(e)) {
      return failure(UNAVAILABLE, e, "it failed a request" + why + "Try again later.");
    }
    if (code.equals("NoSuchBucket") || code.equals("InvalidBucketName")) {
      String remedy = "Create it, or correct " + address.settings.keyOf(Keys.STORE) + ".";
      String what = "the bucket " + address.bucket() + " does not exist. ";
      return failure(MISCONFIGURED, e, what + remedy);
    }
    if (status == 301 || REGION_CODES.contains(code)) {
      String remedy =
          "Set fs.pack.s3.region to " + rightRegion(e).orElse("the bucket's region") + ".";
      return failure(MISCONFIGURED, e, "the region is wrong" + why + remedy);
    }
    if (code.equals("RequestTimeTooSkewed")) {
      return failure(MISCONFIGURED, e, "the clocks differ" + why + "Set this machine's.");
    }
    if (isExpiry(e)) {
      String what = "the session of " + credentials + " has expired" + why;
      String remedy = "Renew it, or use a role, which PackFS renews: fs.pack.s3.assumed.role.arn.";
      return failure(ACCESS_DENIED, e, what + remedy);
    }
    if (CREDENTIAL_CODES.contains(code)) {
      String remedy = "Check " + credentials + ".";
      return failure(ACCESS_DENIED, e, "it refused the credentials" + why + remedy);
    }
    if (isAboutKms(e)) {
      String remedy =
          "Check fs.pack.s3.encryption.key, that the key is enabled, and that the credentials have"
              + " kms:GenerateDataKey and kms:Decrypt.";
      Kind kind = status == 403 ? ACCESS_DENIED : MISCONFIGURED;
      return failure(kind, e, "it cannot use the KMS key" + whyInFull + remedy);
    }
    if (status != 403 && String.valueOf(e.getErrorMessage()).matches("(?is).*encryption.*")) {
      String what = "it refused the encryption (" + e.getErrorMessage() + "). ";
      return failure(MISCONFIGURED, e, what + "Check fs.pack.s3.encryption.algorithm.");
    }
    if (status == 401 || status == 403) {
      String remedy = "Check " + credentials + ". \"packfs doctor\" names the missing permission.";
      boolean readOnly = address.settings.get(Keys.READ_ONLY);
      String otherwise = readOnly ? "" : " To only read, set fs.pack.read.only=true.";
      return failure(ACCESS_DENIED, e, "it denied access" + why + remedy + otherwise);
    }
    if (workedBefore && !code.matches("[A-Za-z]+")) {
      // The SDK makes a code up from the status when the reply ends before the server's own.
      return failure(UNAVAILABLE, e, "its reply was cut short" + why + "Check the network.");
    }
    String remedy = "Check fs.pack.s3.endpoint and fs.pack.s3.path.style.access.";
    return failure(MISCONFIGURED, e, "it refused a request" + whyInFull + remedy);
  }

  /** The region that a refusal says the bucket is in. A reply to a HEAD has only the header. */
  static Optional<String> rightRegion(AmazonS3Exception e) {
    Map<String, String> details = Objects.requireNonNullElse(e.getAdditionalDetails(), Map.of());
    return Optional.ofNullable(details.getOrDefault("Region", details.get("x-amz-bucket-region")))
        .filter(region -> region.matches("[a-z0-9-]+"));
  }

  private PackException failure(Kind kind, @Nullable Throwable cause, String what) {
    return new PackException(kind, subject(address) + what, cause);
  }

  private static String subject(S3Address address) {
    String where = address.endpoint().map(Object::toString).orElse("AWS");
    return "Cannot use the store " + address + " at " + where + ": ";
  }

  private static <T> Optional<T> last(Throwable failure, Class<T> type) {
    return Streams.findLast(Throwables.getCausalChain(failure).stream().filter(type::isInstance))
        .map(type::cast);
  }

  private static boolean has(Throwable failure, Class<? extends Throwable> type) {
    return last(failure, type).isPresent();
  }
}
