package io.packfs.store;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** Goes through the pages of {@link ObjectStore#list}, and holds one at a time. */
public final class Listings {
  /** Sees one object. */
  public interface Visitor {
    void visit(StoredObject object) throws IOException;
  }

  private Listings() {}

  /** Ends at the first key that is not {@code wanted}. */
  public static void forEachWhile(
      ObjectStore store, String prefix, String after, Predicate<String> wanted, Visitor visitor)
      throws IOException {
    String last = after;
    List<StoredObject> page;
    do {
      page = store.list(prefix, last);
      for (StoredObject object : page) {
        if (!wanted.test(object.key())) {
          return;
        }
        visitor.visit(object);
        last = object.key();
      }
    } while (page.size() >= ObjectStore.LIST_PAGE);
  }
}
