package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spark's own file formats give on a volume what they give on the local file system. */
@ResourceLock("engine")
class FileOutputIT {
  private static final String PARTITIONED = "partitionBy=part";
  private static final String ALGORITHM = "mapreduce.fileoutputcommitter.algorithm.version=";
  private static final List<String> ALL_FORMATS = List.of("parquet", "orc", "json", "csv");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private Session spark;
  private String local;

  @Test
  void onSpark3ThroughTheJarsOption() throws Exception {
    check(Release.SPARK_3, Placement.JARS_OPTION, ALL_FORMATS);
  }

  @Tag("engines")
  @Test
  void onSpark4FirstOnTheClassPath() throws Exception {
    check(Release.SPARK_4, Placement.FIRST, ALL_FORMATS);
  }

  @Tag("engines")
  @ParameterizedTest
  @CsvSource({"SPARK_3,FIRST", "SPARK_3,LAST", "SPARK_4,JARS_OPTION", "SPARK_4,LAST"})
  void withTheJarInEveryOtherPlace(Release release, Placement placement) throws Exception {
    check(release, placement, List.of("parquet"));
  }

  private void check(Release release, Placement placement, List<String> formats) throws Exception {
    Store store = Store.onS3();
    Machine machine = sandbox.newMachine(store);
    machine.fs("-mkdir", "/events").output();
    local = "file:" + sandbox.newDirectory();
    spark =
        new Spark(machine, release)
            .withPackFs(placement)
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.compress", "false")
            .set("spark.eventLog.dir", Machine.VOLUME + "/events")
            .session();

    for (String format : formats) {
      everySaveModeGivesTheSameRows(format);
    }
    aRetriedTaskLeavesItsRowsOnce(1);
    aRetriedTaskLeavesItsRowsOnce(2);
    taskMetricsCountTheBytes();
    theEventLogIsWholeAfterTheExit(sandbox.newMachine(store));
  }

  private void everySaveModeGivesTheSameRows(String format) throws IOException {
    String table = "/" + format;
    writeBoth(format, "error", table, Rows.query(0, 30), PARTITIONED, ALGORITHM + 1);
    writeBoth(format, "append", table, Rows.query(30, 60), PARTITIONED, ALGORITHM + 2);
    assertBothHold(format, table, Rows.between(0, 60));

    writeBoth(format, "overwrite", table, Rows.query(100, 130), PARTITIONED);
    String onePart = Rows.query(200, 230) + " WHERE id % 3 = 0";
    writeBoth(format, "overwrite", table, onePart, PARTITIONED, "partitionOverwriteMode=dynamic");
    assertBothHold(
        format,
        table,
        Stream.concat(
                Rows.between(100, 130).stream().filter(row -> !row.endsWith(",0")),
                Rows.between(200, 230).stream().filter(row -> row.endsWith(",0")))
            .toList());
  }

  /** The first attempt dies with two files closed and one open. */
  private void aRetriedTaskLeavesItsRowsOnce(int algorithm) throws IOException {
    String table = "/retried-" + algorithm;
    String query = "SELECT fail_once_at(id, 25) AS id FROM range(0, 60, 1, 2)";
    spark.takeTotals();
    writeBoth("parquet", "error", table, query, "maxRecordsPerFile=10", ALGORITHM + algorithm);
    assertThat(spark.takeTotals().failedTasks()).as("one on each file system").isEqualTo(2);
    assertBothHold("parquet", table, Rows.ids(0, 60));
  }

  private void taskMetricsCountTheBytes() throws IOException {
    String query = "SELECT sha2(string(id), 256) AS value FROM range(0, 20000, 1, 2)";
    for (String format : List.of("text", "parquet")) {
      String path = Machine.VOLUME + "/metered-" + format;
      spark.takeTotals();
      spark.write(format, "error", path, query);
      long bytes = spark.files(path).values().stream().mapToLong(Long::longValue).sum();
      assertThat(spark.takeTotals().bytesWritten()).as(format).isEqualTo(bytes);

      spark.sql("SELECT max(value) FROM " + format + ".`" + path + "`");
      // Parquet skips its indexes, and reads its footer more than once.
      long slack = format.equals("text") ? 0 : bytes / 20;
      assertThat(spark.takeTotals().bytesRead()).as(format).isBetween(bytes - slack, bytes + slack);
    }
  }

  private void theEventLogIsWholeAfterTheExit(Machine reader) throws Exception {
    String log =
        spark.files(Machine.VOLUME + "/events").keySet().stream()
            .filter(name -> !name.contains("appstatus"))
            .findFirst()
            .orElseThrow();
    spark.exit();

    assertThat(reader.fs("-ls", "-R", "/events").output()).doesNotContain(".inprogress");
    List<String> events = reader.fs("-cat", "/events/" + log.replace(".inprogress", "")).lines();
    assertThat(events.get(0)).contains("SparkListenerLogStart");
    assertThat(events.get(events.size() - 1)).contains("SparkListenerApplicationEnd");
    assertThat(events.stream().filter(event -> event.contains("SparkListenerExecutorAdded")))
        .hasSize(2);
  }

  private void writeBoth(String format, String mode, String table, String query, String... options)
      throws IOException {
    Session.Job onVolume = spark.startWrite(format, mode, Machine.VOLUME + table, query, options);
    spark.write(format, mode, local + table, query, options);
    onVolume.rows();
  }

  private void assertBothHold(String format, String table, List<String> rows) throws IOException {
    Session.Job onVolume = spark.startRead(format, Machine.VOLUME + table);
    assertThat(spark.read(format, local + table)).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(onVolume.rows()).as(table).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(layout(Machine.VOLUME + table)).isEqualTo(layout(local + table));
  }

  /** The names of the files, without the id of the job that wrote each. */
  private List<String> layout(String directory) throws IOException {
    return spark.files(directory).keySet().stream()
        .map(name -> name.replaceAll("\\p{XDigit}{8}(-\\p{XDigit}+){4}", "JOB"))
        .sorted()
        .toList();
  }
}
