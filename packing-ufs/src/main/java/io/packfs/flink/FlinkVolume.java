package io.packfs.flink;

import static io.packfs.protocol.Paths.parentOf;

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

  private final URI uri;
  private final Volume buffered;
  final Volume strict;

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
    Volume volume = volumeFor(path);
    return new FlinkOutput(
        create(volume, nameOf(path), mode == WriteMode.OVERWRITE), volume.equals(strict));
  }

  static PackOutput create(Volume volume, String path, boolean overwrite) throws IOException {
    return volume.create(path, FILE_MODE, overwrite, true);
  }

  @Override
  public RecoverableWriter createRecoverableWriter() {
    return new ResumableFiles(this);
  }

  /** No crash can hurt by undoing it: whatever is put there makes it again. */
  @Override
  public boolean mkdirs(Path path) throws IOException {
    buffered.makeDirectory(nameOf(path), DIRECTORY_MODE, true);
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

  /** Gives a finished file its name. */
  void publish(String draft, String target) throws IOException {
    try {
      strict.rename(draft, target, OnExisting.REPLACE);
    } catch (PackException e) {
      if (e.kind() == Kind.DATA_LOST && target.endsWith("/_metadata")) {
        // The job goes back to its last checkpoint, so the loss does not bear on its next.
        strict.startOver(parentOf(parentOf(target)));
      }
      throw e;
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
