package io.packfs.master.namespace;

import com.google.protobuf.ByteString;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Attributes;
import io.packfs.config.Hint;
import io.packfs.config.Hints;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Place;
import io.packfs.format.Quantity;
import io.packfs.format.ReadsByAge;
import io.packfs.format.Unsettled;
import io.packfs.protocol.Inode;
import io.packfs.table.Key;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds, links, moves and unlinks nodes, and keeps the rows that point at them in step. */
final class Tree {
  static final long ROOT_ID = 1;
  static final Place ROOT = Rows.place(0, "");
  static final int OWNER_WRITE_AND_SEARCH = 0300;
  private static final int STICKY = 01000;

  private final Transaction txn;
  private int directoriesMade;
  private boolean implies;
  private @Nullable ByteString hint;

  Tree(Transaction txn) {
    this.txn = txn;
  }

  @Nullable Node at(Place place) throws IOException {
    Inode inode = txn.get(Rows.entry(place), Inode.parser());
    return inode == null ? null : new Node(place, Extents.placed(inode, txn::placed));
  }

  Node root() throws IOException {
    return RowRules.required(at(ROOT), "the root");
  }

  @Nullable Node find(List<String> names) throws IOException {
    return walk(names, false);
  }

  /** As {@link #find}, except that a path beneath a file is an error. */
  @Nullable Node resolve(List<String> names) throws IOException {
    return walk(names, true);
  }

  private @Nullable Node walk(List<String> names, boolean strict) throws IOException {
    Node node = root();
    for (int depth = 0; node != null && depth < names.size(); depth++) {
      if (strict && !node.isDirectory()) {
        throw notADirectory(names.subList(0, depth));
      }
      node = node.isDirectory() ? at(node.placeOf(names.get(depth))) : null;
    }
    return node;
  }

  Node get(String path) throws IOException {
    Node node = existing(resolve(PathNames.split(path)), path);
    txn.meet(node.inode, false);
    return node;
  }

  static Node existing(@Nullable Node node, String path) throws PackException {
    if (node == null) {
      throw Kind.NOT_FOUND.failure("No such file or directory: %s", path);
    }
    return node;
  }

  private static PackException notADirectory(List<String> file) {
    return Kind.PARENT_NOT_DIRECTORY.failure("%s is a file, not a directory", PathNames.join(file));
  }

  /**
   * The directory at {@code names}.
   *
   * @param maker who makes the directories that are missing, or null if that is an error
   * @param mode their mode, or null for their parent's
   */
  Node directory(List<String> names, @Nullable String maker, @Nullable Integer mode)
      throws IOException {
    Node node = root();
    hint = ExtendedAttributeRows.hintOf(txn, node, null);
    for (int depth = 0; depth < names.size(); depth++) {
      Node child = at(node.placeOf(names.get(depth)));
      if (child == null && (maker != null || remakesAncestors())) {
        Attributes above = node.inode.getAttributes();
        int given = ((mode != null ? mode : above.getMode()) & ~STICKY) | OWNER_WRITE_AND_SEARCH;
        child =
            makeDirectory(node, names.get(depth), maker != null ? maker : above.getOwner(), given);
      }
      if (child == null || !child.isDirectory()) {
        List<String> path = names.subList(0, depth + 1);
        throw child == null
            ? Kind.NOT_FOUND.failure("Parent directory does not exist: %s", PathNames.join(path))
            : notADirectory(path);
      }
      node = child;
      hint = ExtendedAttributeRows.hintOf(txn, node, hint);
    }
    return node;
  }

  /** As {@link #directory}, but those that it makes go with their last key. */
  Node implied(List<String> names, String maker) throws IOException {
    implies = true;
    return directory(names, maker, null);
  }

  /** The deepest directory that exists along the names. */
  Node nearestDirectory(List<String> names) throws IOException {
    int depth = names.size();
    while (find(names.subList(0, depth)) == null) {
      depth--;
    }
    return directory(names.subList(0, depth), null, null);
  }

  /** Their maker may have been lost with the last master. */
  @SafetyRule("a replay makes missing ancestors")
  private boolean remakesAncestors() {
    return txn.isReplay();
  }

  Node makeDirectory(Node parent, String name, String owner, int mode) throws IOException {
    return makeDirectory(parent, name, owner, mode, 0);
  }

  Node makeDirectory(Node parent, String name, String owner, int mode, int umasked)
      throws IOException {
    Attributes attributes = newAttributes(parent, owner, mode).setAccessedMillis(0).build();
    Inode inode =
        Inode.newBuilder()
            .setId(txn.newDirectoryId())
            .setDirectory(true)
            .setImplied(implies)
            .setAttributes(attributes)
            .build();
    directoriesMade++;
    return link(parent, name, ExtendedAttributeRows.inheriting(txn, parent, inode, umasked));
  }

