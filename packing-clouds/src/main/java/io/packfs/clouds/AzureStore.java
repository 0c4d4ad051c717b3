package io.packfs.clouds;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.http.okhttp.OkHttpAsyncHttpClientBuilder;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobClient;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.BlobContainerClientBuilder;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.common.policy.RequestRetryOptions;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.StoredObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Block blobs under a prefix of an Azure container. */
final class AzureStore extends CloudStore {
  private static final int UNAUTHORIZED = 401;

  private final BlobContainerClient container;
  private volatile boolean isFlat;

  AzureStore(Settings settings) throws PackException {
    super(settings, Keys.AZURE_CONNECTION_STRING + ", or else Azure's default credentials");
    String[] authority = uri.getAuthority().split("@", -1);
    if (authority.length != 2) {
      throw Kind.MISCONFIGURED.failure(
          "%s names no container. Use wasbs://CONTAINER@ACCOUNT.blob.core.windows.net/prefix.",
          uri);
    }
    BlobContainerClientBuilder client =
        new BlobContainerClientBuilder()
            .retryOptions(new RequestRetryOptions(null, 1, (Duration) null, null, null, null))
            .httpClient(
                new OkHttpAsyncHttpClientBuilder()
                    .connectionTimeout(Duration.ofSeconds(4))
                    .readTimeout(patience)
                    .writeTimeout(patience)
                    .build());
    Optional<String> connection = settings.find(Keys.AZURE_CONNECTION_STRING);
    try {
      if (connection.isPresent()) {
        client.connectionString(connection.get());
      } else {
        client
            .endpoint("https://" + authority[1])
            .credential(new DefaultAzureCredentialBuilder().build());
      }
      container = client.containerName(authority[0]).buildClient();
    } catch (IllegalArgumentException e) {
      // Without its text, which may quote the secret.
      throw Kind.MISCONFIGURED.failure(
          "%s is malformed. Copy it from the portal.", Keys.AZURE_CONNECTION_STRING);
    }
    if (!authority[1].startsWith(container.getAccountName() + ".")) {
      throw Kind.MISCONFIGURED.failure(
          "%s is of the account %s, and %s of another. Correct one of them.",
          Keys.AZURE_CONNECTION_STRING, container.getAccountName(), uri);
    }
  }

  @Override
  Task<Boolean> upload(String name, Content content, boolean overwrite) throws IOException {
    byte[] md5 = content.md5();
    return () -> {
      try (InputStream bytes = content.open()) {
        BlockBlobSimpleUploadOptions put =
            new BlockBlobSimpleUploadOptions(BinaryData.fromStream(bytes, content.length()))
                .setContentMd5(md5)
                .setRequestConditions(
                    new BlobRequestConditions().setIfNoneMatch(overwrite ? null : "*"));
        blob(name).getBlockBlobClient().uploadWithResponse(put, null, Context.NONE);
        return true;
      } catch (BlobStorageException e) {
        if (!List.of(BlobErrorCode.BLOB_ALREADY_EXISTS, BlobErrorCode.CONDITION_NOT_MET).stream()
            .anyMatch(code -> code.equals(e.getErrorCode()))) {
          throw e;
        }
        return false;
      }
    };
  }

  @Override
  byte[] download(String name, long offset, int length) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(Math.max(0, length));
    BlobRange range = new BlobRange(offset, length == TO_END ? null : Long.valueOf(length));
    blob(name).downloadStreamWithResponse(bytes, range, null, null, false, null, Context.NONE);
    return bytes.toByteArray();
  }

  /** A server that does not know where to start from lists the earlier names too. */
  @Override
  List<StoredObject> page(String start, String after) throws PackException {
    checkIsFlat();
    ListBlobsOptions list =
        new ListBlobsOptions().setPrefix(start).setMaxResultsPerPage(LIST_PAGE + 1);
    if (after.compareTo(start) > 0) {
      list.setStartFrom(after);
    }
    List<StoredObject> page = new ArrayList<>();
    for (PagedResponse<BlobItem> part : container.listBlobs(list, null).iterableByPage()) {
      for (BlobItem blob : part.getValue()) {
        if (belongsOnPage(blob.getName(), after)) {
          page.add(new StoredObject(blob.getName(), blob.getProperties().getContentLength()));
        }
        if (page.size() == LIST_PAGE) {
          return page;
        }
      }
    }
    return page;
  }

  private void checkIsFlat() throws PackException {
    isFlat = isFlat || !container.getAccountInfo(null).isHierarchicalNamespaceEnabled();
    if (!isFlat) {
      throw Kind.MISCONFIGURED.failure(
          "%s has a hierarchical namespace, whose listings are in another order. Name it as"
              + " abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/prefix.",
          uri);
    }
  }

  @Override
  long sizeOf(String name) {
    return blob(name).getProperties().getBlobSize();
  }

  @Override
  void remove(String name) {
    blob(name).delete();
  }

  private BlobClient blob(String name) {
    return container.getBlobClient(name);
  }

  @Override
  int statusOf(Exception failure) {
    if (failure instanceof ClientAuthenticationException) {
      return UNAUTHORIZED;
    }
    return failure instanceof BlobStorageException
        ? ((BlobStorageException) failure).getStatusCode()
        : 0;
  }

  @Override
  public void close() {} // The client has no close, and its idle connections end by themselves.
}
