package io.packfs.clouds;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.error.Failures;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.NoAnswer;
import io.packfs.store.ObjectStore;
import io.packfs.store.Ranges;
import io.packfs.store.StoredObject;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The rules of a store, over a client that makes one HTTP request a call. Names have the prefix.
 */
abstract class CloudStore implements ObjectStore {
  private static final int NOT_FOUND = 404;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  final URI uri;

  /** How long a request may be silent. */
  final Duration patience;

  private final String prefix;
  private final String credentials;

  /** The credentials are named as a remedy would name them. */
  CloudStore(Settings settings, String credentials) {
    this.uri = settings.store();
    this.prefix = uri.getPath().substring(1) + "/";
    this.patience = Collections.min(List.of(settings.get(Keys.TIMEOUT), Duration.ofMinutes(1)));
    this.credentials = credentials;
  }

  /** Reads the content for its checksum, and returns the request. That is false if it lost. */
  abstract Task<Boolean> upload(String name, Content content, boolean overwrite) throws IOException;

  /** The bytes that exist of a range. */
  abstract byte[] download(String name, long offset, int length) throws IOException;

  /** In order, up to {@link #LIST_PAGE} objects whose names follow {@code after}. */
  abstract List<StoredObject> page(String start, String after) throws IOException;

  abstract long sizeOf(String name) throws IOException;

  abstract void remove(String name) throws IOException;

  /** Of the reply that a failure stands for, or 0 if there was none. */
  abstract int statusOf(Exception failure);

  @Override
  public final void put(String key, Content content) throws IOException {
    call(upload(prefix + key, content, /* overwrite= */ true));
  }

  @Override
  public final boolean putIfAbsent(String key, Content content) throws IOException {
    return call(upload(prefix + key, content, /* overwrite= */ false));
  }

  @Override
  public final byte[] get(String key, long offset, int length) throws IOException {
    Ranges.check(offset, length);
    String object = uri + "/" + key;
    Optional<byte[]> bytes =
        length == 0
            ? Optional.empty()
            : unlessMissing(() -> download(prefix + key, offset, length));
    if (bytes.isPresent() && (bytes.get().length == length || (length == TO_END && offset == 0))) {
      return bytes.get();
    }
    // HTTP cannot ask for no bytes, and the size says why there were too few.
    long size = stat(key).orElseThrow(() -> Ranges.notFound(object)).size;
    byte[] got = bytes.orElse(new byte[0]);
    if (got.length != Ranges.lengthWithin(object, size, offset, length)) {
      throw Kind.UNAVAILABLE.failure("%s came only in part. Check the network.", object);
    }
    return got;
  }

  @Override
  public final List<StoredObject> list(String start, String after) throws IOException {
    List<StoredObject> objects = new ArrayList<>();
    for (StoredObject object : call(() -> page(prefix + start, prefix + after))) {
      objects.add(new StoredObject(object.key.substring(prefix.length()), object.size));
    }
    return objects;
  }

  /** Consoles make empty objects that stand for folders. */
  static boolean belongsOnPage(String name, String after) {
    return name.compareTo(after) > 0 && !name.endsWith("/");
  }

  @Override
  public final void delete(String key) throws IOException {
    unlessMissing(
        () -> {
          remove(prefix + key);
          return true;
        });
  }

  @Override
  public final Optional<StoredObject> stat(String key) throws IOException {
    return unlessMissing(() -> new StoredObject(key, sizeOf(prefix + key)));
  }

  @Override
  public final String toString() {
    return uri.toString();
  }

  private <T> Optional<T> unlessMissing(Task<T> request) throws IOException {
    return call(
        () -> {
          try {
            return Optional.of(request.run());
          } catch (IOException | RuntimeException e) {
            if (statusOf(e) != NOT_FOUND && statusOf(e) != RANGE_NOT_SATISFIABLE) {
              throw e;
            }
            return Optional.empty();
          }
        });
  }

  private <T> T call(Task<T> request) throws IOException {
    try {
      checkInterrupt();
      return request.run();
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    }
  }

  /** Plain sockets do not notice one. */
  static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException();
    }
  }

  private IOException explain(Exception failure) {
    if (Thread.currentThread().isInterrupted()) {
      return Failures.interrupted("using " + uri, failure);
    }
    // The content's own failure must reach its owner, which may be able to do without those bytes.
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof PackException) {
        return (PackException) cause;
      }
    }
    int status = statusOf(failure);
    if (status == 0) {
      String why = failure.toString().lines().findFirst().orElse("");
      return failure(
          Kind.UNAVAILABLE,
          new NoAnswer(failure),
          "it cannot be reached (" + why + "). Check the network.");
    }
    if (status == 401 || status == 403) {
      return failure(Kind.ACCESS_DENIED, failure, "it denied access. Check " + credentials + ".");
    }
    if (status == NOT_FOUND) {
      return failure(
          Kind.MISCONFIGURED, failure, "it does not exist. Create it, or correct fs.pack.store.");
    }
    // A 400 is also the answer to bytes that were damaged on the way.
    return failure(
        Kind.UNAVAILABLE,
        failure,
        "it failed a request with status " + status + ". Try again later.");
  }

  PackException failure(Kind kind, Exception cause, String what) {
    return kind.failure(cause, "Cannot use the store %s: %s", uri, what);
  }
}
