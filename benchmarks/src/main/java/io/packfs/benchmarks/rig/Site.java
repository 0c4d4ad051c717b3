package io.packfs.benchmarks.rig;

import static java.util.Objects.requireNonNull;

import io.packfs.benchmarks.load.HdfsMain;
import io.packfs.benchmarks.load.LoadMain;
import io.packfs.benchmarks.proxy.StoreProxy;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers and processes of one trial of one side. Closing it leaves nothing behind. */
public final class Site implements Closeable {
  /** The checkout. */
  public static final Path ROOT = Path.of(System.getProperty("packfs.root", "."));

  private static final String VOLUME = "bench";
  private static final String PREFIX = "volume";
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  public final Side side;
  public final Path dir;

  private final String name;
  private final Options options;
  private final Map<Child, String> roles = new LinkedHashMap<>();
  private final Deque<Child> daemons = new ArrayDeque<>();
  private final Map<String, String> settings = new TreeMap<>();
  private @Nullable Minio minio;
  private @Nullable StoreProxy proxy;
  private String hdfs = "";
  private String gateway = "";
  private List<String> heapFlags = List.of();

  Site(String name, Side side, Options options, Path scratch) throws IOException {
    this.name = name;
    this.side = side;
    this.options = options;
    dir = Files.createDirectory(scratch.resolve(name));
  }

  void startServers(int writeLimit, int readLimit) throws IOException, InterruptedException {
    String store = dir.resolve(PREFIX).toUri().toString();
    if (side.usesS3()) {
      minio = Minio.start(dir.resolve("minio"));
      Duration latency = Duration.ofMillis(options.latencyMillis);
      proxy = new StoreProxy(URI.create(minio.endpoint()), latency, writeLimit, readLimit);
      store = "s3://" + Minio.BUCKET + "/" + PREFIX;
      // PackFS falls back on these too.
      settings.put("fs.s3a.endpoint", proxy.endpoint());
      settings.put("fs.s3a.endpoint.region", "us-east-1");
      settings.put("fs.s3a.path.style.access", "true");
      settings.put("fs.s3a.access.key", Minio.ACCESS_KEY);
      settings.put("fs.s3a.secret.key", Minio.SECRET_KEY);
    }
    settings.put("fs.pack.volume." + VOLUME + ".store", store);
    if (side == Side.GATEWAY) {
      settings.put("fs.pack.gateway.port", "0");
      settings.put("fs.pack.gateway.access.key", Minio.ACCESS_KEY);
      settings.put("fs.pack.gateway.secret.key", Minio.SECRET_KEY);
    }
    if (side == Side.HDFS_TUNED) {
      hdfs =
          java("hdfs", "host", HdfsMain.READY, CLASS_PATH, List.of(HdfsMain.class.getName()))
              .answer();
    }
  }

  /** Where the side's files go, without a last slash. */
  public String root() {
    switch (side) {
      case NIO:
        return dir.resolve("files").toUri().toString();
      case HDFS_TUNED:
        return hdfs;
      case BARE:
        return "bare:" + requireNonNull(proxy).endpoint() + "/" + Minio.BUCKET;
      case GATEWAY:
        return gateway + "/" + VOLUME;
      case RAW:
        return requireNonNull(proxy).endpoint() + "/" + Minio.BUCKET;
      default:
        return side.isPackFs() ? "pack://" + VOLUME : "s3a://" + Minio.BUCKET;
    }
  }

  /** The side's Hadoop properties, each as KEY=VALUE. They name no local directory. */
  public List<String> settings() {
    return Stream.concat(settings.entrySet().stream(), side.settings.entrySet().stream())
        .map(setting -> setting.getKey() + "=" + setting.getValue())
        .collect(Collectors.toList());
  }

  /** Its threads spread over that many {@code FileSystem} objects. */
  public Client client(String label, int fileSystems, String... moreSettings)
      throws IOException, InterruptedException {
    List<String> args =
        new ArrayList<>(List.of(LoadMain.class.getName(), root(), "" + fileSystems));
    args.addAll(settings());
    args.addAll(List.of(moreSettings));
    return new Client(this, java(label, "client", LoadMain.ANSWER, CLASS_PATH, args));
  }

  /**
   * Runs {@code packfs master}, {@code worker} or {@code gateway}, and returns once that serves.
   */
  public void startDaemon(String command) throws IOException, InterruptedException {
    String news = startDaemon(command, "host", "Serving", "pack://" + VOLUME);
    gateway = news.replaceFirst(".* at (http\\S+)\\. .*", "$1");
  }

