package io.packfs.error;

import java.io.IOException;

/** For clean-ups in which one failure must not stop the rest. */
public final class Failures {
  /** What to do with one item. */
  public interface Action<T> {
    void apply(T item) throws IOException;
  }

  private Failures() {}

  /** Acts on every item, and then throws the first failure, with the others suppressed. */
  public static <T> void attemptAll(Iterable<T> items, Action<T> action) throws IOException {
    IOException first = null;
    for (T item : items) {
      try {
        action.apply(item);
      } catch (IOException e) {
        if (first == null) {
          first = e;
        } else {
          first.addSuppressed(e);
        }
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
