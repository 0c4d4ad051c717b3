package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.packfs.harness.Child;
import io.packfs.harness.Contents;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.ShutdownHookManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Programs that end without tidying up. A new machine then shows what reached the bucket. */
class ExitIT {
  private static final int LENGTH = 5000;

  /** Far less than a timeout or a takeover, and enough for a busy machine. */
  private static final Duration SOON = Duration.ofSeconds(20);

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void mainMayReturnWithoutClosingAnything() throws Exception {
    Store store = sandbox.newStore();
    runUntilExit(store, ClosesNothing.class);
    assertThat(sandbox.newMachine(store).driver().survey())
        .isEqualTo(Map.of("/closed", (long) LENGTH, "/open", (long) LENGTH));
  }

  @Test
  void anEarlyHookCanFinishAFileAndALateOneFailsAtOnce() throws Exception {
    Store store = sandbox.newStore();
    assertThat(runUntilExit(store, WorksInHooks.class).lines())
        .containsExactly("returning", "rename worked", "close threw", "create threw");
    assertThat(sandbox.newMachine(store).driver().survey())
        .containsEntry("/early", (long) LENGTH)
        .doesNotContainKeys("/early.inprogress", "/too-late");
  }

  private Outcome runUntilExit(Store store, Class<?> main) throws Exception {
    Child child = sandbox.newMachine(store).start(main);
    child.awaitLines(lines -> lines.contains("returning"));
    Outcome outcome = assertTimeout(SOON, child::finish);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome;
  }

  static final class ClosesNothing {
    public static void main(String[] args) throws IOException {
      FileSystem fs = FileSystem.get(new Configuration());
      open(fs, "/closed").close();
      open(fs, "/marked").close();
      open(fs, "/open");
      fs.deleteOnExit(new Path("/marked"));
      System.out.println("returning");
    }

    static FSDataOutputStream open(FileSystem fs, String path) throws IOException {
      FSDataOutputStream out = fs.create(new Path(path));
      new Contents(new Path(path)).write(out, 0, LENGTH);
      return out;
    }
  }

  /** As Spark does with its event log. */
  static final class WorksInHooks {
    public static void main(String[] args) throws IOException {
      FileSystem fs = FileSystem.get(new Configuration());
      FSDataOutputStream early = ClosesNothing.open(fs, "/early.inprogress");
      FSDataOutputStream late = ClosesNothing.open(fs, "/late");
      atExit(
          FileSystem.SHUTDOWN_HOOK_PRIORITY + 30,
          "rename",
          () -> {
            early.close();
            fs.rename(new Path("/early.inprogress"), new Path("/early"));
          });
      atExit(
          1,
          "close",
          () -> {
            try (late) {
              new Contents(new Path("/late")).write(late, LENGTH, LENGTH + 1);
            }
          });
      atExit(0, "create", () -> fs.create(new Path("/too-late")).close());
      System.out.println("returning");
    }

    private static void atExit(int priority, String name, Closeable step) {
      Runnable hook =
          () -> {
            try {
              step.close();
              System.out.println(name + " worked");
            } catch (IOException e) {
              System.out.println(name + " threw");
            }
          };
      ShutdownHookManager.get().addShutdownHook(hook, priority);
    }
  }
}
