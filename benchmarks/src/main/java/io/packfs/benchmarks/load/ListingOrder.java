package io.packfs.benchmarks.load;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The order of real listings. It lists one directory ahead, so that readers seldom wait. */
final class ListingOrder implements Order {
  private final Storage storage;
  private final String tree;
  private final long expectedFiles;
  private final Iterator<String> directories;
  private Iterator<Long> current = Collections.emptyIterator();
  private @Nullable CompletableFuture<List<Long>> coming;
  private long listedFiles;

  ListingOrder(Storage storage, String tree, long expectedFiles) throws IOException {
    this.storage = storage;
    this.tree = tree;
    this.expectedFiles = expectedFiles;
    directories = storage.list(tree).iterator();
    coming = listNext();
  }

  @Override
  public synchronized long next() throws IOException {
    while (!current.hasNext() && coming != null) {
      current = coming.join().iterator();
      coming = listNext();
    }
    if (current.hasNext()) {
      listedFiles++;
      return current.next();
    }
    if (listedFiles != expectedFiles) {
      throw new IOException(tree + " lists " + listedFiles + " files, not " + expectedFiles);
    }
    return END;
  }

  private @Nullable CompletableFuture<List<Long>> listNext() {
    if (!directories.hasNext()) {
      return null;
    }
    String directory = directories.next();
    return CompletableFuture.supplyAsync(() -> numbersIn(directory));
  }

  private List<Long> numbersIn(String directory) {
    try {
      return storage.list(tree + "/" + directory).stream()
          .map(name -> Layout.number(directory, name))
          .collect(Collectors.toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
