package io.packfs.master.namespace;

import io.packfs.blob.Attributes;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Place;
import io.packfs.format.VolumeIdentity;
import io.packfs.protocol.Child;
import io.packfs.protocol.Delete;
import io.packfs.protocol.Inode;
import io.packfs.protocol.KeyPaths;
import io.packfs.protocol.Listing;
import io.packfs.protocol.MakeDirectory;
import io.packfs.protocol.Rename;
import io.packfs.protocol.Rename.OnExisting;
import io.packfs.protocol.SetAttributes;
import io.packfs.protocol.SnapshotPaths;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls that concern names and attributes, with HDFS's rules. */
public final class Namespace {
  private static final int LISTING_PAGE = 1000;

  private final Transaction txn;
  private final Tree tree;

  public Namespace(Transaction txn) {
    this.txn = txn;
    this.tree = new Tree(txn);
  }

  public void makeRootIfAbsent(VolumeIdentity volume) throws IOException {
    if (tree.at(Tree.ROOT) == null) {
      Attributes.Builder attributes =
          Attributes.newBuilder()
              .setOwner(volume.getCreator())
              .setGroup("supergroup")
              .setMode(0755)
              .setModifiedMillis(volume.getCreatedMillis());
      Inode.Builder root = Inode.newBuilder().setId(Tree.ROOT_ID).setDirectory(true);
      tree.save(Tree.ROOT, root.setAttributes(attributes).build());
    }
  }

  /** Unlike the other calls, it takes a path beneath a file for one that is not found. */
  public Inode status(String path) throws IOException {
    return shown(Tree.existing(tree.find(PathNames.split(path)), path).inode);
  }

  /** Engines skip an empty file without opening it, so they would not notice that it is lost. */
  static Inode shown(Inode inode) {
    return inode.getState() == Inode.State.LOST && inode.getLength() == 0
        ? inode.toBuilder().setLength(1).build()
        : inode;
  }

  public Listing list(String path, String after) throws IOException {
    Node node = tree.get(path);
    Listing.Builder listing = Listing.newBuilder();
    if (!node.isDirectory()) {
      return listing.addChildren(Child.newBuilder().setInode(shown(node.inode))).build();
    }
    Key from = Rows.entry(node.placeOf(after)).next();
    List<Row> rows = txn.scan(Key.of(Rows.ENTRY, node.id()), from, LISTING_PAGE + 1);
    for (Row row : rows.subList(0, Math.min(rows.size(), LISTING_PAGE))) {
      String name = row.key().name();
      if (!isHidden(name)) {
        Inode inode = Extents.placed(Inode.parseFrom(row.value()), txn::placed);
        listing.addChildren(Child.newBuilder().setName(name).setInode(shown(inode)));
      }
    }
    return listing.setMore(rows.size() > LISTING_PAGE).build();
  }

  static boolean isHidden(String name) {
    return name.equals(SnapshotPaths.DIRECTORY) || name.equals(KeyPaths.UPLOADS.substring(1));
  }

  /** Returns how many directories it made. */
  public long makeDirectory(MakeDirectory request) throws IOException {
    List<String> names = PathNames.splitNew(request.getPath());
    if (names.isEmpty()) {
      return 0;
    }
    String maker = request.getMakeParents() ? request.getOwner() : null;
    Node parent = tree.directory(PathNames.parent(names), maker, request.getMode());
    Node existing = tree.at(parent.placeOf(PathNames.last(names)));
    if (existing == null) {
      tree.makeDirectory(
          parent,
          PathNames.last(names),
          request.getOwner(),
          request.getMode(),
          request.getUmasked());
    } else if (!existing.isDirectory()) {
      throw Kind.ALREADY_EXISTS.failure("%s exists, and is a file", request.getPath());
    } else if (existing.inode.getImplied()) {
      tree.save(existing.place, existing.inode.toBuilder().clearImplied().build());
    }
    return tree.directoriesMade();
  }

