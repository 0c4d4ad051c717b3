package io.packfs.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.config.CommitPatterns;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.Failures;
import io.packfs.error.PackException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A transfer between local trees, one of which misbehaves. */
class TransferFaultsTest {
  @TempDir Path dir;
  private Path from;
  private Path to;
  private Tree disk;

  @BeforeEach
  void makeTrees() throws IOException {
    disk = new LocalTree(dir.toString());
    from = Files.createDirectories(dir.resolve("from/sub")).getParent();
    to = Files.createDirectories(dir.resolve("to/sub")).getParent();
    Files.writeString(from.resolve("good"), "good");
    Files.writeString(from.resolve("sub/file"), "newer");
    Files.setLastModifiedTime(
        Files.writeString(to.resolve("sub/file"), "older"), FileTime.fromMillis(0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"NEWER", "newer, and longer", ""})
  void aFileThatChangesWhileItIsCopiedDoesNotReplaceTheOlderCopy(String text) throws IOException {
    Tree target = after("write", "sub/", () -> Files.writeString(from.resolve("sub/file"), text));

    assertOnlyTheFileFailed(run(disk, target), "changed while it was copied");
  }

  @Test
  void markersAndLogsFollowAllOtherFiles() throws IOException {
    Files.writeString(from.resolve("_SUCCESS"), "");
    Files.writeString(Files.createDirectory(from.resolve("_delta_log")).resolve("7.json"), "{}");
    List<Boolean> tooEarly = new ArrayList<>();
    Tree target =
        after(
            "write",
            "sub/",
            () ->
                tooEarly.add(
                    Files.exists(to.resolve("_SUCCESS"))
                        || Files.exists(to.resolve("_delta_log/7.json"))));

    run(disk, target, 1);

    assertThat(tooEarly).containsExactly(false);
    assertThat(to.resolve("_SUCCESS")).exists();
    assertThat(to.resolve("_delta_log/7.json")).hasContent("{}");
  }

  @Test
  void onlyTheMarkersAndLogsOfAnIncompleteDirectoryAreHeldBack() throws IOException {
    for (String table : List.of("sub", "whole")) {
      Path log = Files.createDirectories(from.resolve(table + "/_delta_log"));
      Files.writeString(log.resolve("7.json"), "{}");
      Files.writeString(log.resolveSibling("_SUCCESS"), "");
    }

    TransferReport report = run(disk, failing("write", "sub/file", new IOException("no")));

    assertThat(report.problems.count).isEqualTo(3);
    assertThat(to.resolve("sub/_SUCCESS")).doesNotExist();
    assertThat(to.resolve("sub/_delta_log/7.json")).doesNotExist();
    assertThat(to.resolve("whole/_SUCCESS")).exists();
    assertThat(to.resolve("whole/_delta_log/7.json")).exists();
  }

  @Test
  void bytesThatTheTargetGarblesAreCaught() throws IOException {
    Path draft = to.resolve("sub/file.packfs-draft");
    Tree target = after("write", "sub/", () -> Files.writeString(draft, "n3wer"));

    assertOnlyTheFileFailed(run(disk, target), "has other bytes");
  }

  @Test
  void aDirectoryThatCannotBeListedLosesNothingInTheTarget() throws IOException {
    Tree source = failing("list", "sub", new AccessDeniedException("sub"));

    assertOnlyTheFileFailed(run(source, disk), "Permission denied");
  }

  @Test
  void aFileThatAnotherWriterPutInTheWayIsNotDeleted() throws IOException {
    Path taken = to.resolve("sub/file.packfs-draft");
    Tree target = around("write", "sub/", () -> Files.writeString(taken, "theirs"), () -> {});

    assertThat(run(disk, target).problems.first.toString()).contains("in the way");
    assertThat(taken).hasContent("theirs");
  }

  @Test
  void onlyItsOwnerMayReadADraftThatAKillLeavesOnAHadoopFileSystem() throws IOException {
    Path draft = to.resolve("draft");
    var root = new org.apache.hadoop.fs.Path("file:///");
    try (Tree target = HadoopTree.open(root, new Configuration())) {
      target.write(
          draft.toString(),
          InputStream.nullInputStream(),
          new Metadata(new Entry("/", Entry.Kind.FILE, 0, 0, 0)));
    }

    assertThat(Files.getAttribute(draft, "unix:mode")).isEqualTo(0100600);
  }

  @Test
  void aStoreThatIsDownEndsTheTransfer() {
    PackException down = new PackException(PackException.Kind.UNAVAILABLE, "down");

    assertThatThrownBy(() -> run(disk, failing("write", "", down))).isSameAs(down);
  }

  @Test
  void aFullDiskOrAServerThatIsGoneEndsTheTransfer() {
    Tree full = failing("write", "", new IOException("No space left on device"));
    Tree gone = failing("write", "", new IOException(new ConnectException("refused")));

    assertThatThrownBy(() -> run(disk, full)).hasMessageContaining("Free some space");
    assertThatThrownBy(() -> run(disk, gone)).hasMessageContaining("Check that server");
    assertThat(to.resolve("sub/file")).hasContent("older");
  }

  @Test
  void aDiskThatIgnoresCaseNeverGetsOneFileInThePlaceOfAnother() throws IOException {
    Files.writeString(from.resolve("sub/FILE"), "twin");
    Files.writeString(Files.createDirectory(from.resolve("SUB")).resolve("file"), "twin");
    Tree target =
        tree(
            (proxy, called, args) -> {
              for (int i = 0; args != null && i < args.length; i++) {
                if (args[i] instanceof String path) {
                  args[i] = path.replace("/FILE", "/file").replace("/SUB", "/sub");
                }
              }
              return local(called, args);
            });

    TransferReport tally = run(disk, target, 1);

    assertThat(tally.problems.first.stream().map(Map.Entry::getKey))
        .containsExactlyInAnyOrder(from + "/SUB", from + "/sub/FILE");
    assertThat(to.resolve("sub").toFile().list()).containsExactly("file");
    assertThat(to.resolve("sub/file")).hasContent("newer");
  }

  @Test
  void anObjectWithADirectorysNameDoesNotReplaceItsCopy() throws IOException {
    Tree source = bucket(List.of("sub"));

    assertThat(run(source, disk).problems.first)
        .singleElement()
        .asString()
        .contains("both an object and a directory");
    assertThat(to.resolve("sub/file")).hasContent("newer");
  }

  @Test
  void anObjectThatIsReplacedRightAfterItsCopyIsCopiedAgain() throws IOException {
    Tree source = bucket(List.of());
    for (String text : List.of("first", "later")) {
      FileTime second = FileTime.from(Instant.now().truncatedTo(ChronoUnit.SECONDS));
      Files.setLastModifiedTime(Files.writeString(from.resolve("good"), text), second);

      run(source, disk);

      assertThat(to.resolve("good")).hasContent(text);
    }
  }

  /** The source as an object store whose root also lists some more objects. */
  private Tree bucket(List<String> alsoInRoot) {
    return tree(
        (proxy, called, args) -> {
          if (called.getName().equals("list") && args[0].equals(from.toString())) {
            announce(alsoInRoot, args[1]);
          }
          return called.getName().equals("isObjectStore") ? true : local(called, args);
        });
  }

  @SuppressWarnings("unchecked")
  private void announce(List<String> keys, Object each) throws IOException {
    for (String key : keys) {
      ((Failures.Action<Entry>) each).apply(new Entry(from + "/" + key, Entry.Kind.FILE, 0, 0, 0));
    }
  }

  private void assertOnlyTheFileFailed(TransferReport tally, String why) {
    assertThat(tally.problems.first).singleElement().asString().contains(from + "/sub", why);
    assertThat(to.resolve("sub").toFile().list()).containsExactly("file");
    assertThat(to.resolve("sub/file")).hasContent("older");
    assertThat(to.resolve("good")).hasContent("good");
  }

  private TransferReport run(Tree source, Tree target) throws IOException {
    return run(source, target, 4);
  }

  private TransferReport run(Tree source, Tree target, int threads) throws IOException {
    CommitPatterns commits = Settings.of("local", Map.of()).get(Keys.COMMIT_PATTERNS);
    try (Worklist worklist = new Worklist(dir.resolve("state"));
        Progress progress = Progress.start("Testing", "file")) {
      Transfer transfer =
          new Transfer(
              source,
              target,
              worklist,
              Crew.interrupting(threads),
              progress,
              new Transfer.Wishes(true, Selection.ALL, commits, null));
      transfer.run(source.find(from.toString()).orElseThrow(), to.toString());
      return transfer.tally;
    }
  }

  private Tree after(String method, String pathPart, Environment.Work mischief) {
    return around(method, pathPart, () -> {}, mischief);
  }

  private Tree failing(String method, String pathPart, IOException failure) {
    return around(
        method,
        pathPart,
        () -> {
          throw failure;
        },
        () -> {});
  }

  private Tree around(
      String method, String pathPart, Environment.Work before, Environment.Work after) {
    return tree(
        (proxy, called, args) -> {
          boolean hit = called.getName().equals(method) && ((String) args[0]).contains(pathPart);
          if (hit) {
            before.run();
          }
          Object result = local(called, args);
          if (hit) {
            after.run();
          }
          return result;
        });
  }

  private Tree tree(InvocationHandler calls) {
    return (Tree)
        Proxy.newProxyInstance(Tree.class.getClassLoader(), new Class<?>[] {Tree.class}, calls);
  }

  private Object local(Method called, Object[] args) throws Throwable {
    try {
      return called.invoke(disk, args);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
