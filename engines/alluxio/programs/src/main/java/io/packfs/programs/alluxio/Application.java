package io.packfs.programs.alluxio;

import static java.nio.charset.StandardCharsets.UTF_8;

import alluxio.AlluxioURI;
import alluxio.cli.fs.FileSystemShell;
import alluxio.client.file.FileOutStream;
import alluxio.client.file.FileSystem;
import alluxio.client.file.FileSystemContext;
import alluxio.client.file.URIStatus;
import alluxio.conf.Configuration;
import alluxio.conf.PropertyKey;
import alluxio.exception.AlluxioException;
import alluxio.grpc.FileSystemMasterCommonPOptions;
import alluxio.grpc.ListStatusPOptions;
import alluxio.grpc.WritePType;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A client of Alluxio that reads commands, one a line, with tabs between the words. It answers each
 * with one line: a status, then the lines of its output, with tabs between them.
 */
public final class Application {
  private static final int THREADS = 8;
  private static final int FILES_PER_DIRECTORY = 1000;
  private static final Duration NO_LIMIT = Duration.ofDays(1);

  private final FileSystemContext context = FileSystemContext.create(Configuration.global());
  private final FileSystem alluxio = FileSystem.Factory.create(context);
  private final Transfers transfers = new Transfers(alluxio);
  private final FileSystemShell shell = new FileSystemShell(Configuration.global());

  private Application() {}

  public static void main(String[] args) throws IOException {
    Configuration.set(PropertyKey.USER_BLOCK_WRITE_LOCATION_POLICY, ChosenWorker.class.getName());
    Configuration.set(
        PropertyKey.USER_UFS_BLOCK_READ_LOCATION_POLICY, ChosenWorker.class.getName());
    Application application = new Application();
    PrintStream answers = System.out;
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = commands.readLine(); line != null; line = commands.readLine()) {
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      System.setOut(new PrintStream(output, true, UTF_8));
      List<String> words = List.of(line.split("\t", -1));
      int status;
      try {
        status = application.run(words.get(0), words.subList(1, words.size()));
      } catch (Exception e) {
        e.printStackTrace(System.out);
        status = 1;
      }
      answers.println(status + "\t" + output.toString(UTF_8).strip().replace('\n', '\t'));
    }
    System.exit(0);
  }

  private int run(String verb, List<String> args) throws Exception {
    switch (verb) {
      case "fs":
        return shell.run(args.toArray(new String[0]));
      case "use-workers":
        useWorkers(args.stream().map(Integer::valueOf).collect(Collectors.toList()));
        break;
      case "put":
        forEachFile(
            Path.of(args.get(0)),
            (name, bytes) ->
                transfers.write(args.get(1) + name, bytes, WritePType.valueOf(args.get(2))));
        break;
      case "compare":
        forEachFile(
            Path.of(args.get(0)), (name, bytes) -> transfers.expect(args.get(1) + name, bytes));
        break;
      case "cancel":
        cancel(args.get(0));
        break;
      case "list":
        files(args.get(0), Boolean.parseBoolean(args.get(1)))
            .forEach(file -> System.out.println(file.getFileId() + " " + file.getPath()));
        break;
      case "count-unpersisted":
        System.out.println(files(args.get(0), false).filter(file -> !file.isPersisted()).count());
        break;
      case "count-cached":
        System.out.println(
            files(args.get(0), false).filter(file -> file.getInAlluxioPercentage() > 0).count());
        break;
      case "create-many":
      case "read-many":
        load(verb.equals("create-many"), args);
        break;
      default:
        throw new IllegalArgumentException("No such command: " + verb);
    }
    return 0;
  }

  /** Fails until the master lists them all. */
  private void useWorkers(List<Integer> ports) throws IOException {
    Set<Integer> known =
        context.getCachedWorkers().stream()
            .map(worker -> worker.getNetAddress().getRpcPort())
            .collect(Collectors.toSet());
    if (!known.containsAll(ports)) {
      throw new IOException("The master knows only the workers at " + known);
    }
    ChosenWorker.choose(ports);
  }

  private interface FileTask {
    void run(String name, byte[] bytes) throws IOException, AlluxioException;
  }

  private static void forEachFile(Path root, FileTask task) throws Exception {
    List<Path> files;
    try (Stream<Path> paths = Files.walk(root)) {
      files = paths.filter(Files::isRegularFile).sorted().collect(Collectors.toList());
    }
    Crew.run(
        THREADS,
        files.size(),
        NO_LIMIT,
        number -> {
          Path file = files.get(number);
          task.run("/" + root.relativize(file), Files.readAllBytes(file));
        });
  }

  /** Cancels a write whose first bytes the under file system has. */
  private void cancel(String path) throws IOException, AlluxioException {
    FileOutStream out = transfers.create(path, WritePType.THROUGH);
    out.write(new byte[100]);
    out.flush();
    out.cancel();
  }

  /** With {@code sync}, after a metadata sync. */
  private Stream<URIStatus> files(String directory, boolean sync)
      throws IOException, AlluxioException {
    ListStatusPOptions options =
        ListStatusPOptions.newBuilder()
            .setRecursive(true)
            .setCommonOptions(
                FileSystemMasterCommonPOptions.newBuilder().setSyncIntervalMs(sync ? 0 : -1))
            .build();
    return alluxio.listStatus(new AlluxioURI(directory), options).stream()
        .filter(file -> !file.isFolder());
  }

  /** Takes DIRECTORY THREADS BYTES FILES SECONDS, and prints how many files it did. */
  private void load(boolean create, List<String> args) throws Exception {
    int length = Integer.parseInt(args.get(2));
    Crew.Task task =
        number -> {
          String path = args.get(0) + "/d" + number / FILES_PER_DIRECTORY + "/f" + number;
          byte[] bytes = new byte[length];
          new SplittableRandom(number).nextBytes(bytes);
          if (create) {
            transfers.write(path, bytes, WritePType.THROUGH);
          } else {
            transfers.expect(path, bytes);
          }
        };
    Duration limit = Duration.ofSeconds(Long.parseLong(args.get(4)));
    System.out.println(
        Crew.run(Integer.parseInt(args.get(1)), Integer.parseInt(args.get(3)), limit, task));
  }
}
