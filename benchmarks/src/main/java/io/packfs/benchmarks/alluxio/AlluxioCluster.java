package io.packfs.benchmarks.alluxio;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An Alluxio master, a worker and an application, on loopback. They end with this JVM's hook. */
final class AlluxioCluster {
  static final List<String> JVM_FLAGS = List.of("-Xms1g", "-Xmx1g");

  private static final Path ROOT = Path.of(System.getProperty("packfs.root", "."));
  private static final Path ENGINE = ROOT.resolve("engines/alluxio");
  private static final int MAX_POLLS = 240;

  /** By their roles. */
  final Map<String, ProcessHandle> processes = new LinkedHashMap<>();

  private final Path home;
  private final PrintStream commands;
  private final BufferedReader answers;

  /** {@code site} holds further lines for alluxio-site.properties. */
  AlluxioCluster(Path home, List<String> site) throws IOException, InterruptedException {
    this.home = home;
    int workerPort = install(site);
    if (start("format", "alluxio.cli.Format", "master").waitFor() != 0) {
      throw new IOException("Cannot format Alluxio:\n" + log("format"));
    }
    processes.put("master", start("master", "alluxio.master.AlluxioMaster").toHandle());
    processes.put("worker", start("worker", "alluxio.worker.AlluxioWorker").toHandle());
    Process client = start("client", "io.packfs.programs.alluxio.Application");
    processes.put("client", client.toHandle());
    commands = new PrintStream(client.getOutputStream(), true, UTF_8);
    answers = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
    for (int polls = 0; !answer("use-workers", workerPort).startsWith("0"); polls++) {
      if (polls == MAX_POLLS || !processes.values().stream().allMatch(ProcessHandle::isAlive)) {
        throw new IOException("Alluxio did not start:\n" + log("master") + log("worker"));
      }
      Thread.sleep(500);
    }
  }

  /** Runs a command of the application, and returns its output. */
  String ask(Object... words) throws IOException {
    String[] answer = answer(words).split("\t", 2);
    if (!answer[0].equals("0")) {
      throw new IOException(words[0] + " failed: " + answer[1].replace('\t', '\n'));
    }
    return answer[1];
  }

  private String answer(Object... words) throws IOException {
    commands.println(Stream.of(words).map(String::valueOf).collect(Collectors.joining("\t")));
    String line = answers.readLine();
    if (line == null) {
      throw new IOException("Alluxio's client has exited:\n" + log("client"));
    }
    return line;
  }

  /** Returns the worker's port. */
  private int install(List<String> more) throws IOException {
    for (String directory : List.of("cache", "conf", "extensions", "journal", "lib", "root")) {
      Files.createDirectories(home.resolve(directory));
    }
    Files.copy(
        ROOT.resolve("packing-ufs/target/packfs.jar"), home.resolve("extensions/packfs.jar"));
    List<String> site =
        new ArrayList<>(Files.readAllLines(ENGINE.resolve("loopback-site.properties")));
    site.addAll(more);
    site.add("alluxio.worker.tieredstore.level0.dirs.path=" + home.resolve("cache"));
    try (ServerSocket masterRpc = anyPort();
        ServerSocket masterWeb = anyPort();
        ServerSocket workerRpc = anyPort();
        ServerSocket workerWeb = anyPort()) {
      site.add("alluxio.master.rpc.port=" + masterRpc.getLocalPort());
      site.add("alluxio.master.web.port=" + masterWeb.getLocalPort());
      site.add("alluxio.worker.rpc.port=" + workerRpc.getLocalPort());
      site.add("alluxio.worker.web.port=" + workerWeb.getLocalPort());
      Files.write(home.resolve("conf/alluxio-site.properties"), site);
      return workerRpc.getLocalPort();
    }
  }

  private static ServerSocket anyPort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private Process start(String role, String... mainAndArguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_FLAGS);
    for (String property : List.of("alluxio.home", "user.home", "java.io.tmpdir")) {
      command.add("-D" + property + "=" + home);
    }
    command.add("-Dalluxio.conf.dir=" + home.resolve("conf"));
    command.add("-cp");
    command.add(ENGINE + "/programs/target/programs.jar:" + ENGINE + "/release/target/jars/*");
    command.addAll(List.of(mainAndArguments));
    return new ProcessBuilder(command).redirectError(home.resolve(role + ".log").toFile()).start();
  }

  private String log(String role) throws IOException {
    return Files.readString(home.resolve(role + ".log"));
  }
}
