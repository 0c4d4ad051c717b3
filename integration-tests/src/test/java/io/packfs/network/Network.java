package io.packfs.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Namespaces around a bridge, which has a namespace too. No route leads out of them. */
final class Network {
  /** Runs when its input ends, so it also cleans up after a JVM that was killed. */
  private static final String JANITOR =
      """
      trap '' HUP INT TERM
      status=0
      for name in $(cat); do
        while pids=$(ip netns pids "$name") && [ -n "$pids" ]; do kill -KILL $pids; sleep 0.1; done
        ip netns delete "$name" || status=1
      done
      exit $status
      """;

  private static final int PATIENCE_SECONDS = 60;

  private final String prefix = "packfs-" + ProcessHandle.current().pid() + "-";
  private final Path directory;
  private final Process janitor;
  private int hosts;

  Network(Path directory) throws IOException {
    this.directory = directory;
    this.janitor =
        new ProcessBuilder("sh", "-c", JANITOR)
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("janitor.log").toFile())
            .start();
  }

  /** Makes the bridge. Call {@link #remove} afterwards, even if this fails. */
  void build() throws IOException, InterruptedException {
    addNamespace("bridge");
    onBridge("link add br0 up type bridge");
  }

  Host addHost(String name) throws IOException, InterruptedException {
    String namespace = addNamespace(name);
    String address = "192.0.2." + ++hosts; // Reserved for examples.
    onBridge("link add " + port(name) + " type veth peer name eth0 netns " + namespace);
    onBridge("link set " + port(name) + " master br0 up");
    ip("-n " + namespace + " address add " + address + "/24 dev eth0");
    ip("-n " + namespace + " link set eth0 up");
    ip("-n " + namespace + " link set lo up");
    return new Host(name, namespace, address, Files.createDirectory(directory.resolve(name)));
  }

  /** Drops all of a host's packets. Its link stays up, so nobody is told. */
  void unplug(Host host) throws IOException, InterruptedException {
    onBridge("link set " + port(host.name()) + " nomaster");
  }

  void plugIn(Host host) throws IOException, InterruptedException {
    onBridge("link set " + port(host.name()) + " master br0");
  }

  /** Takes a host away with no word to anybody, with its processes and its disk. */
  void destroy(Host host) throws IOException, InterruptedException {
    unplug(host);
    String pids = "netns pids " + host.namespace();
    while (!ip(pids).isBlank()) {
      ip(pids)
          .lines()
          .map(Long::valueOf)
          .forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
    }
    Files.move(host.home(), Files.createTempDirectory(directory, "destroyed").resolve("home"));
    Files.createDirectory(host.home());
  }

  /** Drops the packets between two hosts, which both still reach the rest. */
  void separate(Host first, Host second) throws IOException, InterruptedException {
    isolate("on", List.of(first, second));
  }

  void rejoin(Host first, Host second) throws IOException, InterruptedException {
    isolate("off", List.of(first, second));
  }

  /** Kills every process on the hosts, and deletes the namespaces. */
  void remove() throws IOException, InterruptedException {
    janitor.getOutputStream().close();
    assertThat(janitor.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS) && janitor.exitValue() == 0)
        .as("the removal of %s*: %s", prefix, Files.readString(directory.resolve("janitor.log")))
        .isTrue();
  }

  private void isolate(String state, List<Host> sides) throws IOException, InterruptedException {
    for (Host host : sides) {
      onBridge("link set " + port(host.name()) + " type bridge_slave isolated " + state);
    }
  }

  private String addNamespace(String name) throws IOException, InterruptedException {
    ip("netns add " + prefix + name);
    janitor.getOutputStream().write((prefix + name + "\n").getBytes(UTF_8));
    janitor.getOutputStream().flush();
    return prefix + name;
  }

  private static String port(String host) {
    return "to-" + host;
  }

  private void onBridge(String arguments) throws IOException, InterruptedException {
    ip("-n " + prefix + "bridge " + arguments);
  }

  private static String ip(String arguments) throws IOException, InterruptedException {
    Process ip =
        new ProcessBuilder("sh", "-c", "ip " + arguments).redirectErrorStream(true).start();
    String output = new String(ip.getInputStream().readAllBytes(), UTF_8);
    assertThat(ip.waitFor())
        .as("the status of \"ip %s\", which needs root and iproute2: %s", arguments, output)
        .isZero();
    return output;
  }
}
