package io.packfs.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How a {@link Machine} starts any Java program.
 *
 * @param classPath follows the directory of the machine's core-site.xml, unless it has that; an
 *     entry may end in *
 * @param options follow the machine's own, and so can override its small heap
 * @param environment is added to the machine's own
 */
public record Jvm(
    Path javaHome, List<String> classPath, List<String> options, Map<String, String> environment) {
  /** The Java that runs the tests. */
  public static final Path OWN_JAVA = Path.of(System.getProperty("java.home"));
}
