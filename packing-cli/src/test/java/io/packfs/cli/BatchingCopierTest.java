package io.packfs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.packfs.client.PackOutput;
import io.packfs.client.SmallFile;
import io.packfs.client.Volume;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.node.Volumes;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Imports of small files into a real volume, whose puts are watched and disturbed. */
@Timeout(120)
class BatchingCopierTest {
  @TempDir Path dir;

  private final List<Integer> batches = new CopyOnWriteArrayList<>();
  private final List<String> streamed = new CopyOnWriteArrayList<>();
  private final List<String> settled = new CopyOnWriteArrayList<>();
  private final AtomicInteger ended = new AtomicInteger();
  private Environment.Work beforeOpen = () -> {};
  private Environment.Work beforePut = () -> {};
  private Environment.Work afterPut = () -> {};
  private Path from;
  private Volume volume;

  @BeforeEach
  void connect() throws IOException {
    from = Files.createDirectory(dir.resolve("from"));
    volume =
        Volumes.connect(
            Settings.of(
                "v",
                Map.of(
                    "fs.pack.store",
                    dir.resolve("store").toUri().toString(),
                    "fs.pack.state.dir",
                    dir.resolve("state").toString(),
                    "fs.pack.blob.size",
                    "2m")));
  }

  @AfterEach
  void release() throws IOException {
    volume.close();
  }

  @Test
  void manyFilesShareAMessageWithTheirModesAndTimes() throws IOException {
    for (int i = 0; i < 1000; i++) {
      write("f" + i, "file " + i);
    }
    Files.setAttribute(from.resolve("f7"), "unix:mode", 01640);
    Files.setLastModifiedTime(from.resolve("f7"), FileTime.fromMillis(1234));

    TransferReport report = run(4);

    assertThat(batches).hasSize(2);
    assertThat(report.copiedFiles).hasValue(1000);
    assertThat(streamed).isEmpty();
    assertThat(settled).containsExactly("/");
    assertThat(read("/f7")).isEqualTo("file 7");
    assertThat(volume.status("/f7").getAttributes().getMode()).isEqualTo(01640);
    assertThat(volume.status("/f7").getAttributes().getModifiedMillis()).isEqualTo(1234);
    assertThat(run(4).skippedFiles).hasValue(1000);
    assertThat(batches).hasSize(2);
  }

  @Test
  void onlyLargerFilesAndThoseThatReplaceAnOpenOneAreStreamed() throws IOException {
    put("/closed", "older");
    PackOutput open = volume.create("/open", 0644, false, true);
    open.write(1);
    write("closed", "newer");
    write("open", "newer");
    Files.write(from.resolve("fits"), new byte[volume.largestPutBytes()]);
    Files.write(from.resolve("larger"), new byte[volume.largestPutBytes() + 1]);

    assertThat(run(1).copiedFiles).hasValue(4);

    assertThat(streamed).containsExactlyInAnyOrder("/larger", "/open.packfs-draft");
    assertThat(List.of(read("/closed"), read("/open"))).containsOnly("newer");
    assertThatThrownBy(open::close).isInstanceOf(IOException.class);
  }

