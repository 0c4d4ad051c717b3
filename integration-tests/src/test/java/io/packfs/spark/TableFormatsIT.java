package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Delta and Iceberg tables on a volume go through what they do on the local file system. */
@Tag("engines")
@ResourceLock("engine")
class TableFormatsIT {
  private static final int APPENDS = 6;
  private static final int ROWS_AN_APPEND = 10;
  private static final int ROWS = APPENDS * ROWS_AN_APPEND;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  /** The statements that differ between the formats. */
  enum Format {
    DELTA("'delta.checkpointInterval' = '4'") {
      @Override
      String table(String catalog, String root) {
        return "delta.`" + root + "/db/t`";
      }

      @Override
      String latestVersion(Session spark, String table) throws IOException {
        return spark.sql("DESCRIBE HISTORY " + table + " LIMIT 1").get(0).split(",")[0];
      }

      @Override
      String compaction(String table) {
        return "OPTIMIZE " + table;
      }
    },
    ICEBERG("'commit.retry.num-retries' = '20'") {
      @Override
      String table(String catalog, String root) {
        return catalog + ".db.t";
      }

      @Override
      String latestVersion(Session spark, String table) throws IOException {
        return spark.sql("SELECT snapshot_id FROM " + table + ".refs").get(0);
      }

      @Override
      String compaction(String table) {
        return "CALL %s.system.rewrite_data_files('db.t')".formatted(table.split("\\.")[0]);
      }
    };

    private final String properties;

    Format(String properties) {
      this.properties = properties;
    }

    abstract String table(String catalog, String root);

    abstract String latestVersion(Session spark, String table) throws IOException;

    abstract String compaction(String table);
  }

  @ParameterizedTest
  @EnumSource
  void twoApplicationsAppendAtOnceThenOneMergesCompactsAndTravelsBack(Format format)
      throws Exception {
    Store store = Store.onS3();
    String local = "file:" + sandbox.newDirectory();
    Session first = spark(store, local).session();
    Session second = spark(store, local).withoutExecutors().session();

    // One writer here, since a rename on the local file system does not keep rivals apart.
    List<String> expected = live(format, format.table("disk", local), List.of(second));
    List<String> rows =
        live(format, format.table("volume", Machine.VOLUME), List.of(first, second));

    assertThat(rows).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** Takes a table through its life, and returns its last rows as the last writer sees them. */
  private static List<String> live(Format format, String table, List<Session> writers)
      throws IOException {
    Session spark = writers.get(0);
    spark.sql(
        "CREATE TABLE %s (id long, name string, part long) USING %s TBLPROPERTIES (%s)"
            .formatted(table, format, format.properties));
    append(table, writers);
    String appended = format.latestVersion(spark, table);

    spark.sql(
        """
        MERGE INTO %s t USING (SELECT id, 'merged' AS name, 9L AS part FROM range(%d, %d)) s
        ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
        """
            .formatted(table, ROWS - 5, ROWS + 5));
    String files = "SELECT DISTINCT input_file_name() FROM " + table;
    assertThat(spark.sql(files)).hasSizeGreaterThan(APPENDS);
    spark.sql(format.compaction(table));
    assertThat(spark.sql(files)).hasSize(1);

    Session reader = writers.get(writers.size() - 1);
    assertThat(reader.sql("SELECT * FROM " + table + " VERSION AS OF " + appended))
        .containsExactlyInAnyOrderElementsOf(Rows.between(0, ROWS));
    List<String> rows = reader.sql("SELECT * FROM " + table);
    assertThat(rows).hasSize(ROWS + 5).containsAll(Rows.between(0, ROWS - 5));
    assertThat(rows).filteredOn(row -> row.endsWith(",merged,9")).hasSize(10);
    return rows;
  }

  /** In each round, all writers append at once. */
  private static void append(String table, List<Session> writers) throws IOException {
    for (int from = 0; from < ROWS; ) {
      List<Session.Job> round = new ArrayList<>();
      for (Session writer : writers) {
        round.add(
            writer.startSql(
                "INSERT INTO " + table + " " + Rows.query(from, from + ROWS_AN_APPEND)));
        from += ROWS_AN_APPEND;
      }
      for (Session.Job append : round) {
        append.rows();
      }
    }
  }

  private Spark spark(Store store, String local) throws IOException {
    return new Spark(sandbox.newMachine(store), Release.SPARK_3)
        .withPackFs(Placement.JARS_OPTION)
        .withTableFormats()
        .withIcebergCatalog("volume", Machine.VOLUME)
        .withIcebergCatalog("disk", local);
  }
}
