package io.packfs.error;

import io.packfs.error.PackException.Kind;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The latest failure of a volume's background work, so that a caller who times out learns why. */
public final class Trouble {
  private volatile @Nullable Throwable latest;

  public void note(Throwable failure) {
    latest = failure;
  }

  /** Called once everything has reached the bucket. */
  public void clear() {
    latest = null;
  }

  /** The error for a caller that waited {@code timeout} for {@code what}. */
  public PackException timedOut(Duration timeout, String what) {
    Throwable cause = latest;
    String why =
        cause == null
            ? "The store is slower than the load: raise fs.pack.timeout, or write more slowly."
            : "The last failure was: " + cause.getMessage();
    return new PackException(
        Kind.UNAVAILABLE,
        "Gave up after " + timeout.toMillis() + " ms of waiting for " + what + ". " + why,
        cause);
  }
}
