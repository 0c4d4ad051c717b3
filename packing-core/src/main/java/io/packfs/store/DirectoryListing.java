package io.packfs.store;

import static io.packfs.store.ObjectStore.LIST_PAGE;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One page of a tree's files, in key order. It opens only the directories that the page reaches,
 * and holds one page of entries for each, so a huge tree that is not a store is refused quickly.
 */
final class DirectoryListing {
  private final String after;
  private final List<StoredObject> page = new ArrayList<>();

  private DirectoryListing(String after) {
    this.after = after;
  }

  static List<StoredObject> page(Path directory, String prefix, String after) throws IOException {
    DirectoryListing listing = new DirectoryListing(after);
    listing.walk(directory, prefix);
    return listing.page;
  }

  private void walk(Path directory, String prefix) throws IOException {
    String visited = "";
    NavigableMap<String, Path> entries;
    do {
      entries = firstEntries(directory, prefix, visited);
      for (Map.Entry<String, Path> entry : entries.entrySet()) {
        visited = entry.getKey();
        visit(visited, entry.getValue());
        if (page.size() == LIST_PAGE) {
          return;
        }
      }
    } while (entries.size() == LIST_PAGE);
  }

  private void visit(String key, Path path) throws IOException {
    if (key.endsWith("/")) {
      walk(path, key);
      return;
    }
    try {
      long size = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS).size();
      page.add(new StoredObject(key, size));
    } catch (NoSuchFileException ignored) {
      // Deleted since its name was read.
    }
  }

  /** A directory's key ends in a slash here, which sorts it where its files belong. */
  private NavigableMap<String, Path> firstEntries(Path directory, String prefix, String visited)
      throws IOException {
    NavigableMap<String, Path> first = new TreeMap<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        String name = prefix + entry.getFileName();
        boolean pastPage = first.size() == LIST_PAGE && name.compareTo(first.lastKey()) > 0;
        if (pastPage || !isWanted(name + "/", visited) || name.equals(Temporaries.DIRECTORY)) {
          continue; // Whether file or directory, which saves asking the disk.
        }
        String key = Files.isDirectory(entry, NOFOLLOW_LINKS) ? name + "/" : name;
        if (isWanted(key, visited)) {
          first.put(key, entry);
        }
        if (first.size() > LIST_PAGE) {
          first.pollLastEntry();
        }
      }
    } catch (NoSuchFileException ignored) {
      // A store has no directories, so a missing one is empty.
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    return first;
  }

  private boolean isWanted(String key, String visited) {
    return key.compareTo(visited) > 0
        && (key.compareTo(after) > 0 || (key.endsWith("/") && after.startsWith(key)));
  }
}
