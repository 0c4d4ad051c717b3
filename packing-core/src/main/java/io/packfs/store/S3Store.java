package io.packfs.store;

import com.amazonaws.AmazonClientException;
import com.amazonaws.ClientConfiguration;
import com.amazonaws.SdkClientException;
import com.amazonaws.services.s3.Headers;
import com.amazonaws.services.s3.model.AmazonS3Exception;
import com.amazonaws.services.s3.model.GetObjectRequest;
import com.amazonaws.services.s3.model.ListObjectsV2Request;
import com.amazonaws.services.s3.model.ListObjectsV2Result;
import com.amazonaws.services.s3.model.ObjectMetadata;
import com.amazonaws.services.s3.model.PutObjectRequest;
import com.amazonaws.services.s3.model.PutObjectResult;
import com.amazonaws.services.s3.model.S3Object;
import com.amazonaws.services.s3.model.S3ObjectInputStream;
import com.amazonaws.services.s3.model.S3ObjectSummary;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Objects under a prefix of an S3 bucket. It makes one attempt at each call. */
final class S3Store implements ObjectStore {
  private static final int BAD_REQUEST = 400;
  private static final int NOT_FOUND = 404;
  private static final int PRECONDITION_FAILED = 412;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  private final S3Address address;
  private final S3Credentials credentials;
  private final Map<String, String> putHeaders;
  private final S3Client client;
  private final S3Failures failures;
  private volatile boolean bucketExists;
  private volatile boolean closed;

  /** A server that checks the CRC32C repeats it. Any other is sent an MD5 too, at a pass more. */
  private volatile boolean checksCrc;

  S3Store(Settings settings, S3Credentials credentials, ClientConfiguration network) {
    this.address = new S3Address(settings);
    this.credentials = credentials;
    this.checksCrc = address.isAws();
    this.putHeaders = new HashMap<>(S3Upload.encryptionHeaders(settings));
    settings.find(Keys.S3_ACL).ifPresent(acl -> putHeaders.put(Headers.S3_CANNED_ACL, acl));
    this.client = new S3Client(address, credentials, network);
    this.failures = new S3Failures(address, credentials, S3Network.proxy(network));
  }

  static ObjectStore open(Settings settings) throws IOException {
    return open(settings, System.getenv());
  }

  /** Sends nothing: the first call finds out whether the settings work. */
  static S3Store open(Settings settings, Map<String, String> variables) throws IOException {
    S3Client.loadQuietly();
    ClientConfiguration network = S3Network.configuration(settings);
    try {
      return new S3Store(settings, S3Providers.of(settings, network, variables), network);
    } catch (IllegalArgumentException | AmazonClientException e) {
      throw S3Failures.badSetup(new S3Address(settings), e);
    }
  }

  String credentialSource() throws IOException {
    attempt(credentials::getCredentials);
    return credentials.toString();
  }

  /** Makes a request that is not about objects. */
  <T> T ask(Function<S3Client, T> request) throws IOException {
    return call(() -> request.apply(client));
  }

  @Override
  public void put(String key, Content content) throws IOException {
    call(() -> upload(key, content, /* overwrite= */ true));
  }

  @Override
  public boolean putIfAbsent(String key, Content content) throws IOException {
    return call(() -> upload(key, content, /* overwrite= */ false));
  }

  @Override
  public byte[] get(String key, long offset, int length) throws IOException {
    return get(key, offset, length, Ranges.NO_SPARE);
  }

  @Override
  public byte[] get(String key, long offset, int length, byte[] spare) throws IOException {
    Ranges.check(offset, length);
    return length == 0 ? emptyRange(key, offset) : call(() -> download(key, offset, length, spare));
  }

  @Override
  public Optional<InputStream> stream(String key, long offset, long length) throws IOException {
    GetObjectRequest request = new GetObjectRequest(address.bucket(), address.prefix() + key);
    request.setRange(offset, offset + length - 1);
    return call(() -> Optional.of(new S3Download(client.getObject(request), length)));
  }

  @Override
  public List<StoredObject> list(String prefix, String after) throws IOException {
    return call(() -> fillPage(prefix, after));
  }

