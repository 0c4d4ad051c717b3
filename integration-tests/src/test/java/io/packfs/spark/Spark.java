package io.packfs.spark;

import static java.util.stream.Collectors.joining;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** A SPARK_HOME on a machine. Its applications have two executors, each in a JVM of its own. */
final class Spark {
  static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  private static final Path ENGINES = ROOT.resolve("engines/spark");
  static final Path JOBS = ENGINES.resolve("jobs/target/spark-jobs.jar");
  private static final String PACKFS_JAR = System.getProperty("packfs.jar");

  private final Machine machine;
  private final Path home;
  private final Path downloads;
  private final Properties defaults = new Properties();
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> jars = new ArrayList<>();

  /** An installation that knows nothing of PackFS. */
  Spark(Machine machine, Release release) throws IOException {
    this.machine = machine;
    home = Files.createTempDirectory(machine.home(), "spark");
    downloads = ENGINES.resolve(release.module).resolve("target");
    Files.createSymbolicLink(home.resolve("jars"), downloads.resolve("jars"));
    Files.createDirectory(home.resolve("conf"));
    Files.copy(ENGINES.resolve("log4j2.properties"), home.resolve("conf/log4j2.properties"));

    environment.put("PATH", ENGINES + File.pathSeparator + System.getenv("PATH"));
    environment.put("SPARK_HOME", home.toString());
    environment.put("SPARK_SCALA_VERSION", release.scalaVersion);
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    environment.put("SPARK_LOCAL_HOSTNAME", "localhost");

    // Spark refuses a heap size among these options.
    String options =
        machine.jvmOptions().stream()
            .filter(each -> !each.startsWith("-Xmx"))
            .collect(joining(" "));
    set("spark.driver.extraJavaOptions", options);
    set("spark.executor.extraJavaOptions", options);
    set("spark.master", "local-cluster[2,1,1024]");
    set("spark.ui.enabled", "false");
    set("spark.sql.shuffle.partitions", "2");
    // A job changes its paths, and nothing else.
    set("spark.hadoop.fs.defaultFS", "file:///");
  }

  Spark set(String key, String value) {
    defaults.setProperty(key, value);
    return this;
  }

  Spark withPackFs(Placement placement) {
    switch (placement) {
      case JARS_OPTION -> {
        jars.add(PACKFS_JAR);
        set("spark.hadoop.fs.pack.impl", "io.packfs.hadoop.PackFileSystem");
        set("spark.hadoop.fs.AbstractFileSystem.pack.impl", "io.packfs.hadoop.PackFs");
      }
      case FIRST -> {
        set("spark.driver.extraClassPath", PACKFS_JAR);
        set("spark.executor.extraClassPath", PACKFS_JAR);
      }
      case LAST -> environment.put("SPARK_DIST_CLASSPATH", PACKFS_JAR);
    }
    return this;
  }

  /** Runs tasks in the driver, which saves two JVMs. */
  Spark withoutExecutors() {
    return set("spark.master", "local[2]");
  }

  /** Adds Delta and Iceberg, which only Spark 3 has here. */
  Spark withTableFormats() throws IOException {
    try (Stream<Path> files = Files.list(downloads.resolve("table-formats"))) {
      files.forEach(jar -> jars.add(jar.toString()));
    }
    set(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
            + "io.delta.sql.DeltaSparkSessionExtension");
    set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    return set("spark.databricks.delta.snapshotPartitions", "1");
  }

  /** Adds one of the jars that only the engines profile fetches. */
  Spark withFormat(String jar, String extensions) {
    jars.add(downloads.resolve("other-formats").resolve(jar).toString());
    return set("spark.sql.extensions", extensions);
  }

  Spark withIcebergCatalog(String name, String warehouse) {
    String catalog = "spark.sql.catalog." + name;
    set(catalog, "org.apache.iceberg.spark.SparkCatalog");
    set(catalog + ".type", "hadoop");
    // Or a session would not see what another has just committed.
    set(catalog + ".cache-enabled", "false");
    return set(catalog + ".warehouse", warehouse);
  }

  /** Submits an application that takes commands. */
  Session session() throws IOException {
    return new Session(submit("io.packfs.sparkjobs.Console"));
  }

  Child submit(String mainClass, String... args) throws IOException {
    List<String> words = new ArrayList<>(List.of("--class", mainClass));
    if (!jars.isEmpty()) {
      words.addAll(List.of("--jars", String.join(",", jars)));
    }
    words.add(JOBS.toString());
    words.addAll(List.of(args));
    return shell(words.stream().collect(joining("' '", "exec spark-submit '", "'")));
  }

  /** Starts lines of shell that find spark-submit on the PATH. */
  Child shell(String lines) throws IOException {
    try (Writer out = Files.newBufferedWriter(home.resolve("conf/spark-defaults.conf"))) {
      defaults.store(out, null);
    }
    return machine.shell(lines, environment);
  }
}
