package io.packfs.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Hadoop's local file system, made fit for copying large trees of ordinary files. */
class LocalFiles extends LocalFileSystem {
  static final String KEY = "fs.file.impl";

  LocalFiles() {
    super(new Raw());
  }

  /** The inherited method takes a colon in a file's name for the end of a scheme. */
  @Override
  public Path getChecksumFile(Path file) {
    return new Path(file.getParent(), new Path(null, null, "." + file.getName() + ".crc"));
  }

  private static final class Raw extends RawLocalFileSystem {
    /** Without its native library, Hadoop starts a chmod process for every file that it makes. */
    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      if (Path.WINDOWS || permission.getStickyBit()) {
        super.setPermission(path, permission);
      } else {
        Files.setPosixFilePermissions(
            pathToFile(path).toPath(),
            PosixFilePermissions.fromString(new FsPermission(permission).toString()));
      }
    }
  }
}
