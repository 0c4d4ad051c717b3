package io.packfs.harness;

import java.util.List;

/** How a process, or one command of a {@link Driver}, ended. */
public record Outcome(int status, String out, String err) {
  /** The output of a run that must have succeeded. */
  public String output() {
    if (status != 0) {
      throw new AssertionError("Expected success, but got " + this);
    }
    return out;
  }

  /** The lines of {@link #output}, with columns one space apart. */
  public List<String> lines() {
    return output().lines().map(line -> line.strip().replaceAll("\\s+", " ")).toList();
  }

  /** The errors of a run that must have failed, and shown no stack trace. */
  public String error() {
    if (status == 0 || err.contains("\tat ") || err.contains("Exception in thread")) {
      throw new AssertionError("Expected a plain failure, but got " + this);
    }
    return err;
  }
}
