package io.packfs.master.namespace;

import com.google.common.collect.Iterables;
import io.packfs.api.SafetyRule;
import io.packfs.blob.Blocks;
import io.packfs.blob.Chunk;
import io.packfs.blob.Extent;
import io.packfs.blob.FileContents;
import io.packfs.blob.Write;
import io.packfs.error.Failures.Action;
import io.packfs.format.Unsettled;
import io.packfs.protocol.Inode;
import io.packfs.state.ExtentUse;
import io.packfs.table.Key;
import io.packfs.table.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds each use that a file makes of stored bytes, and moves uses to other copies. */
public final class ExtentUses {
  private final Transaction txn;

  private final Directories directories;

  public ExtentUses(Transaction txn) {
    this.txn = txn;
    this.directories = new Directories(txn);
  }

  /** Visits the stored extents of an entry's row. Returns whether it is a file's. */
  public boolean forEachExtent(Row entry, Action<Extent> visitor) throws IOException {
    Node node = Node.of(entry, txn);
    visit(node, visitor, visitor);
    return !node.isDirectory();
  }

  /**
   * As {@link #forEachExtent}, with all that a copy needs. A use has no file if a directory above
   * it was deleted. The table must stand still.
   */
  public boolean forEachUse(Row entry, Action<ExtentUse> visitor) throws IOException {
    Node node = Node.of(entry, txn);
    if (node.isDirectory()) {
      return false;
    }
    ExtentUse.Builder use = ExtentUse.newBuilder().setPlace(node.place);
    Optional<Directories.Known> parent = directories.find(node.place.getParentId());
    if (parent.isPresent()) {
      Write.Builder file = use.getFileBuilder().setFileId(node.id());
      file.setPath(parent.get().path + "/" + node.place.getName());
      file.setAttributes(node.inode.getAttributes()).setContents(contentsOf(node));
      parent.get().hint.ifPresent(file::setHint);
    }
    Action<Extent> own =
        extent -> {
          boolean ends = !node.inode.getUnsettled() && Blocks.end(extent) == node.inode.getLength();
          visitor.apply(use.setExtent(extent).setEndsFile(ends).build());
        };
    Action<Extent> parked =
        extent -> {
          use.setParked(true);
          own.apply(extent);
        };
    visit(node, own, parked);
    return true;
  }

  /** The entries whose uses can change while their rows do not. */
  @SafetyRule("the index looks at unsettled files")
  public List<Key> unsettledEntries() throws IOException {
    List<Key> entries = new ArrayList<>();
    Key prefix = Key.of(Rows.UNSETTLED);
    for (Row row : txn.scan(prefix, prefix, Integer.MAX_VALUE)) {
      entries.add(Rows.entry(Unsettled.parseFrom(row.value()).getPlace()));
    }
    return entries;
  }

  /** If the directory had another hint in an earlier table, visits the extents beneath it. */
  public void forEachWithNewHint(long directory, ExtentUses earlier, Action<Extent> visitor)
      throws IOException {
    Optional<Directories.Known> before = earlier.directories.find(directory);
    Optional<Directories.Known> now = before.isEmpty() ? before : directories.find(directory);
    if (now.isEmpty() || now.get().hint.equals(before.get().hint)) {
      return;
    }
    Subtree.walk(
        txn,
        now.get().path.isEmpty() ? "/" : now.get().path,
        true,
        new Subtree.Visitor<Boolean>() {
          @Override
          public Boolean directory(Boolean above, String path, Node node) {
            return true;
          }

          @Override
          public void file(Boolean above, String path, Node node) throws IOException {
            visit(node, visitor, visitor);
          }
        });
  }

  private FileContents contentsOf(Node node) throws IOException {
    FileContents.Builder contents = Extents.contentsOf(txn, node.inode);
    if (node.inode.getUnsettled()) {
      Unsettled.Builder row = UnsettledFile.of(txn, node).row;
      if (row.getPhase() == Unsettled.Phase.WRITING || row.getPhase() == Unsettled.Phase.ORPHANED) {
        contents.setOpenWriteId(row.getWriteId());
      }
    }
    return contents.build();
  }

