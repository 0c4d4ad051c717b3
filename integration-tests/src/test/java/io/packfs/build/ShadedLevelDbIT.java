package io.packfs.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;

/** LevelDB from packfs.jar, alone and beside the leveldbjni-all that Spark and YARN bundle. */
class ShadedLevelDbIT {
  private static final String OURS = System.getProperty("packfs.jar");
  private static final String THEIRS =
      System.getProperty("packfs.root") + "/integration-tests/target/tools/leveldbjni-all.jar";

  @TempDir Path directory;

  @Test
  void theJarAloneLoadsTheNativeLibrary() throws Exception {
    assertThat(probe("-Dengine=false", OURS)).contains("NativeTable read 42");
  }

  @Test
  void theJavaPortServesWhereNoLibraryLoads() throws Exception {
    assertThat(probe("-Dsun.arch.data.model=16", OURS)).contains("PortableTable read 42");
  }

  @Test
  void bothWorkWhenOurJarComesFirst() throws Exception {
    assertThat(probe("-Dengine=true", OURS, THEIRS))
        .contains("NativeTable read 42", "engine read 42");
  }

  @Test
  void bothWorkWhenOurJarComesLast() throws Exception {
    assertThat(probe("-Dengine=true", THEIRS, OURS))
        .contains("NativeTable read 42", "engine read 42");
  }

  private String probe(String option, String... jars) throws Exception {
    String classPath =
        String.join(
            File.pathSeparator,
            String.join(File.pathSeparator, jars),
            sourceOf(Logger.class),
            sourceOf(getClass()));
    Path output = directory.resolve("output");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                option,
                "-cp",
                classPath,
                "io.packfs.build.LevelDbProbe",
                directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("the probe ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    return Files.readString(output);
  }

  private static String sourceOf(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }
}
