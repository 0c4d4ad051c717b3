package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Spark is killed once a statement has succeeded, and its state deleted. Time flushes nothing. */
@Tag("engines")
@ResourceLock("engine")
class OtherFormatsIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Machine machine;
  private Spark spark;

  @BeforeEach
  void install() throws IOException {
    machine = sandbox.newMachine(Store.onS3()).neverFlushing();
    spark = new Spark(machine, Release.SPARK_3).withPackFs(Placement.FIRST).withoutExecutors();
  }

  @Test
  void paimonLosesNoRow() throws IOException {
    spark
        .withFormat(
            "paimon-spark-3.5.jar",
            "org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions")
        .set("spark.sql.catalog.paimon", "org.apache.paimon.spark.SparkCatalog")
        .set("spark.sql.catalog.paimon.warehouse", Machine.VOLUME + "/warehouse");
    Session session = spark.session();
    session.sql("CREATE TABLE paimon.default.t (id BIGINT)");
    session.sql("INSERT INTO paimon.default.t SELECT id FROM range(0, 10)");
    session.sql("INSERT INTO paimon.default.t SELECT id FROM range(10, 30)");

    assertThat(afterKilling(session).sql("SELECT id FROM paimon.default.t"))
        .containsExactlyInAnyOrderElementsOf(Rows.ids(0, 30));
  }

  @Test
  void hudiLosesNoRowThroughAMountTable() throws IOException {
    machine.set("fs.viewfs.mounttable.lake.link./tables", Machine.VOLUME + "/tables");
    spark
        .withFormat(
            "hudi-spark3.5-bundle_2.12.jar",
            "org.apache.spark.sql.hudi.HoodieSparkSessionExtension")
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    String table = "viewfs://lake/tables/t";
    Session session = spark.session();
    for (String range : new String[] {"0, 10", "5, 30"}) {
      session.write(
          "hudi",
          "append",
          table,
          "SELECT id FROM range(" + range + ")",
          "hoodie.table.name=t",
          "hoodie.datasource.write.recordkey.field=id",
          "hoodie.datasource.write.precombine.field=id");
    }

    Session reader = afterKilling(session);
    reader.sql("CREATE TEMPORARY VIEW t USING hudi OPTIONS (path '" + table + "')");
    assertThat(reader.sql("SELECT id FROM t")).containsExactlyInAnyOrderElementsOf(Rows.ids(0, 30));
  }

  private Session afterKilling(Session session) throws IOException {
    session.kill();
    machine.deleteState();
    return spark.session();
  }
}
