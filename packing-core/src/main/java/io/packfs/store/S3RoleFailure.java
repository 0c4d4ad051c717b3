package io.packfs.store;

import com.amazonaws.SdkClientException;

/** STS gave no session. It passes through the SDK, which would report it as a failure of S3. */
final class S3RoleFailure extends SdkClientException {
  private static final long serialVersionUID = 1L;

  final String role;
  final String endpoint;

  S3RoleFailure(String role, String endpoint, Exception cause) {
    super("no session for " + role, cause);
    this.role = role;
    this.endpoint = endpoint;
  }
}
