package io.packfs.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** This machine's files, for a listing. */
final class LocalTree implements TreeListing.Tree<Path> {
  @Override
  public void forEachChild(Path directory, Consumer<Path> visitor) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      entries.forEach(visitor);
    } catch (NoSuchFileException ignored) {
      // It counts as empty.
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public String name(Path entry) {
    return String.valueOf(entry.getFileName());
  }

  @Override
  public boolean isDirectory(Path entry) {
    return Files.isDirectory(entry, NOFOLLOW_LINKS);
  }

  @Override
  public OptionalLong size(Path file) throws IOException {
    try {
      return OptionalLong.of(
          Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS).size());
    } catch (NoSuchFileException e) {
      return OptionalLong.empty();
    }
  }
}
