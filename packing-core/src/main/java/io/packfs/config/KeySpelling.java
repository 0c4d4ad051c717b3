package io.packfs.config;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** Tells a mistyped key from a known one, and guesses what was meant. */
final class KeySpelling {
  private static final String HADOOPS_OWN_PREFIX = Setting.PREFIX + "impl";

  private KeySpelling() {}

  /** Whether {@code key} starts as ours do, yet names no setting. */
  static boolean isUnknown(String key) {
    return key.startsWith(Setting.PREFIX)
        && !key.startsWith(HADOOPS_OWN_PREFIX)
        && !candidates(key).contains(key);
  }

  /** The known key that takes the fewest edits. {@code volume} serves if the key names none. */
  static String nearest(String key, String volume) {
    List<String> known = candidates(key);
    Keys.all().forEach(setting -> known.add(setting.key(volume)));
    String typed = key.toLowerCase(Locale.ROOT);
    return Collections.min(
        known, Comparator.comparingInt(each -> edits(typed, each.toLowerCase(Locale.ROOT))));
  }

  /** A volume's name may hold dots, so each dot in the key may be the one that ends it. */
  private static List<String> candidates(String key) {
    List<String> known = new ArrayList<>();
    if (key.startsWith(Setting.VOLUME_PREFIX)) {
      String rest = key.substring(Setting.VOLUME_PREFIX.length());
      for (int dot = rest.indexOf('.', 1); dot > 0; dot = rest.indexOf('.', dot + 1)) {
        String volume = rest.substring(0, dot);
        Keys.all().forEach(setting -> known.add(setting.key(volume)));
      }
    }
    Keys.all().forEach(setting -> known.add(setting.key()));
    return known;
  }

  /** Levenshtein's distance. */
  private static int edits(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0];
      row[0] = i + 1;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
