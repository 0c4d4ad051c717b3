package io.packfs.client;

/**
 * A new path's mode, in one number with the bits that a umask took, which a default ACL restores.
 */
public final class NewMode {
  private static final int SHIFT = 16;

  private NewMode() {}

  /** A plain mode is one from which no umask took anything. */
  public static int of(int asked, int masked) {
    return (asked & ~masked) << SHIFT | masked;
  }

  static int masked(int mode) {
    return mode & ((1 << SHIFT) - 1);
  }

  static int umasked(int mode) {
    return mode >>> SHIFT;
  }
}
