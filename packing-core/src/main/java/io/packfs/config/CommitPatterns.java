package io.packfs.config;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The paths by which engines commit. A pattern matches whole names at the end of a path. */
public final class CommitPatterns {
  /** What a matching path is to its engine. */
  public enum Use {
    /** A job's work directory. The first move out of it, and its deletion, commit its parent. */
    STAGING,
    /** Closing it, or a rename to it, commits its parent. */
    MARKER,
    /** Names the files that it commits. Closing it, or a rename to it, is the commit. */
    LOG,
    /** Renaming it commits all beneath it. */
    DRAFT,
    /** Each move out of it is a barrier, since its engine reports success before the last step. */
    OUTBOX
  }

  /** One name of a pattern. Every close is matched, so its plain ends are compared first. */
  private static final class Name {
    private final String head;
    private final String tail;
    private final Pattern whole;

    Name(String text) {
      String[] plain = text.split("[*#]", -1);
      head = plain[0];
      tail = plain[plain.length - 1];
      String regex =
          Pattern.quote(text)
              .replace("*", "\\E.*\\Q")
              .replaceAll("#(?=#)", "\\\\E[0-9]\\\\Q")
              .replace("#", "\\E[0-9]+\\Q");
      whole = Pattern.compile(regex, Pattern.DOTALL);
    }

    boolean matches(String path, int start, int end) {
      return path.startsWith(head, start)
          && path.startsWith(tail, end - tail.length())
          && whole.matcher(path).region(start, end).matches();
    }
  }

  private static final Pattern ENTRY = Pattern.compile("(\\w+):([^/:]++(?:/[^/:]++)*+)");

  private final String text;
  private final Map<Use, List<List<Name>>> patterns = new EnumMap<>(Use.class);

  private CommitPatterns(String text) {
    this.text = text;
  }

  static CommitPatterns parse(String text) throws BadValue {
    CommitPatterns parsed = new CommitPatterns(text);
    for (String entry : text.equals("none") ? new String[0] : text.split(",", -1)) {
      Matcher parts = ENTRY.matcher(Spaces.strip(entry));
      Optional<Use> use =
          Arrays.stream(Use.values())
              .filter(each -> parts.matches() && each.name().equalsIgnoreCase(parts.group(1)))
              .findFirst();
      if (use.isEmpty()) {
        throw new BadValue(
            "has the malformed entry \"" + Spaces.strip(entry) + "\"",
            "Use USE:NAME or USE:NAME/NAME, where USE is staging, marker, log, draft or outbox");
      }
      parsed
          .patterns
          .computeIfAbsent(use.get(), unused -> new ArrayList<>())
          .add(
              Arrays.stream(parts.group(2).split("/", -1))
                  .map(Name::new)
                  .collect(Collectors.toList()));
    }
    return parsed;
  }

  /** A staging directory does not count inside another of its pattern, as a task's is. */
  public boolean is(Use use, String path) {
    for (List<Name> pattern : patterns.getOrDefault(use, List.of())) {
      if (matches(pattern, path, path.length())
          && !(use == Use.STAGING && endOfMatchingAncestor(pattern, path) > 0)) {
        return true;
      }
    }
    return false;
  }

  /** The directory above a log's own, or above all of the names that its pattern has. */
  public String tableOf(String log) {
    int names = 2;
    for (List<Name> pattern : patterns.getOrDefault(Use.LOG, List.of())) {
      names = matches(pattern, log, log.length()) ? Math.max(names, pattern.size()) : names;
    }
    int end = log.length();
    while (names-- > 0) {
      end = log.lastIndexOf('/', end - 1);
    }
    return end <= 0 ? "/" : log.substring(0, end);
  }

  /** Whether a path is a staging directory or lies in one, a task's included. */
  public boolean isStaged(String path) {
    return outermost(Use.STAGING, path).isPresent();
  }

  /** The outermost directory of this use that a path is, or lies in. */
  public Optional<String> outermost(Use use, String path) {
    List<List<Name>> all = patterns.getOrDefault(use, List.of());
    for (int end = 0; end < path.length(); ) {
      int slash = path.indexOf('/', end + 1);
      end = slash < 0 ? path.length() : slash;
      for (List<Name> pattern : all) {
        if (matches(pattern, path, end)) {
          return Optional.of(path.substring(0, end));
        }
      }
    }
    return Optional.empty();
  }

  /** The innermost staging directory above a path, unless that is a task's. */
  public Optional<String> stagingAbove(String path) {
    int end = 0;
    for (List<Name> pattern : patterns.getOrDefault(Use.STAGING, List.of())) {
      end = Math.max(end, endOfMatchingAncestor(pattern, path));
    }
    return Optional.of(path.substring(0, end)).filter(found -> is(Use.STAGING, found));
  }

  /** Where the innermost ancestor that matches ends, or 0. */
  private static int endOfMatchingAncestor(List<Name> pattern, String path) {
    int end = path.lastIndexOf('/');
    while (end > 0 && !matches(pattern, path, end)) {
      end = path.lastIndexOf('/', end - 1);
    }
    return Math.max(0, end);
  }

  private static boolean matches(List<Name> pattern, String path, int length) {
    int end = length;
    for (int i = pattern.size() - 1; i >= 0; i--) {
      int slash = path.lastIndexOf('/', end - 1);
      if (slash < 0 || !pattern.get(i).matches(path, slash + 1, end)) {
        return false;
      }
      end = slash;
    }
    return true;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof CommitPatterns && text.equals(((CommitPatterns) other).text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
