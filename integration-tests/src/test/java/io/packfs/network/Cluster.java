package io.packfs.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** An S3 server, a master, two workers and a client, each on its own host. None is told a peer. */
final class Cluster {
  private static final String VOLUME = "pack://test/";

  final Host store;
  final Host master;
  final List<Host> workers;
  final Host clientHost;
  final Program client;

  private final List<Program> daemons = new ArrayList<>();

  Cluster(Network network) throws IOException, InterruptedException {
    store = network.addHost("store");
    master = network.addHost("master");
    workers = List.of(network.addHost("worker1"), network.addHost("worker2"));
    clientHost = network.addHost("client");
    client = clientHost.java(ClientMain.class, settings("fs.defaultFS=" + VOLUME));
    startStore(store, client);
    daemons.add(packfs(master, "master", "fs.pack.max.lag=40s"));
    for (Host worker : workers) {
      // So that files stay buffered until the master asks for them.
      daemons.add(packfs(worker, "worker", "fs.pack.flush.interval=20m", "fs.pack.max.lag=30m"));
    }
    daemons.get(0).awaitOutput("Serving as the master of").awaitOutput(master.address());
    for (int i = 0; i < workers.size(); i++) {
      daemons.get(i + 1).awaitOutput("Serving as a worker").awaitOutput(workers.get(i).address());
    }
  }

  Program sync() throws IOException {
    return packfs(clientHost, "sync");
  }

  /** A new client that knows only what is in the bucket. */
  Program reader() throws IOException {
    return clientHost.java(
        ClientMain.class, settings("fs.defaultFS=" + VOLUME, "fs.pack.read.only=true"));
  }

  /** The workers whose spools have taken in files of the directory. */
  List<Host> holdersOf(String directory) throws IOException {
    List<Host> holders = new ArrayList<>();
    for (Host worker : workers) {
      if (holds(worker, ClientMain.marker(directory))) {
        holders.add(worker);
      }
    }
    return holders;
  }

  /** Stops the client, the workers and then the master, and checks that each ends cleanly. */
  void stop() throws IOException, InterruptedException {
    assertThat(client.finish()).as(client.output()).isZero();
    for (int i = daemons.size() - 1; i >= 0; i--) {
      assertThat(daemons.get(i).stop()).as(daemons.get(i).output()).isZero();
    }
  }

  private static boolean holds(Host worker, String text) throws IOException {
    try (Stream<Path> paths = Files.walk(worker.stateDirectory())) {
      for (Path segment : paths.filter(path -> path.getParent().endsWith("spool")).toList()) {
        if (Files.readString(segment, ISO_8859_1).contains(text)) {
          return true;
        }
      }
      return false;
    }
  }

  static void startStore(Host store, Program client) throws IOException {
    Path properties =
        Files.write(
            store.home().resolve("s3proxy.properties"),
            List.of(
                "s3proxy.endpoint=" + endpointAt(store),
                "s3proxy.authorization=none",
                "jclouds.provider=transient",
                "jclouds.identity=unused",
                "jclouds.credential=unused"));
    store
        .java(List.of("-jar", System.getProperty("s3proxy.jar"), "--properties", "" + properties))
        .awaitOutput("{" + store.address() + ":9000}");
    assertThat(client.ask("make-bucket " + endpointAt(store) + "/bucket")).isEqualTo(ClientMain.OK);
  }

  private Program packfs(Host host, String command, String... own) throws IOException {
    List<String> arguments = settings(own);
    arguments.add(VOLUME);
    return host.packfs(command, arguments);
  }

  private List<String> settings(String... own) {
    Stream<String> common =
        Stream.of(
            "fs.pack.store=s3://bucket/store",
            "fs.pack.s3.endpoint=" + endpointAt(store),
            "fs.pack.s3.region=us-east-1",
            "fs.pack.s3.path.style.access=true",
            "fs.pack.s3.access.key=unused",
            "fs.pack.s3.secret.key=unused");
    List<String> arguments = new ArrayList<>();
    Stream.concat(common, Stream.of(own)).forEach(one -> arguments.addAll(List.of("-D", one)));
    return arguments;
  }

  private static String endpointAt(Host store) {
    return "http://" + store.address() + ":9000";
  }
}
