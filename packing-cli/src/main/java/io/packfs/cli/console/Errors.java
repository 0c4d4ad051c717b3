package io.packfs.cli.console;

import java.io.PrintWriter;
import java.io.StringWriter;

/** How every command tells of a failure: its cause and remedy, and a trace only if asked. */
public final class Errors {
  private Errors() {}

  public static void report(Throwable failure) {
    report(explain(failure));
    if (Verbosity.isRaised()) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      print(trace.toString().replace("\t", "    "));
    }
  }

  public static void report(String message) {
    print("packfs: " + message);
  }

  /** The failure as a sentence, for a report that lists several. */
  public static String explain(Throwable failure) {
    return Causes.explain(failure);
  }

  private static void print(String text) {
    text.lines().map(Terminal::escape).forEach(System.err::println);
  }
}