  /** Returns what it moved, which has the id 0 if nothing did. */
  public Inode rename(Rename request) throws IOException {
    List<String> from = PathNames.split(request.getSource());
    Node found = tree.resolve(from);
    Node named = tree.resolve(PathNames.split(request.getTarget()));
    Node source = Tree.existing(found, request.getSource());
    if (from.isEmpty()) {
      throw refused(Kind.INVALID_PATH, request, "the root cannot move");
    }
    List<String> to = target(request, named, PathNames.last(from));
    if (to.equals(from) && request.getOnExisting() == OnExisting.MOVE_INTO) {
      return Inode.getDefaultInstance();
    }
    if (to.equals(from)) {
      throw refused(Kind.ALREADY_EXISTS, request, "they are the same");
    }
    if (to.isEmpty()) {
      throw refused(Kind.INVALID_PATH, request, "the root cannot be replaced");
    }
    if (source.isDirectory()
        && to.size() > from.size()
        && to.subList(0, from.size()).equals(from)) {
      throw refused(Kind.INVALID_PATH, request, "a directory cannot move into itself");
    }
    Snapshots.checkNoneBeneath(source, request.getSource());
    Node parent = tree.directory(PathNames.parent(to), null, null);
    Node existing = tree.at(parent.placeOf(PathNames.last(to)));
    Replacements replacements = new Replacements(txn);
    List<Inode> older = List.of();
    if (existing != null) {
      checkReplaceable(request, source, existing);
      if (existing.isDirectory()) {
        tree.unlink(existing);
      } else {
        older = replacements.displace(existing);
      }
    }
    tree.touch(parent);
    tree.touch(tree.directory(PathNames.parent(from), null, null));
    Place place = parent.placeOf(PathNames.last(to));
    tree.move(source, place);
    replacements.keepFor(older, new Node(place, source.inode));
    new Trash(txn).noteArrival(to, request);
    new LossRows(txn).follow(request.getSource(), PathNames.join(to));
    return source.inode;
  }

  private List<String> target(Rename request, @Nullable Node named, String sourceName)
      throws IOException {
    List<String> to = PathNames.splitNew(request.getTarget());
    if (request.getOnExisting() == OnExisting.MOVE_INTO && named != null && named.isDirectory()) {
      txn.meet(named.inode, false);
      to.add(sourceName);
      return PathNames.splitNew(PathNames.join(to));
    }
    return to;
  }

  private void checkReplaceable(Rename request, Node source, Node existing) throws IOException {
    if (existing.isDirectory() != source.isDirectory()) {
      throw refused(Kind.INVALID_PATH, request, "one is a file and the other a directory");
    }
    if (request.getOnExisting() != OnExisting.REPLACE) {
      throw refused(Kind.ALREADY_EXISTS, request, "the target exists");
    }
    if (source.inode.getState() == Inode.State.LOST) {
      throw refused(Kind.DATA_LOST, request, "the source is lost, so the target must stay");
    }
    Snapshots.checkNoneBeneath(existing, request.getTarget());
    if (existing.isDirectory() && !tree.isEmpty(existing)) {
      throw refused(Kind.NOT_EMPTY, request, "the target is not empty");
    }
  }

  private static PackException refused(Kind kind, Rename request, String why) {
    return kind.failure(
        "Cannot rename %s to %s: %s", request.getSource(), request.getTarget(), why);
  }

  /** Returns what it deleted, which has the id 0 if there was nothing. */
  public Inode delete(Delete request) throws IOException {
    boolean spared =
        request.getLostFileId() != 0
            && !new Casualties(txn).isLost(request.getPath(), request.getLostFileId());
    return spared ? Inode.getDefaultInstance() : delete(request.getPath(), request.getRecursive());
  }

  Inode delete(String path, boolean recursive) throws IOException {
    List<String> names = PathNames.split(path);
    Node node = tree.resolve(names);
    if (node != null) {
      Snapshots.checkNoneBeneath(node, path);
    }
    if (node != null && node.isDirectory() && !recursive && !tree.isEmpty(node)) {
      throw Kind.NOT_EMPTY.failure("%s is not empty: delete it recursively", path);
    }
    if (node == null || names.isEmpty()) {
      return Inode.getDefaultInstance();
    }
    tree.touch(tree.directory(PathNames.parent(names), null, null));
    tree.unlink(node);
    return node.inode;
  }

  public void setAttributes(SetAttributes request) throws IOException {
    Node node = tree.get(request.getPath());
    Attributes.Builder attributes = node.inode.getAttributes().toBuilder();
    if (request.hasOwner()) {
      attributes.setOwner(request.getOwner());
    }
    if (request.hasGroup()) {
      attributes.setGroup(request.getGroup());
    }
    if (request.hasMode()) {
      attributes.setMode(request.getMode());
    }
    if (request.hasModifiedMillis()) {
      attributes.setModifiedMillis(request.getModifiedMillis());
    }
    if (request.hasAccessedMillis()) {
      attributes.setAccessedMillis(request.getAccessedMillis());
    }
    Inode.Builder inode = node.inode.toBuilder().setAttributes(attributes);
    if (request.hasAsObject() && node.id() != Tree.ROOT_ID) {
      Inode object = request.getAsObject();
      inode.clearDigests();
      if (object.getDigests().getSerializedSize() > 0) {
        inode.setDigests(object.getDigests());
      }
      inode.setMarked(node.isDirectory() && object.getMarked());
      inode.setImplied(node.isDirectory() && object.getImplied());
    }
    tree.save(node.place, (request.getDisown() ? inode.clearMaker() : inode).build());
  }
}