  @Override
  public void delete(String key) throws IOException {
    call(() -> remove(key));
  }

  @Override
  public Optional<StoredObject> stat(String key) throws IOException {
    return call(() -> head(key));
  }

  @Override
  public void close() {
    closed = true;
    client.shutdown();
    credentials.close();
  }

  @Override
  public String toString() {
    return address.toString();
  }

  private boolean upload(String key, Content content, boolean overwrite) throws IOException {
    try (S3Upload body = new S3Upload(content)) {
      PutObjectRequest request =
          new PutObjectRequest(address.bucket(), address.prefix() + key, body, body.headers());
      putHeaders.forEach(request::putCustomRequestHeader);
      if (!checksCrc) {
        // A plain header, or the SDK would expect it as the ETag, which encryption changes.
        request.putCustomRequestHeader(
            Headers.CONTENT_MD5, Base64.getEncoder().encodeToString(content.md5()));
      }
      try {
        PutObjectResult result = client.putObject(overwrite ? request : request.ifNoneMatch("*"));
        checksCrc =
            address.isAws() || result.getMetadata().getRawMetadataValue(S3Upload.CRC) != null;
        return true;
      } catch (AmazonClientException e) {
        body.rethrowContentFailure();
        failures.checkClassExists(content.storageClass(), e);
        if (overwrite || !hasStatus(e, PRECONDITION_FAILED)) {
          throw e;
        }
        return false;
      }
    }
  }

  private byte[] download(String key, long offset, int length, byte[] spare) throws IOException {
    // Always a range, because the SDK hashes a whole object with MD5.
    GetObjectRequest request = new GetObjectRequest(address.bucket(), address.prefix() + key);
    request.setRange(offset, length == TO_END ? Long.MAX_VALUE - 1 : offset + length - 1);
    try (S3Object object = client.getObject(request)) {
      return receive(key, object, offset, length, spare);
    } catch (AmazonS3Exception e) {
      if (isMissingKey(e)) {
        throw Ranges.notFound(nameOf(key));
      }
      if (!hasStatus(e, RANGE_NOT_SATISFIABLE)) {
        throw e;
      }
      if (length != TO_END) {
        throw Ranges.endsEarly(nameOf(key), offset, length);
      }
      return offset == 0 ? new byte[0] : emptyRange(key, offset);
    }
  }

  private byte[] receive(String key, S3Object object, long offset, int length, byte[] spare)
      throws IOException {
    ObjectMetadata headers = object.getObjectMetadata();
    S3ObjectInputStream body = object.getObjectContent();
    boolean drained = false;
    try {
      // A reply that was cut off within its headers looks complete, but never has a body.
      int first = firstByte(key, body);
      if (first < 0
          && !Long.valueOf(0).equals(headers.getRawMetadataValue(Headers.CONTENT_LENGTH))) {
        throw failures.shortBody(key, new EOFException());
      }
      Long[] range = headers.getContentRange();
      if (offset != (range == null ? 0 : range[0])) {
        throw failures.ignoredRange(key);
      }
      long size = headers.getInstanceLength();
      byte[] bytes = Ranges.arrayOf(Ranges.lengthWithin(nameOf(key), size, offset, length), spare);
      try {
        if (bytes.length > 0) {
          bytes[0] = (byte) first;
          if (first < 0 || body.readNBytes(bytes, 1, bytes.length - 1) < bytes.length - 1) {
            throw new EOFException();
          }
        }
        drained = body.read() < 0;
      } catch (IOException | SdkClientException e) {
        throw failures.shortBody(key, e);
      }
      return bytes;
    } finally {
      if (!drained) {
        body.abort(); // Closing would read the rest, however long.
      }
    }
  }

  private int firstByte(String key, InputStream body) throws IOException {
    try {
      return body.read();
    } catch (IOException | SdkClientException e) {
      throw failures.shortBody(key, e);
    }
  }

  /** HTTP cannot ask for no bytes, so the object's size decides. */
  private byte[] emptyRange(String key, long offset) throws IOException {
    long size = stat(key).orElseThrow(() -> Ranges.notFound(nameOf(key))).size;
    return new byte[Ranges.lengthWithin(nameOf(key), size, offset, 0)];
  }

