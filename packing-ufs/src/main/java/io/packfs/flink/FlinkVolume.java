package io.packfs.flink;

import io.packfs.client.Children;
import io.packfs.client.PackOutput;
import io.packfs.client.Volume;
import io.packfs.error.Failures.Task;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Child;
import io.packfs.protocol.Rename.OnExisting;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.BlockLocation;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.RecoverableWriter;

/**
 * Flink takes a closed file for a safe one, and records it in ZooKeeper or in a checkpoint
 * elsewhere. So every change is a barrier, except among a checkpoint's state, which its metadata
 * commits.
 */
final class FlinkVolume extends FileSystem {
  private static final int FILE_MODE = 0644;
  private static final int DIRECTORY_MODE = 0755;
  private static final Pattern STATE =
      Pattern.compile(
          ".*/(\\p{XDigit}{32}/(chk-\\d+|shared|taskowned)|savepoint-\\w+-\\w+)/(?!.*_metadata).*");

  /** Flink makes this directory before any of the checkpoint's state. */
  private static final Pattern CHECKPOINT = Pattern.compile("chk-\\d+|savepoint-\\w+-\\w+");

  private final URI uri;
  private final Volume buffered;
  private final Volume strict;

  FlinkVolume(URI uri, Volume buffered, Volume strict) {
    this.uri = uri;
    this.buffered = buffered;
    this.strict = strict;
  }

  static String nameOf(Path path) {
    String name = path.toUri().getPath();
    return name.startsWith("/") ? name : "/" + name;
  }

  private Volume volumeFor(Path path) {
    return STATE.matcher(nameOf(path)).matches() ? buffered : strict;
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(uri + "/");
  }

  @Override
  public Path getHomeDirectory() {
    return getWorkingDirectory();
  }

  @Override
  public boolean isDistributedFS() {
    return true;
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return new FlinkStatus(path.makeQualified(this), found(() -> strict.status(nameOf(path))));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    Path directory = path.makeQualified(this);
    List<FileStatus> all = new ArrayList<>();
    for (Children children = found(() -> strict.list(nameOf(path))); children.hasNext(); ) {
      Child child = children.next();
      Path own = child.getName().isEmpty() ? directory : new Path(directory, child.getName());
      all.add(new FlinkStatus(own, child.getInode()));
    }
    return all.toArray(new FileStatus[0]);
  }

  @Override
  public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
    return new BlockLocation[] {new FlinkStatus.Anywhere(file.getLen())};
  }

  @Override
  public FSDataInputStream open(Path path) throws IOException {
    return new FlinkInput(found(() -> strict.open(nameOf(path))));
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return open(path);
  }

  @Override
  public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
    return new FlinkOutput(create(volumeFor(path), nameOf(path), mode == WriteMode.OVERWRITE));
  }

  static PackOutput create(Volume volume, String path, boolean overwrite) throws IOException {
    return volume.create(path, FILE_MODE, overwrite, true);
  }

  @Override
  public RecoverableWriter createRecoverableWriter() {
    return new ResumableFiles(strict);
  }

  /** No crash can hurt by undoing it: whatever is put there makes it again. */
  @Override
  public boolean mkdirs(Path path) throws IOException {
    buffered.makeDirectory(nameOf(path), DIRECTORY_MODE, true);
    if (CHECKPOINT.matcher(path.getName()).matches()) {
      buffered.beginLog(nameOf(path));
    }
    return true;
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return volumeFor(path).delete(nameOf(path), recursive);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    try {
      strict.rename(nameOf(source), nameOf(target), OnExisting.MOVE_INTO);
      return true;
    } catch (PackException e) {
      if (e.kind() != Kind.NOT_FOUND && e.kind() != Kind.ALREADY_EXISTS) {
        throw e;
      }
      return false;
    }
  }

  private static <T> T found(Task<T> lookUp) throws IOException {
    try {
      return lookUp.run();
    } catch (PackException e) {
      if (e.kind() == Kind.NOT_FOUND) {
        throw (IOException) new FileNotFoundException(e.getMessage()).initCause(e);
      }
      throw e;
    }
  }
}
