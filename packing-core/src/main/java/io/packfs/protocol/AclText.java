package io.packfs.protocol;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;

/**
 * An ACL as it is stored: all its entries, as {@code setfacl} takes them. The mode overrides those
 * of the owner, the mask and others.
 */
public final class AclText {
  public static final String ATTRIBUTE = "user.packfs.acl";
  private static final String DEFAULT = "default:";
  private static final int PERMISSIONS = 0777;

  private final List<String> defaults = new ArrayList<>();

  public AclText(String text) {
    for (String entry : Splitter.on(',').split(text)) {
      if (entry.matches(DEFAULT + "\\w+:[^:]*:[r-][w-][x-]")) {
        defaults.add(entry.substring(DEFAULT.length()));
      }
    }
  }

  /** What a new child of this directory gets. Empty if its mode says it all. */
  public String ofChild(boolean isDirectory) {
    List<String> entries = new ArrayList<>(hasMask() || isDirectory ? defaults : List.of());
    if (isDirectory) {
      defaults.forEach(entry -> entries.add(DEFAULT + entry));
    }
    return String.join(",", entries);
  }

  /** A new child's mode, within what the defaults allow. */
  public int limit(int mode, int umasked) {
    int allowed =
        bitsOf("user::") << 6 | bitsOf(hasMask() ? "mask::" : "group::") << 3 | bitsOf("other::");
    return defaults.isEmpty() ? mode : (mode | (umasked & PERMISSIONS)) & (allowed | ~PERMISSIONS);
  }

  private boolean hasMask() {
    return defaults.stream().anyMatch(entry -> entry.startsWith("mask::"));
  }

  private int bitsOf(String start) {
    String letters =
        defaults.stream().filter(entry -> entry.startsWith(start)).findAny().orElse(start + "rwx");
    return Integer.parseInt(
        letters.substring(start.length()).replaceAll("\\w", "1").replace('-', '0'), 2);
  }
}
