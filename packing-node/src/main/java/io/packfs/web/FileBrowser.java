package io.packfs.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.packfs.blob.BlobNames;
import io.packfs.blob.Extent;
import io.packfs.client.Children;
import io.packfs.client.Volume;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Child;
import io.packfs.protocol.Inode;
import java.io.IOException;
import java.util.List;

/** Pages of a directory's children or of a file's extents, as JSON. */
final class FileBrowser {
  static final int PAGE = 100;

  private final Volume master;

  FileBrowser(Volume master) {
    this.master = master;
  }

  /**
   * Describes what is at {@code path}.
   *
   * @param after empty, or the {@code next} of the page before
   * @param from empty, or the name at which the page should start
   */
  ObjectNode page(String path, String after, String from) throws IOException {
    Inode inode = master.status(path);
    ObjectNode json = describe(inode);
    if (inode.getDirectory()) {
      ArrayNode children = json.putArray("children");
      if (!from.isEmpty()) {
        Kind.NOT_FOUND
            .emptyIfThrown(() -> master.status(path.replaceFirst("/?$", "/") + from))
            .ifPresent(named -> children.add(describe(named).put("name", from)));
      }
      addChildren(json, children, master.list(path, from.isEmpty() ? after : from));
    } else {
      addExtents(json, inode, offset(after));
    }
    return json;
  }

  private static long offset(String after) throws PackException {
    if (!after.matches("\\d{0,18}")) {
      throw Kind.INVALID_ARGUMENT.failure("\"%s\" is not an offset in a file.", after);
    }
    return after.isEmpty() ? 0 : Long.parseLong(after);
  }

  private static void addChildren(ObjectNode json, ArrayNode children, Children listing)
      throws IOException {
    String name = "";
    while (children.size() < PAGE && listing.hasNext()) {
      Child child = listing.next();
      name = child.getName();
      children.add(describe(child.getInode()).put("name", name));
    }
    if (listing.hasNext()) {
      json.put("next", name);
    }
  }

  private void addExtents(ObjectNode json, Inode file, long offset) throws IOException {
    ArrayNode extents = json.putArray("extents");
    long next = offset;
    for (List<Extent> page = master.extents(file, next);
        !page.isEmpty();
        page = master.extents(file, next)) {
      for (Extent extent : page) {
        if (extents.size() == PAGE) {
          json.put("next", Long.toString(next));
          return;
        }
        extents.add(describe(extent));
        next = extent.getFileOffset() + extent.getLength();
      }
    }
  }

  private static ObjectNode describe(Inode inode) {
    ObjectNode json =
        Documents.object()
            .put("state", state(inode))
            .put("length", inode.getLength())
            .put("modifiedMillis", inode.getAttributes().getModifiedMillis());
    if (inode.getExtentsCount() > 0) {
      json.set("first", describe(inode.getExtents(0)));
    }
    return json;
  }

  private static ObjectNode describe(Extent extent) {
    ObjectNode json =
        Documents.object().put("offset", extent.getFileOffset()).put("length", extent.getLength());
    if (extent.hasStored()) {
      json.put("blob", BlobNames.key(extent.getStored().getBlob()))
          .put("blobOffset", extent.getStored().getOffset());
    } else if (extent.hasBuffered()) {
      json.put("worker", Documents.hex(extent.getBuffered().getWorker()));
    }
    return json;
  }

  private static String state(Inode inode) {
    if (inode.getDirectory()) {
      return "directory";
    }
    if (inode.getState() == Inode.State.LOST) {
      return "lost";
    }
    if (inode.getState() == Inode.State.OPEN) {
      return "open";
    }
    return inode.getExtentsList().stream().anyMatch(Extent::hasBuffered) ? "buffered" : "stored";
  }
}
