package io.packfs.error;

/**
 * A rename that publishes a commit may or may not have taken effect. It is unchecked because
 * engines read an {@code IOException} there as "not applied", and delete what the commit names.
 */
public final class UnknownOutcomeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnknownOutcomeException(String message, Throwable cause) {
    super(message, cause);
  }
}
