package io.packfs.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.packfs.harness.Child;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The test's end of a Spark application that takes commands, and runs them side by side. */
final class Session {
  /** What Spark's task metrics add up to. */
  record Totals(long bytesRead, long bytesWritten, long failedTasks) {}

  private final Child driver;
  private int sent;

  Session(Child driver) {
    this.driver = driver;
  }

  /** Runs a statement to its end, and returns its rows. */
  List<String> sql(String statement) throws IOException {
    return startSql(statement).rows();
  }

  Job startSql(String statement) throws IOException {
    return start(List.of("sql", statement));
  }

  /** The rows at a path, in no order. */
  List<String> read(String format, String path) throws IOException {
    return startRead(format, path).rows();
  }

  Job startRead(String format, String path) throws IOException {
    return startSql("SELECT * FROM " + format + ".`" + path + "`");
  }

  void write(String format, String mode, String path, String query, String... options)
      throws IOException {
    startWrite(format, mode, path, query, options).rows();
  }

  /** Saves a query's rows. Each option is KEY=VALUE, and partitionBy is one. */
  Job startWrite(String format, String mode, String path, String query, String... options)
      throws IOException {
    List<String> command = new ArrayList<>(List.of("write", format, mode, path, query));
    command.addAll(List.of(options));
    return start(command);
  }

  /** Streams the input's distinct ids to ROOT/out, with its checkpoint in ROOT/checkpoint. */
  Job startStream(String input, String root, String idExpression) throws IOException {
    return start(List.of("stream", input, root, idExpression));
  }

  /** Creates and closes a small file, outside any job. */
  void create(String path) throws IOException {
    start(List.of("create", path)).rows();
  }

  /** The length of each file, by its path under the directory. */
  Map<String, Long> files(String directory) throws IOException {
    List<String> fields = start(List.of("files", directory)).rows();
    Map<String, Long> lengths = new TreeMap<>();
    for (int i = 0; i < fields.size(); i += 2) {
      lengths.put(fields.get(i), Long.parseLong(fields.get(i + 1)));
    }
    return lengths;
  }

  /** The totals of the tasks that ended since the last call. */
  Totals takeTotals() throws IOException {
    List<Long> totals = start(List.of("totals")).rows().stream().map(Long::valueOf).toList();
    return new Totals(totals.get(0), totals.get(1), totals.get(2));
  }

  /** Stops Spark, and lets the driver's main return. */
  void exit() throws IOException, InterruptedException {
    driver.finish().output();
  }

  /** Sends SIGKILL to the driver and every executor. */
  void kill() {
    driver.killWithDescendants();
  }

  private Job start(List<String> command) throws IOException {
    driver.send((String.join("\t", command).replace('\n', ' ') + "\n").getBytes(UTF_8));
    return new Job(sent++, command);
  }

  /** A command that may still be running. */
  final class Job {
    private final String prefix;
    private final List<String> command;

    private Job(int number, List<String> command) {
      prefix = number + "\t";
      this.command = command;
    }

    /** Waits for it to succeed. */
    List<String> rows() throws IOException {
      return awaitEnd("ok");
    }

    /** Waits for it to fail, and returns the stack trace. */
    String failure() throws IOException {
      return String.join("\n", awaitEnd("failed"));
    }

    /** Waits until the paths under a directory meet the condition, and fails if it ends before. */
    void awaitFiles(String directory, Predicate<Set<String>> condition) {
      await("the files in " + directory)
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .atMost(Child.PATIENCE)
          .failFast(() -> assertThat(answer(driver.lines())).isEmpty())
          // A directory may not be there yet, or be renamed under the listing.
          .ignoreExceptionsMatching(e -> e.toString().contains("FileNotFoundException"))
          .until(() -> files(directory).keySet(), condition);
    }

    private List<String> awaitEnd(String expected) throws IOException {
      String answer = answer(driver.awaitLines(lines -> answer(lines).isPresent())).orElseThrow();
      List<String> fields = List.of(answer.split("\t"));
      List<String> rest = fields.subList(2, fields.size());
      assertThat(fields.get(1))
          .as(() -> command + "\n" + String.join("\n", rest))
          .isEqualTo(expected);
      return rest;
    }

    private Optional<String> answer(List<String> lines) {
      return lines.stream().filter(line -> line.startsWith(prefix)).findFirst();
    }
  }
}