  private void visit(Node node, Action<Extent> own, Action<Extent> parked) throws IOException {
    for (Extent extent : node.inode.getExtentsList()) {
      ifStored(own).apply(extent);
    }
    visitExtentRows(node, ifStored(own));
    if (node.inode.getUnsettled()) {
      visitParkedChunks(node, ifStored(parked));
      visitReplacedFiles(node, ifStored(parked));
    }
  }

  private static Action<Extent> ifStored(Action<Extent> visitor) {
    return extent -> {
      if (extent.hasStored()) {
        visitor.apply(extent);
      }
    };
  }

  @SafetyRule("a census sees replaced files")
  private void visitReplacedFiles(Node file, Action<Extent> each) throws IOException {
    for (Inode old : new Replacements(txn).keptFor(file.id())) {
      for (Extent extent : Extents.from(txn, old, 0)) {
        each.apply(extent);
      }
    }
  }

  @SafetyRule("a census sees extents' rows")
  private void visitExtentRows(Node file, Action<Extent> each) throws IOException {
    // With no check for gaps, which the files of an abandoned snapshot may have.
    List<Extent> page = Extents.overflows(file.inode) ? Extents.page(txn, file.id(), 0) : List.of();
    while (!page.isEmpty()) {
      for (Extent extent : page) {
        each.apply(extent);
      }
      page = Extents.page(txn, file.id(), Blocks.end(page.get(page.size() - 1)));
    }
  }

  @SafetyRule("a census sees parked chunks")
  private void visitParkedChunks(Node file, Action<Extent> each) throws IOException {
    Key parked = Key.of(Rows.PARKED, file.id());
    for (Row chunk : txn.scan(parked, parked, Integer.MAX_VALUE)) {
      each.apply(Chunk.parseFrom(chunk.value()).getExtent());
    }
  }

  /**
   * Gives the file other extents for the same bytes, unless it has changed or moved since.
   *
   * @param parts in order, with offsets from the start of the use's extent
   */
  public void swap(ExtentUse use, List<Extent> parts) throws IOException {
    Extent old = use.getExtent();
    long fileId = use.getFile().getFileId();
    List<Extent> shifted = new ArrayList<>();
    for (Extent part : parts) {
      shifted.add(
          part.toBuilder().setFileOffset(old.getFileOffset() + part.getFileOffset()).build());
    }
    Tree tree = new Tree(txn);
    Node node = tree.at(use.getPlace());
    if (node == null || node.id() != fileId) {
      return;
    }
    int index =
        Iterables.indexOf(
            node.inode.getExtentsList(),
            own -> own.getFileOffset() == old.getFileOffset() && inodeStillHas(own, old));
    if (index >= 0) {
      tree.save(node.place, Extents.replaceInline(txn, node.inode, index, shifted));
    } else if (rowStillHas(fileId, old)) {
      shifted.forEach(part -> Extents.put(txn, fileId, part));
      showSwap(node);
    }
  }

  @SafetyRule("a swap changes the inode")
  private void showSwap(Node file) {
    Inode inode = file.inode.toBuilder().setSwaps(file.inode.getSwaps() + 1).build();
    new Tree(txn).save(file.place, inode);
  }

  @SafetyRule(value = "a swap compares the inode's extent", brokenAs = true)
  private static boolean inodeStillHas(Extent own, Extent old) {
    return own.equals(old);
  }

  @SafetyRule(value = "a swap compares the extent's row", brokenAs = true)
  private boolean rowStillHas(long fileId, Extent old) throws IOException {
    return Objects.equals(old, txn.get(Extents.key(fileId, Blocks.end(old)), Extent.parser()));
  }
}
