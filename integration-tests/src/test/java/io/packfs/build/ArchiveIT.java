package io.packfs.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Outcome;
import io.packfs.harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The release archive, far from the checkout. */
class ArchiveIT {
  private static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  private static final String VERSION = System.getProperty("packfs.version");
  private static final String TOP = "packfs-" + VERSION;
  private static final Path ARCHIVE = ROOT.resolve("distribution/target/" + TOP + ".tar.gz");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void itRunsThroughALinkFromAPathWithSpacesAndIsNeverWrittenTo() throws Exception {
    Machine machine = sandbox.newMachine();
    Path installed = unpack(machine);
    Set<String> before = filesUnder(installed);

    Outcome outcome =
        run(
            machine,
            """
            unset HADOOP_CONF_DIR
            ./packfs --version
            echo hello | ./packfs fs -put - pack://local/greeting
            ./packfs fs -cat pack://local/greeting
            """);

    assertThat(outcome.output()).contains(VERSION).endsWith("\nhello\n");
    assertThat(outcome.err()).isEmpty();
    assertThat(filesUnder(installed)).isEqualTo(before);
    assertThat(machine.home().resolve(".cache/packfs"))
        .isDirectoryContaining(
            file -> file.toString().endsWith(".jsa") && file.toFile().length() > 0);
  }

  @Test
  void theSystemdUnitsCommandsServeAVolumeAndStopCleanly() throws Exception {
    Machine machine = sandbox.newMachine(sandbox.newStore());
    unpack(machine);

    Child master = startUnit(machine, "master");
    master.awaitLastLine("Serving as the master");
    Child worker = startUnit(machine, "worker");
    worker.awaitLastLine("Serving as a worker");

    worker.terminate().output();
    master.terminate().output();
    assertThat(machine.home().resolve("state/packfs/master-test")).isNotEmptyDirectory();
    assertThat(machine.home().resolve("state/packfs/worker-test")).isNotEmptyDirectory();
  }

  @Test
  void aLauncherThatWasCopiedAwayFromItsJarsSaysSo() throws Exception {
    String lines = "mkdir bin; cp '" + ROOT + "/bin/packfs' bin; bin/packfs --version";

    assertThat(run(sandbox.newMachine(), lines).error()).contains("link to bin/packfs");
  }

  @Test
  void itsEntriesShowNothingOfTheMachineThatBuiltIt() throws Exception {
    Set<String> names = new HashSet<>();
    Set<String> stamps = new HashSet<>();
    try (var tar =
        new TarArchiveInputStream(new GzipCompressorInputStream(Files.newInputStream(ARCHIVE)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        String name = entry.getName().substring(TOP.length() + 1);
        boolean executable = entry.isDirectory() || name.startsWith("bin/");
        assertThat(entry.getMode() & 0777).as(name).isEqualTo(executable ? 0755 : 0644);
        names.add(name);
        stamps.add(entry.getLongUserId() + " " + entry.getLastModifiedTime());
      }
    }

    assertThat(stamps).singleElement().asString().matches("0 .*T00:00:00Z");
    assertThat(names)
        .contains(
            "",
            "lib/",
            "LICENSE",
            "conf/core-site.xml",
            "docs/install.md",
            "lib/packfs.jar",
            "licenses/packfs-command/THIRD-PARTY.txt",
            "licenses/packfs-jar/THIRD-PARTY.txt");
  }

  /** Returns the installation, and leaves a link to its launcher in the home directory. */
  private static Path unpack(Machine machine) throws Exception {
    String lines = "mkdir 'o p t'; tar -xzf '%s' -C 'o p t'; ln -s 'o p t/%s/bin/packfs' packfs";
    run(machine, lines.formatted(ARCHIVE, TOP)).output();
    return machine.home().resolve("o p t").resolve(TOP);
  }

  private static Child startUnit(Machine machine, String role) throws Exception {
    String command =
        Files.readString(ROOT.resolve("conf/systemd/packfs-" + role + "@.service"))
            .replaceAll("(?s).*\nExecStart=/opt/packfs/bin/([^\n]*).*", "exec ./$1")
            .replace("%i", "test")
            .replace("%S", "\"$HOME\"/state");
    return machine.shell(command, Map.of());
  }

  private static Outcome run(Machine machine, String lines) throws Exception {
    return machine.shell(lines, Map.of()).finish();
  }

  private static Set<String> filesUnder(Path directory) throws Exception {
    try (Stream<Path> files = Files.walk(directory)) {
      return Set.copyOf(files.map(file -> file + " " + file.toFile().lastModified()).toList());
    }
  }
}
