package io.packfs.benchmarks.load;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Plain local files, never synced. */
final class NioStorage implements Storage {
  private final String root;

  NioStorage(URI root) {
    this.root = Path.of(root).toString();
  }

  @Override
  public OutputStream create(String path, long bytes) throws IOException {
    Path file = Path.of(root + path);
    try {
      return Files.newOutputStream(file);
    } catch (NoSuchFileException firstInItsDirectory) {
      Files.createDirectories(file.getParent());
      return Files.newOutputStream(file);
    }
  }

  @Override
  public InputStream open(String path) throws IOException {
    return Files.newInputStream(Path.of(root + path));
  }

  @Override
  public List<String> list(String directory) throws IOException {
    try (Stream<Path> paths = Files.list(Path.of(root + directory))) {
      return paths.map(path -> path.getFileName().toString()).collect(Collectors.toList());
    }
  }
}
