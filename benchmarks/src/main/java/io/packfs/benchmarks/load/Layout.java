package io.packfs.benchmarks.load;

/**
 * Where a numbered file goes. Files are dealt over 32 directories until each has 1,000, as a job's
 * tasks would write them, and names are not padded. So a listing's order is not the order written.
 */
final class Layout {
  private static final int OPEN_DIRECTORIES = 32;
  private static final int GROUP_FILES = OPEN_DIRECTORIES * 1000;

  private Layout() {}

  static String path(String tree, long number) {
    long directory = number / GROUP_FILES * OPEN_DIRECTORIES + number % OPEN_DIRECTORIES;
    return tree + "/d" + directory + "/f" + number % GROUP_FILES / OPEN_DIRECTORIES;
  }

  static long number(String directoryName, String fileName) {
    long directory = Long.parseLong(directoryName.substring(1));
    return directory / OPEN_DIRECTORIES * GROUP_FILES
        + Long.parseLong(fileName.substring(1)) * OPEN_DIRECTORIES
        + directory % OPEN_DIRECTORIES;
  }
}
