package io.packfs.hadoop.store;

import static io.packfs.store.ObjectStore.LIST_PAGE;

import io.packfs.store.StoredObject;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;

/** One page of a tree's files, in key order. It holds a page of entries for each open directory. */
final class Listing {
  private final FileSystem fs;
  private final String after;
  private final List<StoredObject> page = new ArrayList<>();

  private Listing(FileSystem fs, String after) {
    this.fs = fs;
    this.after = after;
  }

  static List<StoredObject> page(FileSystem fs, Path directory, String prefix, String after)
      throws IOException {
    Listing listing = new Listing(fs, after);
    listing.walk(directory, prefix);
    return listing.page;
  }

  private void walk(Path directory, String prefix) throws IOException {
    String visited = "";
    NavigableMap<String, FileStatus> entries;
    do {
      entries = firstEntries(directory, prefix, visited);
      for (Map.Entry<String, FileStatus> entry : entries.entrySet()) {
        visited = entry.getKey();
        if (entry.getValue().isDirectory()) {
          walk(entry.getValue().getPath(), visited);
        } else {
          page.add(new StoredObject(visited, entry.getValue().getLen()));
        }
        if (page.size() == LIST_PAGE) {
          return;
        }
      }
    } while (entries.size() == LIST_PAGE);
  }

  /** A directory's key ends in a slash here, which sorts it where its files belong. */
  private NavigableMap<String, FileStatus> firstEntries(
      Path directory, String prefix, String visited) throws IOException {
    NavigableMap<String, FileStatus> first = new TreeMap<>();
    try {
      for (RemoteIterator<FileStatus> all = fs.listStatusIterator(directory); all.hasNext(); ) {
        FileStatus entry = all.next();
        if (entry.getPath().depth() == directory.depth()) {
          throw new ParentNotDirectoryException(directory + " is not a directory");
        }
        String key = prefix + entry.getPath().getName() + (entry.isDirectory() ? "/" : "");
        if (key.compareTo(visited) > 0 && isWanted(key)) {
          first.put(key, entry);
        }
        if (first.size() > LIST_PAGE) {
          first.pollLastEntry();
        }
      }
    } catch (FileNotFoundException ignored) {
      // A store has no directories, so a missing one is empty.
    }
    return first;
  }

  private boolean isWanted(String key) {
    return !key.equals(Drafts.DIRECTORY + "/")
        && (key.compareTo(after) > 0 || (key.endsWith("/") && after.startsWith(key)));
  }
}
