package io.packfs.store;

import com.amazonaws.AbortedException;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import io.packfs.blob.StorageClass;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLException;

/** Turns a failure of the SDK into a kind, a cause and a remedy. */
final class S3Failures {
  private static final String KEYS = "fs.pack.s3.access.key and fs.pack.s3.secret.key";
  private static final int LONGEST_CAUSE_CHAIN = 16;

  private static final Set<Integer> PASSING_STATUSES = Set.of(408, 409, 429, 499);
  private static final Set<String> PASSING_CODES =
      Set.of(
          "RequestTimeout",
          "IncompleteBody",
          "BadDigest",
          "XAmzContentChecksumMismatch",
          "SlowDown");
  private static final Set<String> REGION_CODES =
      Set.of("AuthorizationHeaderMalformed", "InvalidRegion", "IllegalLocationConstraintException");
  private static final Set<String> CREDENTIAL_CODES =
      Set.of("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken");

  /** AWS and MinIO give the first for a storage class that they lack, and others the rest. */
  private static final Set<String> CLASS_CODES =
      Set.of("InvalidStorageClass", "NotImplemented", "InvalidArgument");

  private final S3Address address;

  S3Failures(S3Address address) {
    this.address = address;
  }

  IOException explain(Exception failure, boolean workedBefore) {
    List<Throwable> causes = causes(failure);
    if (isInterrupt(failure)) {
      return interrupted(failure);
    }
    if (failure instanceof AmazonS3Exception) {
      return refusal((AmazonS3Exception) failure, workedBefore);
    }
    Throwable root = causes.get(causes.size() - 1);
    String reason =
        root instanceof UnknownHostException
            ? "unknown host"
            : Objects.toString(root.getMessage(), root.getClass().getSimpleName());
    String remedy =
        any(causes, SSLException.class)
            ? "Trust its certificate, or start fs.pack.s3.endpoint with http:// if it has no TLS."
            : "Check that the server is running, and that fs.pack.s3.endpoint names it.";
    return failure(
        Kind.UNAVAILABLE,
        "it cannot be reached (" + reason + "). " + remedy,
        new NoAnswer(failure));
  }

  /** Throws if the failure of a PUT says that the store lacks the class that it asked for. */
  void checkClassExists(StorageClass asked, Exception failure) throws PackException {
    String code =
        failure instanceof AmazonS3Exception ? ((AmazonS3Exception) failure).getErrorCode() : null;
    if (asked != StorageClass.STANDARD && code != null && CLASS_CODES.contains(code)) {
      throw failure(
          Kind.MISCONFIGURED,
          "it refused the storage class "
              + asked
              + " ("
              + code
              + "). Set fs.pack.tiering to false.",
          failure);
    }
  }

  IOException shortBody(String key, Throwable cause) {
    if (isInterrupt(cause)) {
      return interrupted(cause);
    }
    return failure(Kind.UNAVAILABLE, "it sent only part of " + key + ". Check the network.", cause);
  }

  /** The cause's text is left out: it may quote a line of a profile file, which holds secrets. */
  PackException badSetup(Throwable cause) {
    return failure(
        Kind.MISCONFIGURED,
        "its region is unusable. Set fs.pack.s3.region to a name such as us-east-1, or correct"
            + " ~/.aws/config.",
        cause);
  }

  PackException ignoredRange(String key) {
    return new PackException(
        Kind.MISCONFIGURED,
        subject() + "it ignored the range of a GET of " + key + ". Check fs.pack.s3.endpoint.");
  }

  /** Credentials that worked before come from a service, which may be back soon. */
  PackException noCredentials(boolean workedBefore, Throwable cause) {
    return failure(
        workedBefore ? Kind.UNAVAILABLE : Kind.MISCONFIGURED,
        "found no credentials. Set " + KEYS + ", or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
        cause);
  }

  private static boolean isInterrupt(Throwable failure) {
    return Thread.currentThread().isInterrupted() || any(causes(failure), AbortedException.class);
  }

  private IOException interrupted(Throwable cause) {
    Thread.currentThread().interrupt(); // The SDK's streams clear the flag.
    IOException interrupted = new InterruptedIOException("Interrupted while using " + address);
    interrupted.initCause(cause);
    return interrupted;
  }

  private PackException refusal(AmazonS3Exception e, boolean workedBefore) {
    int status = e.getStatusCode();
    String code = Objects.toString(e.getErrorCode(), "status " + status);
    String why = " (" + code + "). ";
    if ((status >= 500 && status != 501)
        || PASSING_STATUSES.contains(status)
        || PASSING_CODES.contains(code)) {
      return failure(Kind.UNAVAILABLE, "it failed a request" + why + "Try again later.", e);
    }
    if (code.equals("NoSuchBucket") || code.equals("InvalidBucketName")) {
      String remedy = " does not exist. Create it, or correct fs.pack.store.";
      return failure(Kind.MISCONFIGURED, "the bucket " + address.bucket() + remedy, e);
    }
    if (status == 301 || REGION_CODES.contains(code)) {
      String remedy = "Set fs.pack.s3.region to " + expectedRegion(e) + ".";
      return failure(Kind.MISCONFIGURED, "the region is wrong" + why + remedy, e);
    }
    if (code.equals("RequestTimeTooSkewed")) {
      return failure(Kind.MISCONFIGURED, "the clocks differ" + why + "Set this machine's.", e);
    }
    if (CREDENTIAL_CODES.contains(code)) {
      String remedy = "Check " + KEYS + ".";
      return failure(Kind.ACCESS_DENIED, "it refused the credentials" + why + remedy, e);
    }
    if (status == 401 || status == 403) {
      String remedy = "Check " + KEYS + ", and that they may list, get, put and delete there.";
      return failure(Kind.ACCESS_DENIED, "it denied access" + why + remedy, e);
    }
    if (workedBefore && !code.matches("[A-Za-z]+")) {
      // The SDK makes a code up from the status when the reply ends before the server's own.
      return failure(Kind.UNAVAILABLE, "its reply was cut short" + why + "Check the network.", e);
    }
    return failure(
        Kind.MISCONFIGURED,
        String.format(
            "it refused a request (%s: %s). Check fs.pack.s3.endpoint and"
                + " fs.pack.s3.path.style.access.",
            code, e.getErrorMessage()),
        e);
  }

  private static String expectedRegion(AmazonS3Exception e) {
    Map<String, String> details = Objects.requireNonNullElse(e.getAdditionalDetails(), Map.of());
    String region = details.getOrDefault("Region", details.get("x-amz-bucket-region"));
    return region == null || region.isEmpty() ? "the bucket's region" : region;
  }

  private PackException failure(Kind kind, String what, Throwable cause) {
    return new PackException(kind, subject() + what, cause);
  }

  private String subject() {
    String where = address.endpoint().map(Object::toString).orElse("AWS");
    return "Cannot use the store " + address + " at " + where + ": ";
  }

  private static List<Throwable> causes(Throwable failure) {
    List<Throwable> causes = new ArrayList<>();
    for (Throwable t = failure;
        t != null && causes.size() < LONGEST_CAUSE_CHAIN;
        t = t.getCause()) {
      causes.add(t);
    }
    return causes;
  }

  private static boolean any(List<Throwable> causes, Class<? extends Throwable> type) {
    return causes.stream().anyMatch(type::isInstance);
  }
}
