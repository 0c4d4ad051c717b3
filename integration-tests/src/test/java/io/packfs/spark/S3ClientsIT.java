package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Gateway;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Real clients read Spark's tables through the gateway, and Spark reads what they write. */
@Tag("engines")
@ResourceLock("engine")
class S3ClientsIT {
  private static final Path PROGRAMS = Spark.ROOT.resolve("target/tools/clients/bin");
  private static final Path SCRIPTS = Spark.ROOT.resolve("integration-tests/src/test/clients");
  private static final String QUERY = "SELECT id, concat('n', id) name, id % 3 part FROM range(90)";
  private static final List<String> CLIENTS =
      List.of("aws", "rclone", "s5cmd", "s3a", "boto3", "pandas", "polars", "duckdb");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void eachReadsSparksTablesAndWritesOneForSpark() throws Exception {
    assertThat(PROGRAMS).as("the clients, which tools/engines installs").isDirectory();
    Store store = Store.onS3();
    Gateway gateway = Gateway.on(sandbox.newMachine(store));
    Session spark =
        new Spark(sandbox.newMachine(store), Release.SPARK_3)
            .withPackFs(Placement.JARS_OPTION)
            .withTableFormats()
            .withoutExecutors()
            .session();
    List<String> rows = spark.sql(QUERY);
    spark.write("parquet", "error", Machine.VOLUME + "/parquet", QUERY, "partitionBy=part");
    spark.write("delta", "error", Machine.VOLUME + "/delta", QUERY + " WHERE id < 7");
    spark.write("delta", "overwrite", Machine.VOLUME + "/delta", QUERY);

    sandbox
        .newMachine()
        .shell(
            gateway.directions()
                + "sh -ex \"$SCRIPTS/commands.sh\"; python \"$SCRIPTS/libraries.py\"",
            Map.of(
                "PATH", PROGRAMS + ":" + System.getenv("PATH"),
                "SCRIPTS", SCRIPTS.toString(),
                "PACKFS_ROOT", Spark.ROOT.toString()))
        .finish()
        .output();

    for (String client : CLIENTS) {
      assertThat(spark.sql("SELECT id, name, part FROM parquet.`pack://test/by/" + client + "`"))
          .as(client)
          .containsExactlyInAnyOrderElementsOf(rows);
    }
    assertThat(spark.read("delta", Machine.VOLUME + "/delta")).hasSize(2 * rows.size());
    assertThat(spark.files(Machine.VOLUME + "/large"))
        .isEqualTo(Map.of("aws", 30_000_000L, "rclone", 30_000_000L, "s5cmd", 30_000_000L));
  }
}
