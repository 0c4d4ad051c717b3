package io.packfs.client;

import static io.packfs.protocol.Paths.parentOf;

import org.jspecify.annotations.Nullable;

/**
 * Knows a commit by its shape, for engines that no pattern names: a thread leaves a file in one
 * directory, and then writes another under a draft's name and renames it, in a directory next to
 * the first. That is how a table's manifest is followed by the pointer to it. A program that only
 * writes files, or renames each before it closes the next, never has this shape, and so stays
 * packed.
 */
final class PointerRule {
  /** One thread's last closed file, and the directory of an earlier one that it left elsewhere. */
  @SuppressWarnings("ThreadLocalUsage") // Each volume has its own.
  private final ThreadLocal<@Nullable String> lastFile = new ThreadLocal<>();

  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<@Nullable String> leftIn = new ThreadLocal<>();

  void closed(String path) {
    String last = lastFile.get();
    if (last != null && !parentOf(last).equals(parentOf(path))) {
      leftIn.set(parentOf(last));
    }
    lastFile.set(path);
  }

  /** Asked once for each rename. */
  boolean isCommit(String source, String target) {
    if (!source.equals(lastFile.get())) {
      return false;
    }
    String left = leftIn.get();
    lastFile.remove();
    leftIn.remove();
    return left != null && areNeighbours(left, parentOf(target));
  }

  private static boolean areNeighbours(String one, String other) {
    return parentOf(one).equals(parentOf(other))
        || parentOf(one).equals(other)
        || parentOf(other).equals(one);
  }
}
