package io.packfs.clouds;

import com.google.api.client.http.HttpRequestInitializer;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.HttpStatusCodes;
import com.google.api.client.http.InputStreamContent;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.StorageScopes;
import com.google.api.services.storage.model.Objects;
import com.google.api.services.storage.model.StorageObject;
import com.google.auth.Retryable;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Objects under a prefix of a bucket of Google's. Put-if-absent is a match of generation 0. */
final class GcsStore extends CloudStore {
  private static final int PRECONDITION_FAILED = 412;
  private static final int CONNECT_MILLIS = 4000;

  private final Storage.Objects objects;
  private final String bucket;

  GcsStore(Settings settings) throws PackException {
    super(settings, "Google's default credentials, such as GOOGLE_APPLICATION_CREDENTIALS");
    Optional<String> endpoint = settings.find(Keys.GCS_ENDPOINT);
    // A token must not travel in the clear, and an emulator wants none.
    HttpRequestInitializer signer =
        endpoint.filter(url -> url.startsWith("http://")).isPresent() ? request -> {} : signer();
    Storage.Builder client =
        new Storage.Builder(
            new NetHttpTransport(),
            GsonFactory.getDefaultInstance(),
            request -> {
              signer.initialize(request);
              request.setConnectTimeout(CONNECT_MILLIS).setReadTimeout((int) patience.toMillis());
            });
    endpoint.ifPresent(url -> client.setRootUrl(url.contains("://") ? url : "https://" + url));
    this.objects = client.setApplicationName("PackFS").build().objects();
    this.bucket = uri.getAuthority();
  }

  private HttpRequestInitializer signer() throws PackException {
    try {
      return new HttpCredentialsAdapter(
          GoogleCredentials.getApplicationDefault()
              .createScoped(StorageScopes.DEVSTORAGE_READ_WRITE));
    } catch (IOException e) {
      throw failure(
          Kind.MISCONFIGURED, e, "found no credentials. Set GOOGLE_APPLICATION_CREDENTIALS.");
    }
  }

  @Override
  Task<Boolean> upload(String name, Content content, boolean overwrite) throws IOException {
    byte[] checksum = ByteBuffer.allocate(Integer.BYTES).putInt(content.checksum()).array();
    StorageObject object =
        new StorageObject().setName(name).setCrc32c(Base64.getEncoder().encodeToString(checksum));
    return () -> {
      try (InputStream bytes = content.open()) {
        checkInterrupt();
        InputStreamContent body = new InputStreamContent("application/octet-stream", bytes);
        Storage.Objects.Insert put =
            objects.insert(bucket, object, body.setLength(content.length()));
        put.getMediaHttpUploader().setDirectUploadEnabled(true);
        put.setIfGenerationMatch(overwrite ? null : 0L).setDisableGZipContent(true).execute();
        return true;
      } catch (HttpResponseException e) {
        if (e.getStatusCode() != PRECONDITION_FAILED) {
          throw e;
        }
        return false;
      }
    };
  }

  @Override
  byte[] download(String name, long offset, int length) throws IOException {
    Storage.Objects.Get get = objects.get(bucket, name);
    get.getRequestHeaders()
        .setRange("bytes=" + offset + "-" + (length == TO_END ? "" : offset + length - 1));
    try (InputStream bytes = get.executeMediaAsInputStream()) {
      return bytes.readAllBytes();
    }
  }

  @Override
  List<StoredObject> page(String start, String after) throws IOException {
    Storage.Objects.List list = objects.list(bucket).setPrefix(start).setStartOffset(after);
    list.setFields("nextPageToken,items(name,size)");
    List<StoredObject> page = new ArrayList<>();
    do {
      Objects part = list.execute();
      for (StorageObject object : Optional.ofNullable(part.getItems()).orElse(List.of())) {
        if (belongsOnPage(object.getName(), after) && page.size() < LIST_PAGE) {
          page.add(new StoredObject(object.getName(), sizeOf(object)));
        }
      }
      list.setPageToken(part.getNextPageToken()).setMaxResults(LIST_PAGE + 1L - page.size());
    } while (list.getPageToken() != null && page.size() < LIST_PAGE);
    return page;
  }

  @Override
  long sizeOf(String name) throws IOException {
    return sizeOf(objects.get(bucket, name).execute());
  }

  private static long sizeOf(StorageObject object) {
    return object.getSize() == null ? 0 : object.getSize().longValue();
  }

  @Override
  void remove(String name) throws IOException {
    objects.delete(bucket, name).execute();
  }

  @Override
  int statusOf(Exception failure) {
    if (failure instanceof Retryable && !((Retryable) failure).isRetryable()) {
      return HttpStatusCodes.STATUS_CODE_UNAUTHORIZED; // It got no token.
    }
    return failure instanceof HttpResponseException
        ? ((HttpResponseException) failure).getStatusCode()
        : 0;
  }

  @Override
  public void close() {} // Its connections are the JVM's.
}
