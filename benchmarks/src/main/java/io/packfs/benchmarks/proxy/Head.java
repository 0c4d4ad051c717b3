package io.packfs.benchmarks.proxy;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.Locale;
import java.util.OptionalLong;

/** The start line and the headers of an HTTP message. */
final class Head {
  /** With the blank line. */
  final int bytes;

  /** A request's verb, target and version, or a response's version, status and reason. */
  private final String[] start;

  private final String lowerCase;

  Head(String text) throws IOException {
    String line = text.substring(0, text.indexOf('\r'));
    bytes = text.length();
    start = line.split(" ", 3);
    lowerCase = text.toLowerCase(Locale.ROOT);
    if (start.length < 2) {
      throw new ProtocolException("Not the start of an HTTP message: " + line);
    }
  }

  String verb() {
    return start[0];
  }

  String target() {
    return start[1];
  }

  int status() {
    return Integer.parseInt(start[1]);
  }

  boolean expectsContinue() {
    return header("\nexpect:").equals("100-continue");
  }

  boolean isChunked() {
    return header("\ntransfer-encoding:").endsWith("chunked");
  }

  boolean closes() {
    return header("\nconnection:").equals("close");
  }

  OptionalLong contentLength() {
    String length = header("\ncontent-length:");
    return length.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(length));
  }

  private String header(String label) {
    int at = lowerCase.indexOf(label);
    return at < 0
        ? ""
        : lowerCase.substring(at + label.length(), lowerCase.indexOf('\r', at)).trim();
  }
}