  /** Runs a master, and a standby that passes for another machine's and so is its mirror. */
  public void startMirroredMaster() throws IOException, InterruptedException {
    String uri = "pack://" + VOLUME;
    startDaemon("master", "host", "Serving", "-Dfs.pack.location=/rack/a", uri);
    startDaemon("master", "mirror", "Standing by", "-Dfs.pack.location=/rack/b", uri);
    String mirrors;
    do {
      Child status = packfs("status" + roles.size(), "status", "Mirrors", "status", uri);
      mirrors = status.answer();
      status.awaitSuccess();
    } while (!mirrors.contains("on 2 machines"));
  }

  private String startDaemon(String command, String role, String awaited, String... words)
      throws IOException, InterruptedException {
    // Its news follows a timestamp.
    Child daemon = packfs(command + roles.size(), role, "Z ", command, words);
    daemons.push(daemon);
    String news;
    do {
      news = daemon.answer();
    } while (!news.startsWith(awaited));
    return news;
  }

  /** Starts a command of {@code packfs}, with a state directory of its own. */
  public Child packfs(String label, String role, String marker, String command, String... words)
      throws IOException {
    List<String> args = new ArrayList<>(List.of("io.packfs.cli.Main", command));
    settings.forEach((key, value) -> args.add("-D" + key + "=" + value));
    args.add("-Dfs.pack.state.dir=" + dir.resolve(label + "/state"));
    args.addAll(List.of(words));
    Path cli = ROOT.resolve("packing-cli/target");
    String classPath =
        String.join(
            File.pathSeparator,
            ROOT + "/packing-ufs/target/packfs.jar",
            cli + "/packfs-cli.jar",
            cli + "/lib/*");
    return java(label, role, marker, classPath, args);
  }

  /** In the reverse of their order, since a worker needs its master to stop. */
  public void stopDaemons() throws IOException, InterruptedException {
    while (!daemons.isEmpty()) {
      Child daemon = daemons.pop();
      daemon.process.toHandle().destroy();
      daemon.awaitSuccess();
    }
  }

  /** Gives later JVMs this much heap, in place of the common limit. */
  public void allowHeap(long bytes) {
    heapFlags = List.of("-Xms" + Math.min(bytes >> 20, 1024) + "m", "-Xmx" + (bytes >> 20) + "m");
  }

  /** Starts a JVM with the common flags, and a new temporary directory named by its label. */
  public Child java(String label, String role, String marker, String classPath, List<String> args)
      throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    options.jvmFlags().forEach(flag -> command.add(flag.replace("{name}", name + "-" + label)));
    command.addAll(heapFlags);
    command.add("-Djava.io.tmpdir=" + Files.createDirectory(dir.resolve(label)));
    command.addAll(List.of("-cp", classPath));
    command.addAll(args);
    return start(label, role, marker, new ProcessBuilder(command));
  }

  /** The process's CPU time counts as {@code cpu.ROLE}, while it lives. */
  public Child start(String label, String role, String marker, ProcessBuilder command)
      throws IOException {
    Child child = new Child(name + "-" + label, command, marker);
    roles.put(child, role);
    return child;
  }

  /** The wall clock as {@code seconds}, and the CPU seconds of each role. */
  public Map<String, Double> clocks() {
    Map<String, Double> clocks = new TreeMap<>(Map.of("seconds", System.nanoTime() / 1e9));
    roles.forEach((child, role) -> addCpu(clocks, role, child.process.toHandle()));
    if (minio != null) {
      addCpu(clocks, "minio", minio.process());
      addCpu(clocks, "proxy", ProcessHandle.current());
    }
    return clocks;
  }

  public Map<String, Double> clocksSince(Map<String, Double> start) {
    Map<String, Double> clocks = clocks();
    clocks.replaceAll((clock, now) -> now - start.getOrDefault(clock, 0.0));
    return clocks;
  }

  /** What {@link StoreProxy#takeTraffic} gives, if the side has a proxy. */
  public Map<String, Double> takeTraffic() {
    return proxy == null ? Map.of() : proxy.takeTraffic();
  }

  public List<String> blobNames() throws IOException {
    return requireNonNull(minio).list(PREFIX + "/blobs");
  }

  @Override
  public void close() throws IOException {
    for (Child child : roles.keySet()) {
      child.process.descendants().forEach(ProcessHandle::destroyForcibly);
      child.process.toHandle().destroyForcibly();
      child.process.onExit().join();
    }
    if (minio != null) {
      minio.close();
    }
    if (proxy != null) {
      proxy.close();
    }
    Scratch.delete(dir);
  }

  private static void addCpu(Map<String, Double> clocks, String role, ProcessHandle process) {
    process
        .info()
        .totalCpuDuration()
        .ifPresent(used -> clocks.merge("cpu." + role, used.toMillis() / 1e3, Double::sum));
  }
}