  /** A server may cut a page short, and folder markers leave gaps, but a short page means "end". */
  private List<StoredObject> fillPage(String prefix, String after) {
    ListObjectsV2Request request = listing(prefix);
    if (!after.isEmpty()) {
      request.setStartAfter(address.prefix() + after);
    }
    List<StoredObject> page = new ArrayList<>();
    ListObjectsV2Result result;
    do {
      result = client.listObjectsV2(request);
      for (S3ObjectSummary object : result.getObjectSummaries()) {
        boolean folderMarker = object.getSize() == 0 && object.getKey().endsWith("/");
        if (!folderMarker && page.size() < LIST_PAGE) {
          String key = object.getKey().substring(address.prefix().length());
          page.add(new StoredObject(key, object.getSize()));
        }
      }
      request = listing(prefix).withContinuationToken(result.getNextContinuationToken());
    } while (result.isTruncated() && page.size() < LIST_PAGE);
    return page;
  }

  private ListObjectsV2Request listing(String prefix) {
    return new ListObjectsV2Request()
        .withBucketName(address.bucket())
        .withPrefix(address.prefix() + prefix)
        .withMaxKeys(LIST_PAGE)
        .withEncodingType("url");
  }

  private boolean remove(String key) {
    try {
      client.deleteObject(address.bucket(), address.prefix() + key);
      return true;
    } catch (AmazonS3Exception e) {
      if (!isMissingKey(e)) {
        throw e;
      }
      return false;
    }
  }

  private Optional<StoredObject> head(String key) {
    try {
      ObjectMetadata headers = client.getObjectMetadata(address.bucket(), address.prefix() + key);
      if (headers.getRawMetadataValue(Headers.CONTENT_LENGTH) == null) {
        throw new SdkClientException("the reply was cut short");
      }
      return Optional.of(new StoredObject(key, headers.getContentLength()));
    } catch (AmazonS3Exception e) {
      if (hasStatus(e, BAD_REQUEST) || (!bucketExists && e.getStatusCode() < 500)) {
        // The reply to a HEAD has no body to tell of a missing bucket, or an expired token.
        client.listObjectsV2(listing("").withMaxKeys(1));
      }
      if (!hasStatus(e, NOT_FOUND)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private <T> T call(Task<T> call) throws IOException {
    T result = attempt(() -> withLiveCredentials(() -> inTheRightRegion(call)));
    bucketExists = true;
    return result;
  }

  private <T> T inTheRightRegion(Task<T> call) throws IOException {
    String used = client.signingRegion();
    try {
      return call.run();
    } catch (AmazonS3Exception e) {
      Optional<String> right = S3Failures.rightRegion(e).filter(region -> !region.equals(used));
      if (right.isEmpty() || !client.follow(right.get())) {
        throw e;
      }
      return call.run();
    }
  }

  /** A session can end early by S3's clock, and a profile file can have a newer token. */
  private <T> T withLiveCredentials(Task<T> call) throws IOException {
    String used = credentials.getCredentials().getAWSAccessKeyId();
    try {
      return call.run();
    } catch (AmazonS3Exception e) {
      if (!S3Failures.isExpiry(e)) {
        throw e;
      }
      credentials.refresh();
      if (Objects.equals(credentials.getCredentials().getAWSAccessKeyId(), used)) {
        throw e;
      }
      return call.run();
    }
  }

  private <T> T attempt(Task<T> call) throws IOException {
    try {
      return call.run();
    } catch (AmazonClientException | IllegalStateException e) {
      if (closed) {
        throw new PackException(Kind.CLOSED, "The store " + address + " is closed.", e);
      }
      if (e instanceof IllegalStateException) {
        throw e;
      }
      throw failures.explain(e, bucketExists);
    }
  }

  private String nameOf(String key) {
    return address + "/" + key;
  }

  private static boolean isMissingKey(AmazonS3Exception e) {
    return "NoSuchKey".equals(e.getErrorCode());
  }

  private static boolean hasStatus(AmazonClientException e, int status) {
    return e instanceof AmazonS3Exception && ((AmazonS3Exception) e).getStatusCode() == status;
  }
}
