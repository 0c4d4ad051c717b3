package io.packfs.network;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A network namespace with one address, and a home directory. */
record Host(String name, String namespace, String address, Path home) {
  static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  private static final String JAVA_HOME = System.getProperty("java.home");
  private static final List<String> JVM_OPTIONS =
      List.of("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

  Program packfs(String command, List<String> arguments) throws IOException {
    return start(List.of(ROOT.resolve("bin/packfs").toString(), command), arguments);
  }

  /** Starts a class of the tests, beside packfs.jar and Hadoop. */
  Program java(Class<?> main, List<String> arguments) throws IOException {
    String classPath =
        String.join(
            ":",
            System.getProperty("packfs.jar"),
            ROOT + "/packing-cli/target/packfs-cli.jar", // For its logging settings.
            ROOT + "/packing-cli/target/lib/*",
            ROOT + "/integration-tests/target/test-classes");
    List<String> words = new ArrayList<>(List.of("-cp", classPath, main.getName()));
    words.addAll(arguments);
    return java(words);
  }

  Program java(List<String> arguments) throws IOException {
    List<String> java = new ArrayList<>(List.of(JAVA_HOME + "/bin/java"));
    java.addAll(jvmOptions());
    return start(java, arguments);
  }

  Program start(List<String> program, List<String> arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("ip", "netns", "exec", namespace);
    builder.directory(home.toFile()).command().addAll(program);
    builder.command().addAll(arguments);
    Map<String, String> environment = builder.environment();
    environment.keySet().retainAll(List.of("PATH"));
    environment.put("HOME", home.toString());
    environment.put("NODE", name);
    environment.put("JAVA_HOME", JAVA_HOME);
    environment.put("HADOOP_CONF_DIR", home.toString());
    environment.put("PACKFS_OPTS", String.join(" ", jvmOptions()));
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    return new Program(builder, Files.createTempDirectory(home, "log"));
  }

  Path stateDirectory() {
    return home.resolve(".packfs/state");
  }

  List<String> jvmOptions() {
    List<String> options = new ArrayList<>(JVM_OPTIONS);
    options.addAll(List.of("-Duser.home=" + home, "-Djava.io.tmpdir=" + home));
    options.add("-Djdk.net.hosts.file=" + home.resolve("hosts"));
    return options;
  }
}
