package io.packfs.store;

import static io.packfs.store.ObjectStore.LIST_PAGE;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * One page of a tree's files, in key order. It opens only the directories that the page reaches,
 * and holds one page of entries for each, so a huge tree that is not a store is refused quickly.
 */
public final class TreeListing<E> {
  /** A file system, whose files and directories are of type {@code E}. */
  public interface Tree<E> {
    /** In any order. A store has no directories, so a missing one is empty. */
    void forEachChild(E directory, Consumer<E> visitor) throws IOException;

    String name(E entry);

    boolean isDirectory(E entry);

    /** Empty if the file was deleted since its name was read. */
    OptionalLong size(E file) throws IOException;
  }

  private final Tree<E> tree;
  private final String hidden;
  private final String after;
  private final List<StoredObject> page = new ArrayList<>();

  /** {@code hidden} is the key of the store's own directory of unfinished objects. */
  public TreeListing(Tree<E> tree, String hidden, String after) {
    this.tree = tree;
    this.hidden = hidden;
    this.after = after;
  }

  /** Call it once. */
  public List<StoredObject> page(E directory, String prefix) throws IOException {
    walk(directory, prefix);
    return page;
  }

  private void walk(E directory, String prefix) throws IOException {
    String visited = "";
    NavigableMap<String, E> entries;
    do {
      entries = firstEntries(directory, prefix, visited);
      for (Map.Entry<String, E> entry : entries.entrySet()) {
        visited = entry.getKey();
        visit(visited, entry.getValue());
        if (page.size() == LIST_PAGE) {
          return;
        }
      }
    } while (entries.size() == LIST_PAGE);
  }

  private void visit(String key, E entry) throws IOException {
    if (key.endsWith("/")) {
      walk(entry, key);
    } else {
      tree.size(entry).ifPresent(size -> page.add(new StoredObject(key, size)));
    }
  }

  /** A directory's key ends in a slash here, which sorts it where its files belong. */
  private NavigableMap<String, E> firstEntries(E directory, String prefix, String visited)
      throws IOException {
    NavigableMap<String, E> first = new TreeMap<>();
    tree.forEachChild(
        directory,
        entry -> {
          String name = prefix + tree.name(entry);
          boolean pastPage = first.size() == LIST_PAGE && name.compareTo(first.lastKey()) > 0;
          if (pastPage || !isWanted(name + "/", visited) || name.equals(hidden)) {
            return; // Whether file or directory, which saves asking the disk.
          }
          String key = tree.isDirectory(entry) ? name + "/" : name;
          if (isWanted(key, visited)) {
            first.put(key, entry);
          }
          if (first.size() > LIST_PAGE) {
            first.pollLastEntry();
          }
        });
    return first;
  }

  private boolean isWanted(String key, String visited) {
    return key.compareTo(visited) > 0
        && (key.compareTo(after) > 0 || (key.endsWith("/") && after.startsWith(key)));
  }
}
