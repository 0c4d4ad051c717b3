package io.packfs.hadoop.store;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.NoAnswer;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;

/**
 * Makes the calls to a file system, and gives each failure a kind. They run on other threads than
 * their callers', because HDFS's client may swallow an interrupt, or wait for ever.
 */
final class FileSystemCalls implements Closeable {
  private final Path root;
  private final Duration timeout;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("packfs-store").build());

  FileSystemCalls(Path root, Duration timeout) {
    this.root = root;
    this.timeout = timeout;
  }

  void run(Environment.Work action) throws IOException {
    get(action.asTask()::run);
  }

  <T> T get(Callable<T> call) throws IOException {
    Future<T> result = start(call);
    try {
      return result.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw Failures.interrupted("using the store " + root, e);
    } catch (TimeoutException e) {
      throw failure(Kind.UNAVAILABLE, "it does not answer. Check its servers.", e);
    } catch (ExecutionException e) {
      throw explain(requireNonNull(e.getCause()));
    } finally {
      result.cancel(true);
    }
  }

  /** For a call whose end nobody awaits. */
  <T> Future<T> start(Callable<T> call) throws PackException {
    try {
      return threads.submit(call);
    } catch (RejectedExecutionException e) {
      throw new PackException(Kind.CLOSED, "The store " + root + " is closed.", e);
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  private PackException explain(Throwable cause) {
    if (cause instanceof PackException) {
      return ((PackException) cause).again();
    }
    String reason = reasonOf(cause);
    // Hadoop's client wraps a failure to authenticate.
    if (Throwables.getCausalChain(cause).stream()
        .anyMatch(AccessControlException.class::isInstance)) {
      String remedy = ". Give this user access, or set fs.pack.store to another directory.";
      return failure(Kind.ACCESS_DENIED, reason + remedy, cause);
    }
    if (cause instanceof ParentNotDirectoryException) {
      String remedy = ". Move that file, or set fs.pack.store to a directory.";
      return failure(Kind.MISCONFIGURED, reason + remedy, cause);
    }
    if (!(cause instanceof IOException)) {
      String remedy = ". Check fs.pack.store, and that file system's jars and settings.";
      return failure(Kind.MISCONFIGURED, reason + remedy, cause);
    }
    if (cause instanceof ConnectException
        || cause instanceof NoRouteToHostException
        || cause instanceof UnknownHostException) {
      String text =
          String.format(
              "it cannot be reached (%s). Check fs.pack.store, and that its server runs.",
              reasonOf(Throwables.getRootCause(cause)));
      return failure(Kind.UNAVAILABLE, text, new NoAnswer(cause));
    }
    return failure(Kind.UNAVAILABLE, reason + ". Check its servers and its quota.", cause);
  }

  private static String reasonOf(Throwable failure) {
    String message = failure instanceof IOException ? failure.getMessage() : null;
    // A server's message goes on with its stack trace.
    return (message == null ? failure.toString() : message).lines().findFirst().orElse("");
  }

  private PackException failure(Kind kind, String text, Throwable cause) {
    return new PackException(kind, "Cannot use the store " + root + ": " + text, cause);
  }
}
