package io.packfs.network;

import static io.packfs.network.Host.ROOT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/**
 * Spark and YARN on three nodes, each with a PackFS master and worker. A fourth host has the
 * drivers, the engines' masters and the store.
 */
final class EngineCluster {
  static final String VOLUME = "pack://test";
  private static final String PACKFS_JAR = System.getProperty("packfs.jar");
  private static final String HADOOP = ROOT + "/engines/hadoop/3.4/target/jars/*";
  private static final Path SPARK_JARS = ROOT.resolve("engines/spark/spark-3/target/jars");

  /** The engines notice a lost node in seconds, and not in ten minutes. */
  private static final String SETTINGS =
      """
      fs.pack.store=s3://bucket/store
      fs.pack.s3.endpoint=http://control:9000
      fs.pack.s3.region=us-east-1
      fs.pack.s3.path.style.access=true
      fs.pack.s3.access.key=unused
      fs.pack.s3.secret.key=unused
      fs.pack.location=/rack/${env.NODE}
      fs.pack.web.port=-1
      hadoop.tmp.dir=${user.home}/hadoop
      ipc.client.connect.timeout=2000
      ipc.client.connect.max.retries=1
      ipc.client.connect.max.retries.on.timeouts=1
      yarn.client.nodemanager-connect.max-wait-ms=2000
      yarn.client.nodemanager-connect.retry-interval-ms=1000
      yarn.rpc.nm-command-timeout=8000
      yarn.nm.liveness-monitor.expiry-interval-ms=12000
      yarn.resourcemanager.hostname=control
      yarn.resourcemanager.connect.retry-interval.ms=500
      yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=500
      yarn.nodemanager.hostname=${env.NODE}
      yarn.nodemanager.log-dirs=${user.home}/containers
      yarn.nodemanager.aux-services=mapreduce_shuffle
      yarn.nodemanager.admin-env=AWS_EC2_METADATA_DISABLED=true
      yarn.nodemanager.env-whitelist=JAVA_HOME,NODE,JAVA_TOOL_OPTIONS
      yarn.nodemanager.vmem-check-enabled=false
      yarn.nodemanager.container-monitor.enabled=false
      yarn.nodemanager.disk-health-checker.enable=false
      yarn.scheduler.capacity.root.queues=default
      yarn.scheduler.capacity.root.default.capacity=100
      yarn.scheduler.capacity.maximum-am-resource-percent=1
      yarn.app.mapreduce.am.resource.mb=2048
      yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=300
      mapreduce.framework.name=yarn
      mapreduce.client.progressmonitor.pollinterval=300
      mapreduce.map.speculative=false
      mapreduce.am.max-attempts=1
      mapreduce.job.node-blacklisting.enable=false
      """;

  final Host control;
  final List<Host> nodes = new ArrayList<>();
  final Map<Host, List<Program>> daemons = new HashMap<>();
  final Program spark;
  final Program mapReduce;

  /** It goes through the master. */
  final Program client;

  /** It knows only the bucket. */
  final Program reader;

  private final Path directory;

  /** The tasks are the lines of a MapReduce job's input. */
  EngineCluster(Network network, Path directory, List<String> tasks)
      throws IOException, InterruptedException {
    this.directory = directory;
    control = network.addHost("control");
    for (String name : List.of("node1", "node2", "node3")) {
      nodes.add(network.addHost(name));
    }
    configure(control, 2048); // Only here does an application master fit, and then no task.
    String never = "-Dfs.pack.host=never";
    client = control.java(ClientMain.class, withSite(never));
    Cluster.startStore(control, client);
    hadoop(control, "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager");
    hadoop(control, "org.apache.hadoop.yarn.server.nodemanager.NodeManager");
    spark(control, "deploy.master.Master", "--host", "control").awaitOutput("elected leader");
    for (Host node : nodes) {
      start(node);
    }
    Path input = Files.write(directory.resolve("tasks"), tasks);
    mapReduce = hadoop(control, "io.packfs.programs.SlowRows", input.toUri().toString());
    spark = submit();
    reader = control.java(ClientMain.class, withSite("-Dfs.pack.read.only=true"));
  }

  /** On an empty disk. */
  void start(Host node) throws IOException {
    configure(node, 1024);
    daemons.put(node, new ArrayList<>(List.of(packfs(node, "master"), packfs(node, "worker"))));
    hadoop(node, "org.apache.hadoop.yarn.server.nodemanager.NodeManager");
    String work = node.home().resolve("work").toString();
    spark(
        node,
        "deploy.worker.Worker",
        "-h",
        node.name(),
        "-c",
        "1",
        "-d",
        work,
        "spark://control:7077");
    daemons.get(node).get(1).awaitOutput("Serving as a worker");
  }

