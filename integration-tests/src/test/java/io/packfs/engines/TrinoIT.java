package io.packfs.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.packfs.harness.Child;
import io.packfs.harness.Jvm;
import io.packfs.harness.Machine;
import io.packfs.harness.Ports;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Trino's Hive connector, with its metastore off the volume, so that only Trino's renames commit.
 */
@Tag("engines")
@ResourceLock("engine")
class TrinoIT {
  private static final Path TRINO =
      Path.of(System.getProperty("packfs.root"), "target/tools/trino/opt/trino-server");

  @RegisterExtension final Sandbox sandbox = new Sandbox();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Ports.free();

  @Test
  void aTableLosesNoRowWhenTrinoIsKilledAfterAnInsert() throws Exception {
    assertThat(TRINO).as("Run tools/engines").isDirectory();
    Machine machine = install();
    Child trino = start(machine);
    sql("CREATE SCHEMA hive.s");
    machine.fs("-mkdir", "-p", "/t").output();
    sql("CREATE TABLE hive.s.t (id INT) WITH (external_location = 'pack://test/t')");
    sql("INSERT INTO hive.s.t VALUES 1, 2");
    sql("INSERT INTO hive.s.t VALUES 3");

    trino.kill();
    machine.deleteState();

    start(machine);
    assertThat(sql("SELECT id FROM hive.s.t")).containsExactlyInAnyOrder("[1]", "[2]", "[3]");
  }

  private Machine install() throws IOException {
    Machine machine = sandbox.newMachine(Store.onS3()).neverFlushing();
    machine.set("fs.pack.impl", "io.packfs.hadoop.PackFileSystem");
    Path plugin = machine.home().resolve("plugin/hive");
    linkJars(TRINO.resolve("plugin/hive"), plugin);
    linkJars(TRINO.resolve("plugin/hive/hdfs"), plugin.resolve("hdfs"));
    Files.createSymbolicLink(
        plugin.resolve("hdfs/packfs.jar"), Path.of(System.getProperty("packfs.jar")));
    Path catalogs = Files.createDirectories(machine.home().resolve("etc/catalog"));
    Files.write(
        catalogs.resolve("hive.properties"),
        List.of(
            "connector.name=hive",
            "hive.metastore=file",
            "hive.metastore.catalog.dir=file://" + machine.home().resolve("metastore"),
            "hive.non-managed-table-writes-enabled=true",
            "hive.config.resources=" + machine.conf().resolve("core-site.xml")));
    Files.write(
        catalogs.resolveSibling("config.properties"),
        List.of(
            "node.environment=test",
            "node.bind-ip=127.0.0.1",
            "node.internal-address=127.0.0.1",
            "http-server.http.port=" + port,
            "discovery.uri=http://127.0.0.1:" + port));
    return machine;
  }

  private static void linkJars(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> files = Files.list(from)) {
      for (Path jar : files.filter(Files::isRegularFile).toList()) {
        Files.createSymbolicLink(to.resolve(jar.getFileName()), jar);
      }
    }
  }

  private Child start(Machine machine) throws IOException {
    List<String> options =
        List.of("-Xmx2g", "-Dconfig=etc/config.properties", "-Djdk.attach.allowAttachSelf=true");
    Child trino =
        machine.start(
            new Jvm(Jvm.OWN_JAVA, List.of(TRINO + "/lib/*"), options, Map.of()),
            "io.trino.server.TrinoServer");
    await("Trino's start")
        .atMost(Child.PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(sql("SHOW SCHEMAS FROM hive")).isNotEmpty());
    return trino;
  }

  /** Follows a statement's pages to its end. */
  private List<String> sql(String statement) throws IOException, InterruptedException {
    List<String> rows = new ArrayList<>();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/statement"))
            .header("X-Trino-User", "test")
            .POST(HttpRequest.BodyPublishers.ofString(statement));
    while (true) {
      String body = http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body();
      JsonObject page = JsonParser.parseString(body).getAsJsonObject();
      assertThat(page.get("error")).as(statement).isNull();
      if (page.has("data")) {
        page.getAsJsonArray("data").forEach(row -> rows.add(row.toString()));
      }
      if (!page.has("nextUri")) {
        return rows;
      }
      request.uri(URI.create(page.get("nextUri").getAsString())).GET();
    }
  }
}
