package io.packfs.mapreduce;

import static io.packfs.mapreduce.Release.HADOOP_3_4;
import static io.packfs.mapreduce.Release.PACKFS_JAR;

import io.packfs.harness.Child;
import io.packfs.harness.Jvm;
import io.packfs.harness.Machine;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Hadoop 3.4 and packfs.jar on a machine, with the commands {@code hadoop} and {@code hdfs}. */
final class Installation {
  private static final String COMMAND =
      """
      #!/bin/sh
      case $1 in
        jar) main=org.apache.hadoop.util.RunJar ;;
        distcp) main=org.apache.hadoop.tools.DistCp ;;
        dfs) main=org.apache.hadoop.fs.FsShell ;;
      esac
      shift
      exec "$JAVA_HOME/bin/java" %s -cp '%s' $main "$@"
      """;

  private final Machine machine;
  private final Path home;

  Installation(Machine machine) throws IOException {
    this.machine = machine;
    this.home = machine.home().resolve("hadoop");
    Files.createDirectories(machine.conf());
    // Hadoop's defaults for these parts would override what core-site.xml alone says.
    for (String part : List.of("hdfs", "yarn", "mapred")) {
      Files.createSymbolicLink(
          machine.conf().resolve(part + "-site.xml"), Path.of("core-site.xml"));
    }
    Files.writeString(
        machine.home().resolve("hosts"),
        "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName() + "\n");
    installCommands();
    Path share = Files.createDirectories(home.resolve("share/hadoop/mapreduce"));
    try (Stream<Path> jars = Files.list(HADOOP_3_4.jars())) {
      for (Path jar : jars.filter(each -> each.toString().contains("-examples-")).toList()) {
        Files.copy(jar, share.resolve(jar.getFileName()));
      }
    }
  }

  Machine machine() {
    return machine;
  }

  /** For every JVM of a cluster. This machine's name then resolves to loopback, and no other. */
  List<String> options() {
    return List.of(
        "-Djdk.net.hosts.file=" + machine.home().resolve("hosts"),
        "--add-opens=java.base/java.lang=ALL-UNNAMED");
  }

  Jvm jvm(String... moreOptions) {
    Jvm plain = HADOOP_3_4.jvm(Jvm.OWN_JAVA, PACKFS_JAR);
    List<String> options = new ArrayList<>(plain.options());
    options.addAll(options());
    options.addAll(List.of(moreOptions));
    return new Jvm(plain.javaHome(), plain.classPath(), options, Map.of());
  }

  Child start(String lines) throws IOException {
    String path = home.resolve("bin") + File.pathSeparator + System.getenv("PATH");
    return machine.shell(lines, Map.of("PATH", path, "HADOOP_HOME", home.toString()));
  }

  /** The output of lines of shell that must succeed. */
  String run(String lines) throws IOException, InterruptedException {
    // Each line may be a whole job.
    return start(lines).finishWithin(Child.PATIENCE.multipliedBy(lines.lines().count())).output();
  }

  private void installCommands() throws IOException {
    List<String> options = new ArrayList<>(machine.jvmOptions());
    options.addAll(jvm().options());
    String classPath = machine.conf() + ":" + String.join(":", jvm().classPath());
    Path bin = Files.createDirectories(home.resolve("bin"));
    for (String name : List.of("hadoop", "hdfs")) {
      Files.writeString(bin.resolve(name), COMMAND.formatted(String.join(" ", options), classPath));
      Files.setPosixFilePermissions(
          bin.resolve(name), PosixFilePermissions.fromString("rwx------"));
    }
  }
}
