package io.packfs.hadoop;

import static org.apache.hadoop.fs.permission.AclEntryScope.ACCESS;
import static org.apache.hadoop.fs.permission.AclEntryScope.DEFAULT;
import static org.apache.hadoop.fs.permission.AclEntryType.GROUP;
import static org.apache.hadoop.fs.permission.AclEntryType.MASK;
import static org.apache.hadoop.fs.permission.AclEntryType.OTHER;
import static org.apache.hadoop.fs.permission.AclEntryType.USER;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.AclEntryScope;
import org.apache.hadoop.fs.permission.AclEntryType;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * One path's whole ACL, with POSIX's rules for changing it. The mode holds three of its entries.
 */
final class Acl {
  private static final int MOST_IN_A_SCOPE = 32;
  private static final List<AclEntryType> REQUIRED = List.of(USER, GROUP, OTHER);
  private static final Comparator<AclEntry> ORDER =
      Comparator.comparing(AclEntry::getScope)
          .thenComparing(AclEntry::getType)
          .thenComparing(AclEntry::getName, Comparator.nullsFirst(Comparator.naturalOrder()));

  private final String path;
  private final boolean sticky;
  private final NavigableMap<AclEntry, FsAction> entries = new TreeMap<>(ORDER);

  /** The text is empty if the mode says it all. */
  Acl(String path, FsPermission mode, String text) {
    this.path = path;
    this.sticky = mode.getStickyBit();
    AclEntry.parseAclSpec(text, true).forEach(entry -> entries.put(entry, entry.getPermission()));
    entries.put(key(ACCESS, USER), mode.getUserAction());
    entries.put(groupClass(), mode.getGroupAction());
    entries.put(key(ACCESS, OTHER), mode.getOtherAction());
  }

  FsPermission mode() {
    return new FsPermission(
        entries.get(key(ACCESS, USER)),
        entries.get(groupClass()),
        entries.get(key(ACCESS, OTHER)),
        sticky);
  }

  String text() {
    return entries.size() == REQUIRED.size() ? "" : AclEntry.aclSpecToString(all());
  }

  /** Those that the mode does not show. */
  List<AclEntry> extended() {
    List<AclEntry> shown = List.of(key(ACCESS, USER), groupClass(), key(ACCESS, OTHER));
    List<AclEntry> rest = all();
    rest.removeIf(entry -> shown.stream().anyMatch(each -> ORDER.compare(each, entry) == 0));
    return rest;
  }

  boolean hasDefaults() {
    return !in(DEFAULT).isEmpty();
  }

  /** Replaces the scopes that the entries are of. */
  void set(List<AclEntry> given) throws IOException {
    given.forEach(entry -> in(entry.getScope()).forEach(entries::remove));
    modify(given);
  }

  void modify(List<AclEntry> given) throws IOException {
    TreeSet<AclEntry> distinct = new TreeSet<>(ORDER);
    for (AclEntry entry : given) {
      boolean mayHaveName = entry.getType() == USER || entry.getType() == GROUP;
      if (!distinct.add(entry)
          || entry.getPermission() == null
          || (!mayHaveName && entry.getName() != null)) {
        throw invalid("the entry " + entry + " is repeated or malformed");
      }
      entries.put(entry, entry.getPermission());
    }
    complete(given);
  }

  void remove(List<AclEntry> given) throws IOException {
    List<AclEntry> removed = new ArrayList<>(given);
    removed.removeIf(entry -> entries.remove(entry) == null);
    complete(removed);
  }

  void removeDefaults() {
    in(DEFAULT).forEach(entries::remove);
  }

  void removeAll() {
    removeDefaults();
    entries.keySet().removeIf(entry -> entry.getName() != null || entry.getType() == MASK);
  }

  /** Fills in what follows from these changed entries. */
  private void complete(List<AclEntry> changed) throws IOException {
    if (in(DEFAULT).size() == 1) {
      entries.remove(key(DEFAULT, MASK)); // As on HDFS, it needs something to mask.
    }
    for (AclEntryType type : REQUIRED) {
      FsAction own = entries.get(key(ACCESS, type));
      if (own == null) {
        throw invalid("it needs entries for the user, the group and others");
      }
      if (hasDefaults()) {
        entries.putIfAbsent(key(DEFAULT, type), own);
      }
    }
    for (AclEntryScope scope : AclEntryScope.values()) {
      List<AclEntry> ofScope = in(scope);
      boolean named = ofScope.stream().anyMatch(entry -> entry.getName() != null);
      boolean masked = entries.containsKey(key(scope, MASK));
      if (changed.stream().anyMatch(entry -> ORDER.compare(entry, key(scope, MASK)) == 0)) {
        if (named && !masked) {
          throw invalid("it needs a mask while it names users or groups");
        }
      } else if ((named || masked)
          && changed.stream().anyMatch(entry -> entry.getScope() == scope)) {
        entries.put(key(scope, MASK), widestOfGroupClass(ofScope));
      }
      if (in(scope).size() > MOST_IN_A_SCOPE) {
        throw invalid("it can have " + MOST_IN_A_SCOPE + " entries, and as many defaults");
      }
    }
  }

  private FsAction widestOfGroupClass(List<AclEntry> ofScope) {
    return ofScope.stream()
        .filter(entry -> entry.getType() == GROUP || entry.getName() != null)
        .map(AclEntry::getPermission)
        .reduce(FsAction.NONE, FsAction::or);
  }

  private AclEntry groupClass() {
    return key(ACCESS, entries.containsKey(key(ACCESS, MASK)) ? MASK : GROUP);
  }

  private List<AclEntry> in(AclEntryScope scope) {
    return all().stream().filter(entry -> entry.getScope() == scope).collect(Collectors.toList());
  }

  private List<AclEntry> all() {
    List<AclEntry> all = new ArrayList<>();
    for (Map.Entry<AclEntry, FsAction> entry : entries.entrySet()) {
      AclEntry key = entry.getKey();
      all.add(
          entry(key.getScope(), key.getType(), key.getName())
              .setPermission(entry.getValue())
              .build());
    }
    return all;
  }

  private static AclEntry key(AclEntryScope scope, AclEntryType type) {
    return entry(scope, type, null).build();
  }

  private static AclEntry.Builder entry(
      AclEntryScope scope, AclEntryType type, @Nullable String name) {
    return new AclEntry.Builder().setScope(scope).setType(type).setName(name);
  }

  IOException invalid(String why) {
    return new IOException("Invalid ACL for " + path + ": " + why);
  }
}