  Program packfs(Host host, String command) throws IOException {
    return host.packfs(command, List.of(VOLUME));
  }

  String status() throws IOException, InterruptedException {
    Program status = packfs(control, "status");
    assertThat(status.finish()).as(status.output()).isZero();
    return status.output();
  }

  private List<String> withSite(String setting) {
    return List.of("-conf", control.home() + "/core-site.xml", "-fs", VOLUME, setting);
  }

  private Program submit() throws IOException {
    List<String> words = new ArrayList<>(List.of("--master", "spark://control:7077"));
    for (String setting :
        List.of(
            "spark.hadoop.fs.pack.host=never",
            "spark.driver.host=control",
            "spark.executor.extraClassPath=" + PACKFS_JAR,
            "spark.executor.memory=512m",
            "spark.executor.heartbeatInterval=2s",
            "spark.network.timeout=30s",
            "spark.network.timeoutInterval=5s",
            "spark.ui.enabled=false")) {
      words.addAll(List.of("--conf", setting));
    }
    words.addAll(List.of("--class", "io.packfs.sparkjobs.Console"));
    words.add(ROOT + "/engines/spark/jobs/target/spark-jobs.jar");
    return spark(control, "deploy.SparkSubmit", words.toArray(String[]::new));
  }

  private Program spark(Host host, String main, String... arguments) throws IOException {
    List<String> variables =
        List.of(
            "SPARK_HOME=" + host.home(),
            "SPARK_SCALA_VERSION=2.12",
            "SPARK_LOCAL_HOSTNAME=" + host.name());
    List<String> words = new ArrayList<>(List.of("-Xmx768m", "-Dspark.worker.timeout=16"));
    words.addAll(List.of("-cp", host.home() + ":" + SPARK_JARS + "/*:" + PACKFS_JAR));
    words.add("org.apache.spark." + main);
    words.addAll(List.of(arguments));
    return engine(host, variables, words);
  }

  private Program hadoop(Host host, String main, String... arguments) throws IOException {
    String programs = ROOT + "/engines/hadoop/programs/target/programs.jar";
    List<String> words = new ArrayList<>(List.of("-Xmx256m", "-cp"));
    words.add(String.join(":", host.home().toString(), HADOOP, PACKFS_JAR, programs));
    words.add(main);
    words.addAll(List.of(arguments));
    return engine(host, List.of(), words);
  }

  /** Executors and containers inherit the options, and with them their node's home and name. */
  private Program engine(Host host, List<String> variables, List<String> words) throws IOException {
    List<String> options = new ArrayList<>(host.jvmOptions());
    options.removeIf(option -> option.startsWith("-Xmx"));
    for (String opened : List.of("java.lang", "java.nio", "java.net", "java.util", "sun.nio.ch")) {
      options.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED");
    }
    List<String> program = new ArrayList<>(List.of("env"));
    program.addAll(variables);
    program.add("JAVA_TOOL_OPTIONS=" + String.join(" ", options));
    program.add(System.getProperty("java.home") + "/bin/java");
    return host.start(program, words);
  }

  private void configure(Host host, int containerMegabytes) throws IOException {
    Properties lines = new Properties();
    lines.load(new StringReader(SETTINGS));
    Configuration site = new Configuration(false);
    lines.forEach((key, value) -> site.set((String) key, (String) value));
    site.set("fs.pack.copies", System.getProperty("nodes.copies", "2"));
    site.setInt("yarn.nodemanager.resource.memory-mb", containerMegabytes);
    site.set("yarn.app.mapreduce.am.staging-dir", directory.resolve("staging").toString());
    site.set("mapreduce.application.classpath", HADOOP + "," + PACKFS_JAR);
    try (OutputStream out = Files.newOutputStream(host.home().resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    for (String name : List.of("yarn-site.xml", "mapred-site.xml", "capacity-scheduler.xml")) {
      Files.createSymbolicLink(host.home().resolve(name), Path.of("core-site.xml"));
    }
    Files.createSymbolicLink(host.home().resolve("jars"), SPARK_JARS);
    try (InputStream logging = getClass().getResourceAsStream("../mapreduce/log4j.properties")) {
      Files.copy(logging, host.home().resolve("log4j.properties"));
    }
    List<String> names = new ArrayList<>(List.of("127.0.0.1 localhost"));
    names.add(control.address() + " control");
    nodes.forEach(node -> names.add(node.address() + " " + node.name()));
    names.add(host.address() + " " + InetAddress.getLocalHost().getHostName());
    Files.write(host.home().resolve("hosts"), names);
  }
}
