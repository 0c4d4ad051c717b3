package io.packfs.cli.console;

import java.io.IOException;

/** An argument that cannot be right. The command exits with {@link Exit#USAGE}. */
public final class Misuse extends IOException {
  private static final long serialVersionUID = 1L;

  public Misuse(String message) {
    super(message);
  }
}
