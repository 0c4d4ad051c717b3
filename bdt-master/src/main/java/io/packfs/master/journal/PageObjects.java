package io.packfs.master.journal;

import io.packfs.api.SafetyRule;
import io.packfs.blob.Checksums;
import io.packfs.env.Environment;
import io.packfs.format.PageObject;
import io.packfs.format.PagePointer;
import io.packfs.store.ObjectStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The objects of a checkpoint that is being made: it fills new ones, and counts what is live. */
final class PageObjects {
  private static final int OBJECT_BYTES = 32 << 20;

  /** Less waste than this is not worth a walk over the tree. */
  private static final int SMALLEST_WASTE_BYTES = 64 << 10;

  /** Writing a table of this size anew takes no more PUTs than changing one of its rows. */
  private static final int SMALL_TABLE_BYTES = 1 << 20;

  private final ObjectStore store;
  private final String name;
  private final Map<String, PageObject.Builder> objects = new TreeMap<>();
  private final Set<String> sparse = new HashSet<>();
  private final ByteArrayOutputStream open = new ByteArrayOutputStream();
  private int count;

  PageObjects(ObjectStore store, String name, List<PageObject> earlier, Environment env) {
    this.store = store;
    this.name = name;
    earlier.forEach(object -> objects.put(object.getKey(), object.toBuilder()));
    long live = earlier.stream().mapToLong(PageObject::getLiveBytes).sum();
    long waste = earlier.stream().mapToLong(PageObject::getSize).sum() - live;
    if (live <= env.threshold(SMALL_TABLE_BYTES)) {
      if (waste > Math.max(live / 4, env.threshold(SMALLEST_WASTE_BYTES))) {
        sparse.addAll(objects.keySet());
      }
    } else if (waste > live) {
      // So no more is copied than earlier checkpoints replaced.
      earlier.stream()
          .filter(object -> 2 * object.getLiveBytes() < object.getSize())
          .forEach(object -> sparse.add(object.getKey()));
    }
  }

  /** Whether this page, or perhaps one beneath it, keeps a mostly dead object alive. */
  boolean mayBeInSparseObject(PagePointer page) {
    // One that is not listed could be taken for dead.
    if (!objects.containsKey(page.getObject())) {
      return true;
    }
    return page.getHeight() == 0 ? sparse.contains(page.getObject()) : !sparse.isEmpty();
  }

  void replaced(PagePointer page) {
    PageObject.Builder object = objects.get(page.getObject());
    if (object != null) {
      object.setLiveBytes(object.getLiveBytes() - page.getLength());
    }
  }

  /** Returns the page's place. */
  PagePointer.Builder add(byte[] page) throws IOException {
    if (open.size() >= OBJECT_BYTES) {
      endObject();
    }
    PagePointer.Builder pointer = PagePointer.newBuilder().setObject(key()).setOffset(open.size());
    open.writeBytes(page);
    return pointer.setLength(page.length);
  }

  /** Stores the last object, and returns all that hold a live page. */
  List<PageObject> finish() throws IOException {
    if (open.size() > 0) {
      endObject();
    }
    return objects.values().stream()
        .filter(PageObjects::holdsLivePage)
        .map(PageObject.Builder::build)
        .collect(Collectors.toList());
  }

  @SafetyRule(value = "objects of dead pages go", brokenAs = true)
  private static boolean holdsLivePage(PageObject.Builder object) {
    return object.getLiveBytes() > 0;
  }

  private void endObject() throws IOException {
    byte[] bytes = open.toByteArray();
    Twins.put(store, key(), bytes);
    objects.put(
        key(),
        PageObject.newBuilder()
            .setKey(key())
            .setSize(bytes.length)
            .setLiveBytes(bytes.length)
            .setChecksum(Checksums.of(bytes, 0, bytes.length)));
    open.reset();
    count++;
  }

  private String key() {
    return Checkpoint.PAGES + name + "-" + count;
  }
}
