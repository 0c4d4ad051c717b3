package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hadoop's own shell on a volume. Most commands share a JVM, which saves its start. */
class ShellCommandsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Machine machine;
  private Path local;

  @BeforeEach
  void makeLocalFiles() throws IOException {
    machine = sandbox.newMachine(sandbox.newStore());
    local = sandbox.newDirectory();
    Files.writeString(local.resolve("a"), "alpha\n");
    Files.writeString(local.resolve("b"), "beta\n");
  }

  @Test
  void filesGoInGrowAndComeOut() throws Exception {
    Driver shell = shellWithTwoFiles();
    assertThat(shell.fs("-cat", "/d/*").output()).isEqualTo("alpha\nbeta\n");
    assertThat(shell.fs("-put", local + "/b", "/d/a").error()).contains("File exists");

    shell.fs("-getmerge", "/d", local + "/merged").output();
    assertThat(local.resolve("merged")).hasContent("alpha\nbeta\n");

    String kibibyte = "0123456789abcde\n".repeat(64);
    Path more = Files.writeString(local.resolve("more"), kibibyte);
    shell.fs("-appendToFile", more.toString(), "/d/a").output();
    assertThat(shell.fs("-tail", "/d/a").output()).isEqualTo(kibibyte);
    shell.fs("-put", "-f", local + "/a", "/d/b").output();
    shell.exit();

    machine.deleteState();
    machine.fs("-get", "/d", local + "/copy").output();
    assertThat(local.resolve("copy/a")).hasContent("alpha\n" + kibibyte);
    assertThat(local.resolve("copy/b")).hasContent("alpha\n");
  }

  @Test
  void listingsAndSizesDescribeTheFiles() throws Exception {
    Driver shell = shellWithTwoFiles();
    assertThat(shell.fs("-ls", "/d").lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("Found 2 items"),
            line -> assertThat(line).matches("-rw-r--r-- 1 \\S+ \\S+ 6 \\S+ \\S+ /d/a"),
            line -> assertThat(line).matches("-rw-r--r-- 1 \\S+ \\S+ 5 \\S+ \\S+ /d/b"));
    assertThat(shell.fs("-du", "/d").lines()).containsExactly("6 6 /d/a", "5 5 /d/b");
    assertThat(shell.fs("-count", "/d").lines()).containsExactly("1 2 11 /d");
    assertThat(shell.fs("-df", "/").lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("Filesystem Size Used Available Use%"),
            line -> assertThat(line).matches("pack://test/? \\d+ \\d+ \\d+ \\d+%"));
    assertThat(shell.fs("-stat", "%n %b %o %F", "/d/a").lines())
        .containsExactly("a 6 134217728 regular file");

    shell.fs("-touchz", "/empty").output();
    assertThat(shell.fs("-test", "-z", "/empty").status()).isZero();
    assertThat(shell.fs("-test", "-d", "/d").status()).isZero();
    assertThat(shell.fs("-test", "-f", "/d").status()).isOne();
    assertThat(shell.fs("-test", "-e", "/absent").status()).isOne();
    assertThat(shell.fs("-ls", "/absent").error()).contains("No such file or directory");
  }

  @Test
  void namesOwnersAndModesChangeAndLast() throws Exception {
    Driver shell = shellWithTwoFiles();
    assertThat(shell.fs("-mkdir", "/x/y").error()).contains("No such file or directory");
    shell.fs("-mkdir", "-p", "/x/y").output();
    shell.fs("-cp", "/d", "/x/y/copy").output();
    shell.fs("-mv", "/d/a", "/x/moved").output();
    assertThat(shell.fs("-mv", "/d/b", "/x/moved").error()).contains("File exists");
    assertThat(shell.fs("-rm", "/d").error()).contains("Is a directory");
    assertThat(shell.fs("-rm", "-r", "/d").lines()).containsExactly("Deleted /d");
    shell.fs("-chmod", "-R", "750", "/x").output();
    shell.fs("-chown", "ada:staff", "/x/moved").output();
    shell.exit();

    machine.deleteState();
    Driver later = machine.driver();
    assertThat(later.fs("-ls", "-R", "-C", "/").lines())
        .containsExactly("/x", "/x/moved", "/x/y", "/x/y/copy", "/x/y/copy/a", "/x/y/copy/b");
    assertThat(later.fs("-cat", "/x/moved", "/x/y/copy/b").output()).isEqualTo("alpha\nbeta\n");
    assertThat(later.fs("-stat", "%a %u %g", "/x/moved").lines()).containsExactly("750 ada staff");
  }

  @Test
  void theTrashKeepsAFileUntilItIsExpunged() throws Exception {
    machine.set("fs.trash.interval", "60");
    Driver shell = shellWithTwoFiles();
    String trash = "/user/" + System.getProperty("user.name") + "/.Trash";
    shell.fs("-rm", "/d/a", "/d/b").output();
    assertThat(shell.fs("-ls", "-C", "/d").lines()).isEmpty();

    shell.fs("-mv", trash + "/Current/d/a", "/d").output();
    assertThat(shell.fs("-cat", "/d/a").output()).isEqualTo("alpha\n");
    shell.fs("-expunge").output();
    assertThat(shell.fs("-test", "-e", trash + "/Current").status()).isOne();
    assertThat(shell.fs("-cat", trash + "/*/d/b").output()).isEqualTo("beta\n");
    shell.exit();

    machine.fs("-expunge", "-immediate").output();
    assertThat(machine.fs("-ls", "-R", trash).lines()).isEmpty();
  }

  private Driver shellWithTwoFiles() throws IOException {
    Driver shell = machine.driver();
    shell.fs("-mkdir", "/d").output();
    shell.fs("-put", local + "/a", local + "/b", "/d").output();
    return shell;
  }
}
