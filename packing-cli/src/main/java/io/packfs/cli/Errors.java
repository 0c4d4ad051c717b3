package io.packfs.cli;

/** How every command tells of a failure: one line, and no stack trace. */
final class Errors {
  private Errors() {}

  static void report(Exception failure) {
    report(failure.getMessage() == null ? failure.toString() : failure.getMessage());
  }

  static void report(String message) {
    ("packfs: " + message).lines().map(Terminal::escape).forEach(System.err::println);
  }
}
