package io.packfs.store;

import java.io.IOException;

/** As the cause of an {@code UNAVAILABLE} failure: nothing shows that the store is there at all. */
public final class NoAnswer extends IOException {
  private static final long serialVersionUID = 1L;

  public NoAnswer(Throwable cause) {
    super(cause);
  }
}
