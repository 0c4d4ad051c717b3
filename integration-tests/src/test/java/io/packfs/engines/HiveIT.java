package io.packfs.engines;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Jvm;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/** HiveServer2, its metastore and Tez in one JVM, which halts after each list of statements. */
@Tag("engines")
@ResourceLock("engine")
class HiveIT {
  private static final String ROOT = System.getProperty("packfs.root");
  private static final String METASTORE =
      ROOT + "/engines/hive/target/apache-hive-metastore-4.0.1-bin";
  private static final String SETTINGS =
      """
      fs.defaultFS=file:///
      hive.metastore.warehouse.dir=pack://test/managed
      hive.metastore.warehouse.external.dir=pack://test/external
      hive.exec.scratchdir=${user.home}/scratch
      datanucleus.schema.autoCreateAll=false
      hive.metastore.schema.verification=false
      hive.support.concurrency=true
      hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager
      hive.server2.enable.doAs=false
      hive.server2.webui.port=-1
      hive.stats.column.autogather=false
      hive.compute.query.using.stats=false
      hive.scheduled.queries.executor.enabled=false
      tez.local.mode=true
      tez.local.mode.without.network=true
      tez.runtime.optimize.local.fetch=true
      tez.runtime.io.sort.mb=8
      tez.am.mode.session=true
      """;

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private Machine machine;

  @BeforeEach
  void install() throws Exception {
    machine = sandbox.newMachine(Store.onS3()).neverFlushing();
    SETTINGS.lines().map(line -> line.split("=", 2)).forEach(pair -> machine.set(pair[0], pair[1]));
    for (String name : List.of("hive-site.xml", "tez-site.xml")) {
      Files.createSymbolicLink(
          Files.createDirectories(machine.conf()).resolve(name), Path.of("core-site.xml"));
    }
    String tool = "org.apache.hadoop.hive.metastore.tools.schematool.MetastoreSchemaTool";
    start(tool, "-dbType", "derby", "-initSchema").finish().output();
  }

  @Test
  void transactionalAndExternalTablesLoseNoRow() throws Exception {
    sql(
        "CREATE TABLE acid (id INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')",
        "CREATE EXTERNAL TABLE plain (id INT) STORED AS ORC",
        "INSERT INTO acid VALUES (1), (2), (3)");
    sql("DELETE FROM acid WHERE id = 2");
    sql("INSERT INTO plain VALUES (7), (8)");

    assertThat(sql("SELECT id FROM acid", "SELECT id FROM plain"))
        .containsExactlyInAnyOrder("row 1", "row 3", "row 7", "row 8");
  }

  /** Then the state directory is deleted. */
  private List<String> sql(String... statements) throws Exception {
    List<String> words = new ArrayList<>(List.of("jdbc:hive2://"));
    words.addAll(List.of(statements));
    List<String> lines =
        start(JdbcMain.class.getName(), words.toArray(String[]::new)).finish().lines();
    machine.deleteState();
    return lines.stream().filter(line -> line.startsWith("row ")).toList();
  }

  private Child start(String main, String... words) throws Exception {
    List<String> options = new ArrayList<>(List.of("-Xmx1g"));
    for (String opened :
        List.of(
            "lang",
            "net",
            "nio",
            "util",
            "util.concurrent",
            "util.concurrent.atomic",
            "util.regex",
            "io")) {
      options.add("--add-opens=java.base/java." + opened + "=ALL-UNNAMED");
    }
    List<String> classPath =
        List.of(
            ROOT + "/engines/hive/target/jars/*",
            System.getProperty("packfs.jar"),
            ROOT + "/integration-tests/target/test-classes");
    return machine.start(
        new Jvm(Jvm.OWN_JAVA, classPath, options, Map.of("METASTORE_HOME", METASTORE)),
        main,
        words);
  }
}
