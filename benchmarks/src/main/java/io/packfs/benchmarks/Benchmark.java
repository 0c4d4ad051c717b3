package io.packfs.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.FileUtil;

/** Runs every side against a fresh server, and prints the report. Started by benchmarks/run. */
final class Benchmark {
  private final Options options;
  private final String minioProgram;
  private final Path scratch;

  private Benchmark(Options options, String minioProgram, Path scratch) {
    this.options = options;
    this.minioProgram = minioProgram;
    this.scratch = scratch;
  }

  public static void main(String[] args) throws InterruptedException {
    if (List.of(args).contains("--help")) {
      System.out.println(Options.USAGE);
      return;
    }
    try {
      Options options = new Options(List.of(args));
      Path scratch = Files.createTempDirectory("packfs-benchmark");
      Benchmark benchmark = new Benchmark(options, System.getProperty("minio", "minio"), scratch);
      Runtime.getRuntime().addShutdownHook(new Thread(benchmark::cleanUp));
      System.out.println(benchmark.runAll().markdown());
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + Options.USAGE);
      System.exit(2);
    } catch (IOException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  /** The sides take turns, so that a slow spell of the machine does not fall on one alone. */
  private Report runAll() throws IOException, InterruptedException {
    Report report = new Report(options);
    for (int run = 1; run <= options.runs; run++) {
      for (Side side : options.sides) {
        report.add(side, runOne(side, run));
      }
    }
    return report;
  }

  private Report.Run runOne(Side side, int run) throws IOException, InterruptedException {
    try (Minio minio = Minio.start(minioProgram, scratch.resolve("minio"))) {
      Timing create = create(side, run, minio);
      long objects = minio.objects();
      Timing read = fork(side, run, Phase.READ, minio, List.of("--files", "" + create.files));
      return new Report.Run(create, objects, read);
    } finally {
      FileUtil.fullyDeleteContents(scratch.toFile());
    }
  }

  private Timing create(Side side, int run, Minio minio) throws IOException, InterruptedException {
    if (!side.needsHost(Phase.CREATE)) {
      return fork(side, run, Phase.CREATE, minio, List.of());
    }
    String name = side + "-" + run + "-host";
    Path dir = Files.createDirectory(scratch.resolve(name));
    HostProcess host = HostProcess.start(java(name, dir, HostMain.class), minio.endpoint(), dir);
    Timing timing = fork(side, run, Phase.CREATE, minio, List.of());
    host.stop();
    FileUtil.fullyDelete(dir.toFile());
    return timing;
  }

  private Timing fork(Side side, int run, Phase phase, Minio minio, List<String> overrides)
      throws IOException, InterruptedException {
    String name = side + "-" + run + "-" + phase.name().toLowerCase(Locale.ROOT);
    Path dir = Files.createDirectory(scratch.resolve(name));
    List<String> command = java(name, dir, Workload.class);
    command.addAll(List.of(side.toString(), phase.name(), minio.endpoint(), dir.toString()));
    command.addAll(options.arguments);
    command.addAll(overrides);

    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    jvm.getInputStream().transferTo(System.err);
    if (jvm.waitFor() != 0) {
      throw new IOException(name + " failed with status " + jvm.exitValue());
    }
    Timing timing = Timing.load(dir.resolve(Workload.TIMING_FILE));
    FileUtil.fullyDelete(dir.toFile());
    System.err.printf(
        Locale.ROOT,
        "%s: %,d files in %.1f s, %,.0f a second%n",
        name,
        timing.files,
        timing.workSeconds,
        timing.filesPerSecond());
    return timing;
  }

  private List<String> java(String name, Path dir, Class<?> main) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    options.jvmFlags.forEach(flag -> command.add(flag.replace("{name}", name)));
    command.add("-Djava.io.tmpdir=" + dir);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return command;
  }

  /** Also runs on Ctrl-C, when a server and a JVM under test may still be alive. */
  private void cleanUp() {
    ProcessHandle.current()
        .children()
        .forEach(
            child -> {
              child.destroyForcibly();
              child.onExit().join();
            });
    FileUtil.fullyDelete(scratch.toFile());
  }
}
