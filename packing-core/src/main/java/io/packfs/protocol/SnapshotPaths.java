package io.packfs.protocol;

/** Where snapshots appear: {@code DIRECTORY/.snapshot/NAME}. */
public final class SnapshotPaths {
  public static final String DIRECTORY = ".snapshot";

  private SnapshotPaths() {}

  /** Whether the path leads to a directory of snapshots, or beneath one. */
  public static boolean isInside(String path) {
    return path.contains("/" + DIRECTORY + "/") || path.endsWith("/" + DIRECTORY);
  }

  public static String of(String directory, String name) {
    return (directory.equals("/") ? "" : directory) + "/" + DIRECTORY + "/" + name;
  }
}