  /** The hint that applies in the last {@link #directory}, as reported reads have corrected it. */
  Optional<Hint> hint(String path) throws IOException {
    if (hint == null) {
      return Optional.empty();
    }
    Hint given = Hints.parse(hint.toStringUtf8(), path);
    ReadsByAge seen = txn.get(Rows.readsOf(given), ReadsByAge.parser());
    return Optional.of(
        seen == null ? given : given.toBuilder().setReadsPerDay(seen.getReadsWhenNew()).build());
  }

  int directoriesMade() {
    return directoriesMade;
  }

  /** As on HDFS, the group is the parent's. */
  Attributes.Builder newAttributes(Node parent, String owner, int mode) {
    return Attributes.newBuilder()
        .setOwner(owner)
        .setGroup(parent.inode.getAttributes().getGroup())
        .setMode(mode)
        .setModifiedMillis(txn.nowMillis())
        .setAccessedMillis(txn.nowMillis());
  }

  /** Adds a child under a name that is free. */
  Node link(Node parent, String name, Inode inode) {
    Node node = new Node(parent.placeOf(name), inode);
    insert(node);
    touch(parent);
    return node;
  }

  /** As {@link #link}, but leaves its parent's time as it is. */
  void insert(Node node) {
    txn.insert(Rows.entry(node.place), node.inode);
    if (node.isDirectory()) {
      txn.insert(Key.of(Rows.DIRECTORY, node.id()), node.place);
    }
  }

  void save(Place place, Inode inode) {
    txn.put(Rows.entry(place), inode);
  }

  /** Moves one row, to a place that is free. Whatever is beneath it follows. */
  void move(Node node, Place place) throws IOException {
    txn.meet(node.inode, false);
    txn.delete(Rows.entry(node.place));
    txn.insert(Rows.entry(place), node.inode);
    if (node.isDirectory()) {
      txn.put(Key.of(Rows.DIRECTORY, node.id()), place);
    } else if (node.inode.getUnsettled()) {
      Unsettled.Builder row = UnsettledFile.of(txn, node).row;
      txn.put(Key.of(Rows.UNSETTLED, node.id()), row.setPlace(place).clearNameWhenWhole().build());
    }
  }

  /** Removes a node at once, and leaves the rows beneath it to the {@link Reclaimer}. */
  void unlink(Node node) throws IOException {
    Unsettled row =
        node.inode.getUnsettled()
            ? txn.get(Key.of(Rows.UNSETTLED, node.id()), Unsettled.parser())
            : null;
    if (row != null && row.getReplaces()) {
      new Replacements(txn).drop(node.id());
    }
    detach(node);
    discard(node.inode);
  }

  /** Takes a node from its place, and leaves its other rows as they are. */
  void detach(Node node) {
    txn.meet(node.inode, true);
    txn.delete(Rows.entry(node.place));
    if (node.isDirectory()) {
      txn.delete(Key.of(Rows.DIRECTORY, node.id()));
    } else if (node.inode.getUnsettled()) {
      txn.delete(Key.of(Rows.UNSETTLED, node.id()));
    }
  }

  /** Gives up the rows of a node that has no place. */
  void discard(Inode inode) {
    if (inode.getHasExtendedAttributes()) {
      txn.delete(Key.of(Rows.EXTENDED_ATTRIBUTES, inode.getId()));
    }
    if (inode.getDirectory() || inode.getUnsettled() || Extents.overflows(inode)) {
      txn.insert(Key.of(Rows.RECLAIM, inode.getId()), Quantity.getDefaultInstance());
    }
  }

  /** Notes that a directory's children changed. */
  void touch(Node directory) {
    Attributes attributes = directory.inode.getAttributes();
    if (attributes.getModifiedMillis() != txn.nowMillis()) {
      Attributes touched = attributes.toBuilder().setModifiedMillis(txn.nowMillis()).build();
      txn.touch(
          Rows.entry(directory.place), directory.inode.toBuilder().setAttributes(touched).build());
    }
  }

  boolean isEmpty(Node directory) throws IOException {
    Key children = Key.of(Rows.ENTRY, directory.id());
    return txn.scan(children, children, 1).isEmpty();
  }

  /** The names that lead to a place, or null if a directory above it was deleted. */
  @Nullable List<String> pathOf(Place place) throws IOException {
    Deque<String> names = new ArrayDeque<>();
    Place step = place;
    long landmark = -1;
    while (step != null) {
      names.addFirst(step.getName());
      if (step.getParentId() == landmark) {
        throw RowRules.contradiction("the directory " + step.getName() + " lies beneath itself");
      }
      // Moved ever more rarely, so that a walk in a circle of any size comes back to it.
      landmark = Integer.bitCount(names.size()) == 1 ? step.getParentId() : landmark;
      if (step.getParentId() == ROOT_ID) {
        return List.copyOf(names);
      }
      step = txn.get(Key.of(Rows.DIRECTORY, step.getParentId()), Place.parser());
    }
    return null;
  }
}
