package io.packfs.cli;

import io.packfs.blob.BlobId;
import io.packfs.config.CommitPatterns;
import io.packfs.config.CommitPatterns.Use;
import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.protocol.KeyPaths;
import io.packfs.protocol.Paths;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run that makes the target a copy of the source, and what its steps share. */
final class Transfer {
  /** What the user has asked for. */
  static final class Wishes {
    /** Whether what only the target has may be deleted. */
    final boolean deletes;

    final Selection selection;
    final CommitPatterns commits;

    /** With it, this is a dry run, which only tells it of each change. */
    final @Nullable Consumer<String> plan;

    Wishes(
        boolean deletes,
        Selection selection,
        CommitPatterns commits,
        @Nullable Consumer<String> plan) {
      this.deletes = deletes;
      this.selection = selection;
      this.commits = commits;
      this.plan = plan;
    }
  }

  final Tree source;
  final Tree target;
  final Worklist worklist;
  final Crew crew;
  final Progress progress;
  final TransferReport tally = new TransferReport();
  final TransferProblems problems;
  final boolean deletes;
  final Selection selection;

  private final CommitPatterns commits;
  private final @Nullable Consumer<String> plan;
  private String targetRoot = "/";

  Transfer(
      Tree source, Tree target, Worklist worklist, Crew crew, Progress progress, Wishes wishes) {
    this.source = source;
    this.target = target;
    this.worklist = worklist;
    this.crew = crew;
    this.progress = progress;
    this.deletes = wishes.deletes;
    this.selection = wishes.selection;
    this.commits = wishes.commits;
    this.plan = wishes.plan;
    this.problems = new TransferProblems(tally.problems, crew, worklist.newNames());
  }

  /** When it returns, all is safe in the target but what the tally has as problems. */
  void run(Entry root, String targetPath) throws IOException {
    targetRoot = targetPath;
    Job whole = prepare(root, targetPath);
    progress.step("Listing", "file");
    SourceWalk walk = new SourceWalk(this, whole);
    int levels = walk.run();

    progress.step("Copying", Progress.BYTES);
    progress.expect(walk.bytes.get());
    FileCopier copier =
        target instanceof VolumeTree ? new BatchingCopier(this) : new FileCopier(this);
    for (Worklist.Queue files : List.of(worklist.files, worklist.logs, worklist.markers)) {
      copier.run(
          files,
          guarded(
              job -> {
                walk.requireNoDirectoryAt(job.source);
                requireWhatItCommits(job.source.path);
                copier.copy(job);
              }));
    }

    // The deepest first, since a directory's mode may keep its owner out.
    progress.step("Finishing", "folder");
    progress.expect(tally.directories.get());
    for (int depth = levels - 1; depth >= 0; depth--) {
      worklist.directoriesToSettle(depth).run(crew, guarded(walk::settle));
    }
    progress.step("Syncing", "file");
    change(() -> target.commit(targetPath));
  }

  /** From the files' extents, since another process may have made the uploads. */
  long countBlobs(VolumeTree volume) throws IOException {
    Set<BlobId> blobs = ConcurrentHashMap.newKeySet();
    progress.step("Counting", "file");
    progress.expect(tally.copiedFiles.get());
    worklist.copiedFiles.run(
        crew,
        copied -> {
          volume.collectBlobs(copied.target, blobs);
          progress.advance(1);
        });
    return blobs.size();
  }

  /** What goes wrong here is no problem of one entry: nothing could be copied. */
  private Job prepare(Entry root, String targetPath) throws IOException {
    Optional<Entry> present = target.find(targetPath);
    // Not even with --delete: whoever expects DST/name would lose all of DST.
    if (present.isPresent() && present.get().kind != root.kind) {
      throw new IOException(
          String.format(
              "%s is %s, and %s is %s. DST is the name of the copy itself: give one that is free.",
              source.show(root.path),
              root.kind.description,
              target.show(targetPath),
              present.get().kind.description));
    }
    if (root.kind == Entry.Kind.DIRECTORY) {
      change(() -> target.makeDirectory(targetPath));
      return new Job(root, targetPath, present.isPresent() || !isDryRun());
    }
    change(() -> Drafts.remove(target, Drafts.of(targetPath)));
    return new Job(root, targetPath, present.isPresent());
  }

  Worklist.Queue queueOf(Job file) {
    if (commits.is(Use.MARKER, file.source.path)) {
      return worklist.markers;
    }
    return commits.is(Use.LOG, file.source.path) ? worklist.logs : worklist.files;
  }

  /** A marker or a log would have readers take a partial copy for whole. */
  private void requireWhatItCommits(String path) throws IOException {
    boolean isMarker = commits.is(Use.MARKER, path);
    if (isMarker || commits.is(Use.LOG, path)) {
      String directory = source.show(isMarker ? Paths.parentOf(path) : commits.tableOf(path));
      if (problems.anyBeneath(directory)) {
        throw new IOException(
            "It is held back, since the copy of "
                + directory
                + " is not whole. Mend or --exclude what failed there, and run this again.");
      }
    }
  }

  boolean isDryRun() {
    return plan != null;
  }

  /** Every change to the target that a dry run can reach goes through here. */
  void change(Environment.Work work) throws IOException {
    if (plan == null) {
      work.run();
    }
  }

  /** Only a dry run tells of it. */
  void announce(String verb, String targetPath) {
    if (plan != null) {
      plan.accept(verb + " " + target.show(targetPath));
    }
  }

  /** A path of the target as globs see it: beneath the root, and with no escapes. */
  String relative(String targetPath) {
    return Arrays.stream(targetPath.substring(targetRoot.length()).split("/"))
        .filter(name -> !name.isEmpty())
        .map(name -> KeyPaths.segmentOf(target.nameInVolume(name)))
        .collect(Collectors.joining("/"));
  }

  /** Gives a copy its source's metadata. Returns whether any of that differed. */
  boolean settle(Metadata had, Metadata wanted) throws IOException {
    Repairs repairs = new Repairs(this, had, wanted);
    target.settle(repairs);
    tally.addUnkept(source.show(wanted.entry.path), repairs.unkept);
    return repairs.any();
  }

  /** The action, with its failures reported as problems of the job's source. */
  Failures.Action<Job> guarded(Failures.Action<Job> action) {
    return job -> problems.attempt(() -> source.show(job.source.path), () -> action.apply(job));
  }

  /** What the target has of the job's own kind. Another kind is deleted, or is a failure. */
  Optional<Entry> counterpart(Job job) throws IOException {
    Optional<Entry> present = job.mayExist ? target.find(job.target) : Optional.empty();
    if (present.isEmpty() || present.get().kind == job.source.kind) {
      return present;
    }
    if (!deletes || !new Extras(this).isAllSelected(present.get())) {
      throw new IOException(
          String.format(
              "It is %s, but %s is %s. Move that away%s",
              job.source.kind.description,
              target.show(job.target),
              present.get().kind.description,
              deletes
                  ? ": --delete spares what --include or --exclude leaves out."
                  : ", or add --delete to replace it."));
    }
    delete(present.get());
    return Optional.empty();
  }

  /** A disk that ignores case or accents finds an entry under a name that it does not list. */
  void requireFree(String path) throws IOException {
    if (!isDryRun() && !target.isObjectStore() && target.find(path).isPresent()) {
      throw new IOException(
          target.show(path)
              + " is taken by another entry, as on a disk that ignores case. Rename one of them.");
    }
  }

  void delete(Entry entry) throws IOException {
    announce("delete", entry.path);
    change(() -> target.delete(entry));
    tally.deletedEntries.incrementAndGet();
  }
}
