package io.packfs.harness;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** Local trees of files. */
public final class Trees {
  private Trees() {}

  /** Copies the classes of this JDK's {@code java.*} base packages: thousands of small files. */
  public static Path extractJdkClasses(Path target) throws IOException {
    Path source = Path.of(URI.create("jrt:/java.base/java"));
    for (Path file : files(source)) {
      Path copy = target.resolve(source.relativize(file).toString());
      Files.createDirectories(copy.getParent());
      Files.write(copy, Files.readAllBytes(file));
    }
    return target;
  }

  /** The SHA-256 of each file, by its path under the root. */
  public static SortedMap<String, String> digests(Path root) throws IOException {
    SortedMap<String, String> digests = new TreeMap<>();
    for (Path file : files(root)) {
      digests.put(
          root.relativize(file).toString(), DigestUtils.sha256Hex(Files.readAllBytes(file)));
    }
    return digests;
  }

  private static List<Path> files(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }
}
