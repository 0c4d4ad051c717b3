package io.packfs.cli.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.cli.console.Progress;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  @BeforeEach
  void makeTrees() throws IOException {
    from = Files.createDirectories(dir.resolve("from/sub")).getParent();
    to = Files.createDirectories(dir.resolve("to/sub")).getParent();
    Files.writeString(from.resolve("good"), "good");
    Files.writeString(from.resolve("sub/file"), "newer");
    Files.writeString(to.resolve("sub/file"), "older");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NEWER", "newer, and longer", ""})
  void aFileThatChangesWhileItIsCopiedDoesNotReplaceTheOlderCopy(String text) throws IOException {
    Tree target = after("write", "sub/", () -> Files.writeString(from.resolve("sub/file"), text));

    assertOnlyTheFileFailed(run(new LocalTree(), target), "changed while it was copied");
  }

  @Test
  void bytesThatTheTargetGarblesAreCaught() throws IOException {
    Path draft = to.resolve("sub/file.packfs-draft");
    Tree target = after("write", "sub/", () -> Files.writeString(draft, "n3wer"));

    assertOnlyTheFileFailed(run(new LocalTree(), target), "has other bytes");
  }

  @Test
  void aDirectoryThatCannotBeListedLosesNothingInTheTarget() throws IOException {
    Tree source = failing("list", "sub", new AccessDeniedException("sub"));

    assertOnlyTheFileFailed(run(source, new LocalTree()), "Permission denied");
  }

  @Test
  void aFileThatAnotherWriterPutInTheWayIsNotDeleted() throws IOException {
    Path taken = to.resolve("sub/file.packfs-draft");
    Tree target = around("write", "sub/", () -> Files.writeString(taken, "theirs"), () -> {});

    assertThat(run(new LocalTree(), target).problems.first().toString()).contains("in the way");
    assertThat(taken).hasContent("theirs");
  }

  @Test
  void aStoreThatIsDownEndsTheTransfer() {
    PackException down = new PackException(PackException.Kind.UNAVAILABLE, "down");

    assertThatThrownBy(() -> run(new LocalTree(), failing("write", "", down))).isSameAs(down);
  }

  private void assertOnlyTheFileFailed(Tally tally, String why) {
    assertThat(tally.problems.first()).singleElement().asString().contains(from + "/sub", why);
    assertThat(to.resolve("sub").toFile().list()).containsExactly("file");
    assertThat(to.resolve("sub/file")).hasContent("older");
    assertThat(to.resolve("good")).hasContent("good");
  }

  private Tally run(Tree source, Tree target) throws IOException {
    try (Worklist worklist = Worklist.in(dir.resolve("state"));
        Progress progress = Progress.start("Testing", "file")) {
      Transfer transfer = new Transfer(source, target, worklist, new Crew(4), progress, true);
      transfer.run(source.find(from.toString()).orElseThrow(), to.toString());
      return transfer.tally;
    }
  }

  private static Tree after(String method, String pathPart, Environment.Work mischief) {
    return around(method, pathPart, () -> {}, mischief);
  }

  private static Tree failing(String method, String pathPart, IOException failure) {
    return around(
        method,
        pathPart,
        () -> {
          throw failure;
        },
        () -> {});
  }

  private static Tree around(
      String method, String pathPart, Environment.Work before, Environment.Work after) {
    return (Tree)
        Proxy.newProxyInstance(
            Tree.class.getClassLoader(),
            new Class<?>[] {Tree.class},
            (proxy, called, args) -> {
              boolean hit =
                  called.getName().equals(method) && ((String) args[0]).contains(pathPart);
              if (hit) {
                before.run();
              }
              try {
                Object result = called.invoke(new LocalTree(), args);
                if (hit) {
                  after.run();
                }
                return result;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }
}
