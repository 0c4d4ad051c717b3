package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The jar and the POM that {@code mvn install} publishes are all that Ivy needs. */
class PackagesIT {
  private static final String VERSION = System.getProperty("packfs.version");
  private static final Path BUILT = Spark.ROOT.resolve("distribution/target");
  private static final Pattern DOCUMENTED_LINE =
      Pattern.compile("(?ms)^spark-submit --packages .*?(?=^```)");

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void theArtifactIsTheShadedJarAndNeedsNoOther() {
    assertThat(BUILT.resolve("packfs.jar"))
        .hasSameBinaryContentAs(Path.of(System.getProperty("packfs.jar")));
    assertThat(BUILT.resolve("packfs.pom"))
        .content()
        .contains("<artifactId>packfs</artifactId>", "<license>")
        .doesNotContain("<parent>", "<dependency>");
  }

  @ParameterizedTest
  @EnumSource
  @Tag("engines")
  @ResourceLock("engine")
  void theDocumentedLineRunsAJob(Release release) throws Exception {
    Machine machine = sandbox.newMachine();
    Path installed =
        Files.createDirectories(
            machine.home().resolve(".m2/repository/io/packfs/packfs/" + VERSION));
    Files.copy(BUILT.resolve("packfs.jar"), installed.resolve("packfs-" + VERSION + ".jar"));
    Files.copy(BUILT.resolve("packfs.pom"), installed.resolve("packfs-" + VERSION + ".pom"));
    Files.createSymbolicLink(machine.home().resolve("job.jar"), Spark.JOBS);
    String page = Files.readString(Spark.ROOT.resolve("docs/install.md"));
    String line = DOCUMENTED_LINE.matcher(page).results().findFirst().orElseThrow().group();
    // In place of both of Spark's remote repositories.
    String offline = "export DEFAULT_ARTIFACT_REPOSITORY=" + sandbox.newDirectory().toUri() + "\n";

    assertThat(new Spark(machine, release).shell(offline + line).finish().lines())
        .contains("1000 rows in 1000 files");
    machine.fs("-test", "-f", "pack://local/out/_SUCCESS").output();
  }
}
