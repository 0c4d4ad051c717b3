package io.packfs.cli;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** Walks the source by levels. It makes directories, finds extras, and queues the files. */
final class SourceWalk {
  private static final Set<String> NO_NAMES = Set.of("", ".", "..");

  /** The length of all queued files. */
  final AtomicLong bytes = new AtomicLong();

  private final Transfer transfer;
  private final Worklist worklist;
  private final Tree source;
  private final Tree target;
  private final Selection selection;
  private final Extras extras;
  private final Job root;

  /** The source's directories, if it is an object store. */
  private final Worklist.Names directories;

  // The target's directories that were there, and those that this run has made or opened.
  private final Worklist.Names existing;
  private final Worklist.Names opened;

  SourceWalk(Transfer transfer, Job root) {
    this.transfer = transfer;
    this.root = root;
    worklist = transfer.worklist;
    source = transfer.source;
    target = transfer.target;
    selection = transfer.selection;
    extras = new Extras(transfer);
    directories = worklist.newNames();
    existing = worklist.newNames();
    opened = worklist.newNames();
  }

  /** Returns how many levels of directories there are. */
  int run() throws IOException {
    queue(root, 0);
    if (source.isObjectStore() && root.source.kind == Entry.Kind.FILE) {
      source.list(
          root.source.path,
          child -> refuse(child, "SRC is both an object and a directory. Rename the object."));
    }
    int levels = 0;
    while (visitLevel(levels)) {
      levels++;
    }
    return levels;
  }

  private boolean visitLevel(int depth) throws IOException {
    return worklist
        .directoriesToVisit(depth)
        .run(transfer.crew, transfer.guarded(directory -> visit(directory, depth)));
  }

  private void visit(Job directory, int depth) throws IOException {
    boolean existed = transfer.counterpart(directory).isPresent();
    if (existed) {
      existing.add(directory.target);
    } else {
      transfer.requireFree(directory.target);
    }
    boolean selected = isSelected(directory);
    if (selected) {
      open(directory.target);
    }
    worklist.directoriesToSettle(depth).add(directory);
    Worklist.Names present = worklist.newNames();
    Worklist.Names wanted = worklist.newNames();
    if (existed) {
      target.list(directory.target, child -> present.add(child.name()));
    }
    source.list(
        directory.source.path,
        child -> {
          String name = target.ownName(source.nameInVolume(child.name()));
          Job job =
              new Job(child, Tree.child(directory.target, name), existed && present.has(name));
          if (job.mayExist) {
            wanted.add(name);
          }
          if (!isIn(directory.source.path, child)) {
            refuse(
                child, "A key in " + directory.source.path + " has '//', '.' or '..'. Rename it.");
          } else if (isSelected(job)) {
            if (!selected) {
              open(directory.target);
            }
            String draft = Drafts.of(name);
            if (existed && present.has(draft)) {
              wanted.add(draft);
              removeDraft(Tree.child(directory.target, draft));
            }
            queue(job, depth + 1);
          } else if (child.kind == Entry.Kind.DIRECTORY
              && selection.mayHaveBeneath(transfer.relative(job.target))) {
            queue(job, depth + 1);
          }
        });
    // Not reached if the listing failed, so that nothing is deleted for want of a name.
    if (existed) {
      target.list(
          directory.target,
          child -> {
            if (isIn(directory.target, child) && !wanted.has(child.name())) {
              extras.dealWith(child, () -> open(directory.target));
            }
          });
    }
  }

  /** Only that of a file which the source has: any other such name may be a user's own. */
  private void removeDraft(String path) throws IOException {
    transfer.announce("delete", path);
    transfer.problems.attempt(
        () -> target.show(path), () -> transfer.change(() -> Drafts.remove(target, path)));
  }

  private boolean isSelected(Job job) {
    return selection.isAll()
        || job.target.equals(root.target)
        || selection.has(transfer.relative(job.target));
  }

  /** A directory that is not selected is made only once something beneath it is. */
  private void open(String directory) throws IOException {
    if (opened.has(directory)) {
      return;
    }
    if (!directory.equals(root.target)) {
      // Other threads have directories of this level, and so none of those above it.
      synchronized (opened) {
        open(Tree.parent(directory));
      }
    }
    if (!existing.has(directory)) {
      transfer.announce("make", directory);
    }
    transfer.change(() -> target.makeDirectory(directory));
    opened.add(directory);
    transfer.tally.directories.incrementAndGet();
  }

  /** After the files are copied. */
  void settle(Job directory) throws IOException {
    boolean existed = existing.has(directory.target);
    if (!opened.has(directory.target) || (transfer.isDryRun() && !existed)) {
      return;
    }
    Metadata wanted = source.metadataOf(directory.source);
    Metadata had = target.metadataOf(new Entry(directory.target, Entry.Kind.DIRECTORY, 0, 0, 0));
    boolean mayDelete = transfer.deletes && isSelected(directory);
    if (had.marked && !wanted.marked && !mayDelete) {
      wanted.takeMarkOf(had); // It is a key that only the target has.
    }
    if (transfer.settle(had, wanted)) {
      transfer.announce("update", directory.target);
    }
    if (wanted.implied && (transfer.deletes || !existed) && !directory.target.equals(root.target)) {
      extras.dropIfHollow(had.entry);
    }
    transfer.progress.advance(1);
  }

  /** Hadoop's view of an object store lists whatever keys it has, and resolves the dots in them. */
  private static boolean isIn(String directory, Entry child) {
    return Tree.parent(child.path).equals(directory) && !NO_NAMES.contains(child.name());
  }

  private void queue(Job job, int depth) throws IOException {
    Entry entry = job.source;
    if (entry.kind == Entry.Kind.DIRECTORY) {
      if (source.isObjectStore()) {
        directories.add(entry.path);
      }
      worklist.directoriesToVisit(depth).add(job);
    } else if (entry.kind == Entry.Kind.MISNAMED) {
      refuse(entry, "It is " + entry.kind.description + ". Rename it, or set LC_ALL.");
    } else if (entry.kind != Entry.Kind.FILE) {
      refuse(entry, "It is " + entry.kind.description + ". Only files and directories are copied.");
    } else if (Drafts.is(entry)) {
      refuse(entry, "It is the draft of an unfinished copy. Run that copy again, or rename it.");
    } else {
      transfer.queueOf(job).add(job);
      bytes.addAndGet(entry.length);
      transfer.progress.advance(1);
    }
  }

  private void refuse(Entry entry, String why) throws IOException {
    transfer.problems.add(source.show(entry.path), why);
  }

  /** After the walk. With {@code --delete}, such a file would replace the directory's copy. */
  void requireNoDirectoryAt(Entry file) throws IOException {
    if (source.isObjectStore() && directories.has(file.path)) {
      throw new IOException("It is both an object and a directory. Rename or delete the object.");
    }
  }
}
