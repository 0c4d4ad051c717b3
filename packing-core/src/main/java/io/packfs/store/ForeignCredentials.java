package io.packfs.store;

import java.io.IOException;
import java.util.List;

/**
 * Runs a provider class of S3A's that PackFS does not know. It needs Hadoop, so settings carry it.
 */
public interface ForeignCredentials {
  /**
   * Asked before each request, so it must do its own caching.
   *
   * @return the access key, the secret and perhaps a token, or nothing if the provider has none
   */
  List<String> of(String bucket, String providerClass) throws IOException;
}
