package io.packfs.cli;

import io.packfs.error.Failures;
import io.packfs.node.slot.Slot;
import io.packfs.table.Cursor;
import io.packfs.table.Disk;
import io.packfs.table.Key;
import io.packfs.table.ScratchTable;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/** All that grows with the trees, sorted in a table on disk that lasts for one run. Thread-safe. */
final class Worklist implements Closeable {
  /** Jobs in order. */
  final class Queue {
    private final char kind;
    private final long group;

    private Queue(char kind, long group) {
      this.kind = kind;
      this.group = group;
    }

    /** Jobs sort by their sources' places, and then as they came. */
    void add(Job job) throws IOException {
      long[] place = job.source.place().orElseGet(() -> new long[3]);
      long number = numbers.incrementAndGet();
      table.put(Key.of(kind, group, place[0], place[1], place[2], number), job.toBytes());
    }

    /** Has the crew act on the jobs added so far. Returns whether there were any. */
    boolean run(Crew crew, Failures.Action<Job> action) throws IOException {
      Cursor rows = table.scan(Key.of(kind, group));
      return crew.run(rows::next, row -> action.apply(Job.fromBytes(row.value()))) > 0;
    }
  }

  /** A set of names or paths. */
  final class Names {
    private final long number = numbers.incrementAndGet();

    void add(String name) throws IOException {
      table.mark(Key.named('N', number, name));
    }

    boolean has(String name) throws IOException {
      return table.has(Key.named('N', number, name));
    }
  }

  final Queue files = new Queue('F', 0);

  // Files that tell readers that others are there.
  final Queue logs = new Queue('L', 0);
  final Queue markers = new Queue('M', 0);

  final Queue copiedFiles = new Queue('C', 0);

  private final ScratchTable table;
  private final AtomicLong numbers = new AtomicLong();

  Worklist(Path stateDirectory) throws IOException {
    Slot.checkUsable(stateDirectory, Disk.local());
    table = ScratchTable.inFreePlace(Disk.local(), stateDirectory.resolve("transfers"), "");
  }

  Queue directoriesToVisit(int depth) {
    return new Queue('D', depth);
  }

  Queue directoriesToSettle(int depth) {
    return new Queue('S', depth);
  }

  Names newNames() {
    return new Names();
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