  @Test
  void whatAnotherWriterPutMeanwhileStaysAndHoldsNoOtherFileBack() throws IOException {
    put("/old", "older");
    for (String name : List.of("old", "new", "good")) {
      write(name, "ours");
    }
    beforePut =
        () -> {
          put("/old", "theirs");
          put("/new", "theirs");
        };

    TransferReport report = run(4);

    assertThat(report.problems.first)
        .map(Map.Entry::getKey)
        .containsExactlyInAnyOrder(from + "/old", from + "/new");
    assertThat(report.copiedFiles).hasValue(1);
    assertThat(List.of(read("/old"), read("/new"), read("/good")))
        .containsExactly("theirs", "theirs", "ours");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NEWER", "newer, and longer", ""})
  void aFileThatChangesWhileItIsReadDoesNotReplaceTheOlderCopy(String text) throws IOException {
    put("/file", "old");
    write("file", "newer");
    AtomicInteger reads = new AtomicInteger();
    // A change of length shows in the first read, and any other only in the second.
    beforeOpen =
        () -> {
          if (reads.incrementAndGet() == (text.length() == 5 ? 2 : 1)) {
            write("file", text);
          }
        };

    assertThat(run(1).problems.first).singleElement().asString().contains("changed while");
    assertThat(read("/file")).isEqualTo("old");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aCopyWithOtherBytesIsNamedAndDeletedIfItCouldPassForTheSource(boolean sameTime)
      throws IOException {
    Files.setLastModifiedTime(write("file", "right"), FileTime.fromMillis(1000));
    Files.setAttribute(from.resolve("file"), "unix:mode", 0644);
    SmallFile wrong = new SmallFile("/file", 0644, "wrong".getBytes(UTF_8));
    afterPut = () -> volume.put(List.of(wrong.modifiedAt(sameTime ? 1000 : 2000)));

    assertThat(run(1).problems.first).singleElement().asString().contains("has other bytes");
    assertThat(volume.list("/").hasNext()).isEqualTo(!sameTime);
  }

  @Test
  void aMessageThatFailsIsTheProblemOfEachFileUnlessAllWouldFail() throws IOException {
    write("a", "a");
    write("b", "b");
    beforePut =
        () -> {
          throw new IOException("Out of luck.");
        };
    assertThat(run(4).problems.first)
        .map(Map.Entry::getValue)
        .containsExactly("Out of luck.", "Out of luck.");

    PackException down = new PackException(PackException.Kind.UNAVAILABLE, "down");
    beforePut =
        () -> {
          throw down;
        };
    assertThatThrownBy(() -> run(4)).isSameAs(down);
    assertThat(volume.list("/").hasNext()).isFalse();
  }

  @Test
  void smallFilesDoNotWaitBehindALargeOne() throws IOException {
    write("small", "small");
    Files.write(Files.createDirectory(from.resolve("later")).resolve("large"), new byte[4 << 20]);
    beforePut = () -> assertThat(streamed).isEmpty();

    assertThat(run(1).copiedFiles).hasValue(2);
    assertThat(batches).containsExactly(1);
  }

  @Test
  void moreThanFitsInMemoryPassesThroughItWhateverTheThreads() throws IOException {
    int files = 100;
    for (int i = 0; i < files; i++) {
      try (RandomAccessFile sparse = new RandomAccessFile(from + "/" + i, "rw")) {
        sparse.setLength(1 << 20);
      }
    }
    AtomicInteger reads = new AtomicInteger();
    AtomicInteger mostHeld = new AtomicInteger();
    // Each file is read twice. No put gets through, so all that was read is held until one ends.
    beforeOpen =
        () -> mostHeld.accumulateAndGet(reads.incrementAndGet() / 2 - ended.get(), Math::max);
    int fitting = BatchingCopier.MEMORY_BYTES >> 20;
    beforePut =
        () -> {
          await().atMost(Duration.ofMinutes(1)).until(() -> reads.get() / 2 >= fitting - 1);
          throw new IOException("Too slow.");
        };

    assertThat(run(files).problems.count).isEqualTo(files);
    assertThat(mostHeld.get()).isBetween(fitting - 1, fitting);
  }

  private TransferReport run(int threads) throws IOException {
    Tree local = new LocalTree(from.toString());
    Tree source =
        (Tree)
            Proxy.newProxyInstance(
                Tree.class.getClassLoader(),
                new Class<?>[] {Tree.class},
                (proxy, called, args) -> {
                  if (called.getName().equals("open") || called.getName().equals("checksum")) {
                    beforeOpen.run();
                  }
                  return called.invoke(local, args);
                });
    try (Worklist worklist = new Worklist(dir.resolve("state"));
        Progress progress = Progress.start("Testing", "file")) {
      Transfer transfer =
          new Transfer(
              source,
              new Watched(),
              worklist,
              Crew.interrupting(threads),
              progress,
              new Transfer.Wishes(
                  false,
                  Selection.ALL,
                  Settings.of("local", Map.of()).get(Keys.COMMIT_PATTERNS),
                  null));
      transfer.run(source.existing(from.toString()), "/");
      return transfer.tally;
    }
  }

  private final class Watched extends VolumeTree {
    Watched() {
      super(volume, "v", "ann");
    }

    @Override
    Map<String, PackException> put(List<SmallFile> files) throws IOException {
      batches.add(files.size());
      try {
        beforePut.run();
        Map<String, PackException> refusals = super.put(files);
        afterPut.run();
        return refusals;
      } finally {
        ended.addAndGet(files.size());
      }
    }

    @Override
    public void write(String path, InputStream bytes, Metadata model) throws IOException {
      streamed.add(path);
      super.write(path, bytes, model);
    }

    @Override
    public void settle(Repairs repairs) throws IOException {
      settled.add(repairs.had.entry.path);
      super.settle(repairs);
    }
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(from.resolve(name), text);
  }

  private void put(String path, String text) throws IOException {
    volume.put(List.of(new SmallFile(path, 0644, text.getBytes(UTF_8))));
  }

  private String read(String path) throws IOException {
    try (InputStream in = volume.open(path)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
