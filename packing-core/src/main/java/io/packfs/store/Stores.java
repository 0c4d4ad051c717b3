package io.packfs.store;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.Trouble;
import io.packfs.metrics.RequestCounts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Opens stores. */
public final class Stores {
  private Stores() {}

  /**
   * The volume's store, which retries and counts every attempt. Opening sends no request and
   * creates nothing.
   */
  public static ObjectStore open(
      Settings settings, Environment env, RequestCounts counts, Trouble trouble)
      throws IOException {
    ObjectStore backEnd =
        settings.store().getScheme().equals("file")
            ? new DirectoryStore(Path.of(settings.store()), env)
            : S3Store.open(settings);
    return new RetryingStore(
        new CountingStore(backEnd, counts), settings.get(Keys.TIMEOUT), env, trouble);
  }

  /** A store in a directory, which neither retries nor counts. */
  public static ObjectStore directory(Path root) {
    return new DirectoryStore(root, Environment.system());
  }

  /** All pages of {@link ObjectStore#list}. */
  public static List<StoredObject> listAll(ObjectStore store, String prefix, String after)
      throws IOException {
    List<StoredObject> page = store.list(prefix, after);
    List<StoredObject> all = new ArrayList<>(page);
    while (page.size() >= ObjectStore.LIST_PAGE) {
      page = store.list(prefix, page.get(page.size() - 1).key());
      all.addAll(page);
    }
    return all;
  }
}
