package io.packfs.cli;

import io.packfs.client.SmallFile;
import io.packfs.error.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.zip.CheckedInputStream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Copies into a volume. Small files wait in memory, and then go whole, many to a message. */
final class BatchingCopier extends FileCopier {
  /** With the file that fills it, a batch still fits in one message. */
  static final int BATCH_BYTES = 3 << 20;

  /** For all threads together. */
  static final int MEMORY_BYTES = 64 << 20;

  /** What a file weighs beside its bytes. It keeps a batch under a message's thousand files. */
  private static final int ENTRY_BYTES = 4 << 10;

  private static final class Waiting {
    final Job job;
    final Metadata wanted;
    final Entry original;
    final int checksum;
    final SmallFile file;

    Waiting(Job job, Metadata wanted, int checksum, SmallFile file) {
      this.job = job;
      this.wanted = wanted;
      this.original = wanted.entry;
      this.checksum = checksum;
      this.file = file;
    }
  }

  private final VolumeTree volume;
  private final Semaphore memory = new Semaphore(MEMORY_BYTES);
  private final List<Waiting> waiting = new ArrayList<>();
  private int waitingBytes;

  BatchingCopier(Transfer transfer) {
    super(transfer);
    volume = (VolumeTree) transfer.target;
  }

  @Override
  void run(Worklist.Queue files, Failures.Action<Job> toCopy) throws IOException {
    super.run(
        files,
        job -> {
          // A large file may take hours, and a stop would lose all that waited behind it.
          send(take(job.source.length > BATCH_BYTES ? 1 : BATCH_BYTES));
          toCopy.apply(job);
          send(take(BATCH_BYTES));
        });
    transfer.crew.run(() -> take(1), this::send);
  }

  @Override
  void write(Job job, Metadata wanted, @Nullable Entry present) throws IOException {
    Entry original = wanted.entry;
    // A put cannot replace the open file that a killed run left.
    if (!volume.canPut(original) || (present != null && present.flaw().isPresent())) {
      super.write(job, wanted, present);
      return;
    }
    try {
      memory.acquire(weightOf(original));
    } catch (InterruptedException e) {
      throw new InterruptedIOException("Stopped");
    }
    try {
      add(load(job, wanted, present));
    } catch (IOException | RuntimeException e) {
      memory.release(weightOf(original));
      throw e;
    }
  }

  /** The source is checked before the put, which replaces the older copy at once. */
  private Waiting load(Job job, Metadata wanted, @Nullable Entry present) throws IOException {
    Entry original = wanted.entry;
    try (CheckedInputStream in = read(original)) {
      byte[] bytes = new byte[(int) original.length];
      int length = IOUtils.read(in, bytes) + (in.read() < 0 ? 0 : 1);
      int checksum = (int) in.getChecksum().getValue();
      checkSource(original, length, checksum);
      return new Waiting(
          job, wanted, checksum, VolumeTree.smallFile(job.target, wanted, bytes, present));
    }
  }

  private synchronized void add(Waiting file) {
    waiting.add(file);
    waitingBytes += weightOf(file.original);
  }

  private synchronized @Nullable List<Waiting> take(int leastBytes) {
    if (waitingBytes < leastBytes) {
      return null;
    }
    List<Waiting> batch = List.copyOf(waiting);
    waiting.clear();
    waitingBytes = 0;
    return batch;
  }

  private void send(@Nullable List<Waiting> batch) throws IOException {
    if (batch == null) {
      return;
    }
    Function<String, @Nullable IOException> refusals = put(batch);
    for (Waiting sent : batch) {
      transfer.guarded(job -> finish(sent, refusals.apply(job.target))).apply(sent.job);
    }
    batch.forEach(sent -> memory.release(weightOf(sent.original)));
  }

  /** A failure of the whole message is that of each of its files. */
  private Function<String, @Nullable IOException> put(List<Waiting> batch) {
    try {
      return volume.put(batch.stream().map(each -> each.file).collect(Collectors.toList()))::get;
    } catch (IOException e) {
      return path -> e;
    }
  }

  private void finish(Waiting sent, @Nullable IOException refusal) throws IOException {
    if (refusal != null) {
      throw refusal;
    }
    Entry copy = volume.existing(sent.job.target);
    if (volume.checksum(copy) != sent.checksum) {
      // With the source's time, it could pass for a good copy. With another, it is not ours.
      if (copy.hasAttributesOf(sent.original)) {
        volume.delete(copy);
      }
      throw garbled(copy);
    }
    if (VolumeTree.fitsPut(sent.wanted)) {
      transfer.tally.addUnkept(transfer.source.show(sent.original.path), sent.wanted.unread);
    } else {
      transfer.settle(volume.metadataOf(copy), sent.wanted);
    }
    count(sent.job, sent.original);
  }

  private static int weightOf(Entry file) {
    return (int) file.length + ENTRY_BYTES;
  }
}
