package io.packfs.cli.transfer;

import io.packfs.cli.console.Errors;
import io.packfs.cli.console.Terminal;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Tells of each entry that cannot be copied, and lets the others go on. */
final class Problems {
  /** Every other entry would fail too, perhaps after a long wait. */
  private static final Set<Kind> FATAL =
      EnumSet.of(
          Kind.MISCONFIGURED,
          Kind.ACCESS_DENIED,
          Kind.UNAVAILABLE,
          Kind.UNREACHABLE,
          Kind.NO_MASTER,
          Kind.CLOSED);

  private final Tally tally;
  private final Crew crew;

  Problems(Tally tally, Crew crew) {
    this.tally = tally;
    this.crew = crew;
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
      add(path.get(), explain(e));
    }
  }

  void add(String path, String why) {
    tally.problems.add(Map.entry(path, why));
    Errors.report(Terminal.escape(path + ": " + why));
  }

  private static String explain(Exception failure) {
    if (failure instanceof NoSuchFileException) {
      return failure.getMessage() + " vanished during the copy. Run this again.";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return failure.getMessage() + " is in the way. Move it, and run this again.";
    }
    // Hadoop puts a server's stack trace in the message.
    return Errors.explain(failure).split("\n\tat ", 2)[0];
  }
}
