package io.packfs.cli;

import io.packfs.cli.TransferReport.Examples;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.ClusterStorageCapacityExceededException;

/** Tells of each entry that cannot be copied, and lets the others go on. */
final class TransferProblems {
  /** Every other entry would fail too, perhaps after a long wait. */
  private static final Set<Kind> FATAL =
      EnumSet.of(
          Kind.MISCONFIGURED,
          Kind.ACCESS_DENIED,
          Kind.UNAVAILABLE,
          Kind.UNREACHABLE,
          Kind.NO_MASTER,
          Kind.CLOSED);

  /** Java has no exception for these, only the system's words. */
  private static final Pattern DISK_FULL =
      Pattern.compile("(No space left on device|Dis[ck] quota exceeded)$");

  private final Examples<Map.Entry<String, String>> found;

  private final Crew crew;

  /** Each directory above a problem, as it is shown, with a last slash. */
  private final Worklist.Names incomplete;

  TransferProblems(
      Examples<Map.Entry<String, String>> found, Crew crew, Worklist.Names incomplete) {
    this.found = found;
    this.crew = crew;
    this.incomplete = incomplete;
  }

  /** Throws only what must end the transfer. */
  void attempt(Supplier<String> path, Environment.Work work) throws IOException {
    try {
      work.run();
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      if (crew.isStopping()
          || (e instanceof PackException && FATAL.contains(((PackException) e).kind()))) {
        throw e;
      }
      Optional<String> remedy = remedyIfAllWouldFail(e);
      if (remedy.isPresent()) {
        throw new IOException(
            String.format(
                "Stopped at %s: %s. %s, and run this again.", path.get(), explain(e), remedy.get()),
            e);
      }
      add(path.get(), explain(e));
    }
  }

  /** Whether a step's failure may only be that the target will not take a part of the metadata. */
  boolean mayBeRefusal(Exception failure) {
    if (crew.isStopping() || failure instanceof InterruptedIOException) {
      return false;
    }
    // Not a full disk: that is also what a disk says of an attribute that is too long for it.
    return failure instanceof PackException
        ? PackException.is(failure, Kind.INVALID_ARGUMENT)
        : ExceptionUtils.getThrowableList(failure).stream()
            .noneMatch(TransferProblems::isServerGone);
  }

  private static boolean isServerGone(Throwable cause) {
    return cause instanceof ConnectException || cause instanceof UnknownHostException;
  }

  private static Optional<String> remedyIfAllWouldFail(Exception failure) {
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (isServerGone(cause)) {
        return Optional.of("Check that server");
      }
      if (cause instanceof ClusterStorageCapacityExceededException
          || DISK_FULL.matcher(String.valueOf(cause.getMessage())).find()) {
        return Optional.of("Free some space");
      }
    }
    return Optional.empty();
  }

  boolean anyBeneath(String directory) throws IOException {
    return incomplete.has(directory.endsWith("/") ? directory : directory + "/");
  }

  void add(String path, String why) throws IOException {
    for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
      incomplete.add(path.substring(0, slash + 1));
    }
    found.add(Map.entry(path, why));
    Errors.report(Terminal.escape(path + ": " + why));
  }

  static String explain(Exception failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + " vanished during the copy. Run this again.";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + " is in the way. Move it, and run this again.";
    }
    if (failure instanceof UnsupportedOperationException) {
      return String.valueOf(failure.getMessage());
    }
    // Hadoop puts a server's stack trace in the message.
    return Errors.explain(failure).split("\n\tat ", 2)[0];
  }
}
