package io.packfs.cli;

import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.time.Duration;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Copies a file unless the target has it, and checks the copy against both trees. */
class FileCopier {
  /** A second, and another for the difference between the clocks. */
  private static final long YOUNG_MILLIS = 2000;

  final Transfer transfer;
  private final Tree source;
  private final Tree target;

  FileCopier(Transfer transfer) {
    this.transfer = transfer;
    this.source = transfer.source;
    this.target = transfer.target;
  }

  /** Has the crew take each queued file to {@link #copy}. When it returns, all are dealt with. */
  void run(Worklist.Queue files, Failures.Action<Job> toCopy) throws IOException {
    files.run(transfer.crew, toCopy);
  }

  void copy(Job job) throws IOException {
    Entry present = transfer.counterpart(job).orElse(null);
    // The listing may be hours old.
    Entry original = source.existing(job.source.path);
    if (original.kind != Entry.Kind.FILE) {
      throw changed();
    }
    if (original.flaw().isPresent()) {
      throw new IOException(original.flaw().get());
    }
    Metadata wanted = source.metadataOf(original);
    if (present == null || !skip(wanted, present)) {
      transfer.announce("copy", job.target);
      if (transfer.isDryRun()) {
        transfer.tally.addUnkept(source.show(original.path), wanted.unread);
        count(job, original);
        return;
      }
      if (source.isObjectStore() && wanted.label().etag().isEmpty()) {
        outwaitSecondOf(original);
      }
      write(job, wanted, present);
    }
  }

  /** Replaces what is present, which is null for a new file. */
  void write(Job job, Metadata wanted, @Nullable Entry present) throws IOException {
    stream(wanted, job.target, present != null);
    count(job, wanted.entry);
  }

  void count(Job job, Entry original) throws IOException {
    transfer.worklist.copiedFiles.add(job);
    transfer.tally.copiedBytes.addAndGet(original.length);
    if (transfer.tally.copiedFiles.incrementAndGet() % 100 == 0) {
      transfer.progress.note(Amounts.count(transfer.tally.copiedFiles.get(), "file"));
    }
  }

  /** Returns false if what is present cannot be made the copy without writing it again. */
  private boolean skip(Metadata wanted, Entry present) throws IOException {
    if (present.flaw().isPresent() || present.length != wanted.entry.length) {
      return false;
    }
    Metadata had = target.metadataOf(present);
    if (!target.canSettle(had, wanted) || !hasSameBytes(had, wanted)) {
      return false;
    }
    if (transfer.settle(had, wanted)) {
      transfer.announce("update", present.path);
      transfer.tally.updatedFiles.incrementAndGet();
    }
    transfer.tally.skippedFiles.incrementAndGet();
    transfer.progress.advance(present.length);
    return true;
  }

  /** An object that was replaced within that second would look unchanged to every later run. */
  private static void outwaitSecondOf(Entry object) throws IOException {
    Environment env = Environment.system();
    long leftMillis = object.modifiedMillis + YOUNG_MILLIS - env.wallMillis();
    if (leftMillis > 0) {
      env.sleep(Duration.ofMillis(Math.min(leftMillis, YOUNG_MILLIS)));
    }
  }

  private boolean hasSameBytes(Metadata had, Metadata wanted) throws IOException {
    String hadEtag = had.label().etag();
    String etag = wanted.label().etag();
    boolean sameEtag = !etag.isEmpty() && etag.equals(hadEtag);
    if (source.isObjectStore()) {
      // A copy gets these only once it is checked. To compare bytes would cost what a copy does.
      return (etag.isEmpty() || hadEtag.isEmpty())
          ? had.entry.modifiedMillis == wanted.entry.modifiedMillis
          : sameEtag;
    }
    if (target.isObjectStore() && sameEtag) {
      return true;
    }
    int expected = source.checksum(wanted.entry);
    try {
      return target.checksum(had.entry) == expected;
    } catch (IOException e) {
      // A copy that cannot be read is made again. If the whole target is failing, that will say so.
      return false;
    }
  }

  private void stream(Metadata wanted, String path, boolean replacing) throws IOException {
    Entry original = wanted.entry;
    boolean drafts = target.needsDraft(replacing);
    String written = drafts ? Drafts.of(path) : path;
    boolean holdsOlderCopy = replacing && !drafts;
    try (CheckedInputStream bytes = read(original)) {
      try {
        target.write(written, bytes, wanted);
        holdsOlderCopy = false;
        int checksum = (int) bytes.getChecksum().getValue();
        Entry copy = target.existing(written);
        if (target.checksum(copy) != checksum) {
          throw garbled(copy);
        }
        checkSource(original, copy.length, checksum);
        transfer.settle(target.metadataOf(copy), wanted);
        if (drafts) {
          if (!replacing) {
            transfer.requireFree(path);
          }
          target.rename(written, path);
        }
      } catch (IOException | RuntimeException e) {
        if (!holdsOlderCopy && !isAnothersFile(e)) {
          withdraw(written, e);
        }
        throw e;
      }
    }
  }

  IOException garbled(Entry copy) {
    return new IOException(
        "Its copy, "
            + target.show(copy.path)
            + ", has other bytes than were written to it. Check"
            + " that disk or server, and run this again.");
  }

  /** The source must still have the bytes that passed by. */
  void checkSource(Entry original, long passedBytes, int passedChecksum) throws IOException {
    if (passedBytes != original.length || source.checksum(original) != passedChecksum) {
      throw changed();
    }
  }

  /** Another writer took the name after the target was listed. */
  private static boolean isAnothersFile(Exception failure) {
    return failure instanceof FileAlreadyExistsException
        || PackException.is(failure, PackException.Kind.ALREADY_EXISTS)
        || PackException.is(failure, PackException.Kind.BEING_WRITTEN)
        || PackException.is(failure, PackException.Kind.LEASE_LOST);
  }

  private void withdraw(String written, Exception cause) {
    // A stop must not leave part of a file behind, and the crew already knows of it.
    Thread.interrupted();
    try {
      Drafts.remove(target, written);
    } catch (IOException | RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  CheckedInputStream read(Entry original) throws IOException {
    InputStream metered =
        new ProxyInputStream(source.open(original)) {
          @Override
          protected void afterRead(int count) {
            transfer.progress.advance(Math.max(0, count));
          }
        };
    return new CheckedInputStream(metered, new CRC32C());
  }

  static IOException changed() {
    return new IOException("It changed while it was copied. Run this again once it is at rest.");
  }
}
