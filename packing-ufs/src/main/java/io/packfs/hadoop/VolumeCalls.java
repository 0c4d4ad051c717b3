package io.packfs.hadoop;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.FS_TRASH_CHECKPOINT_INTERVAL_KEY;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.FS_TRASH_INTERVAL_KEY;

import io.packfs.client.Children;
import io.packfs.client.Volume;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.protocol.Child;
import io.packfs.protocol.Inode;
import io.packfs.protocol.Rename;
import io.packfs.protocol.Rename.OnExisting;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.util.functional.ConsumerRaisingIOE;
import org.apache.hadoop.util.functional.FunctionRaisingIOE;

/** Counts each call on a volume, and gives its failure the form that HDFS would. */
final class VolumeCalls {
  /** The refusals that HDFS's two-argument rename reports as {@code false}. */
  private static final EnumSet<Kind> RENAME_REFUSALS =
      EnumSet.of(Kind.NOT_FOUND, Kind.ALREADY_EXISTS, Kind.INVALID_PATH);

  /** A status takes a path beneath a file for a missing one, which these must tell apart. */
  private static final EnumSet<Operation> BEGIN_WITH_STATUS =
      EnumSet.of(
          Operation.CHECKSUM,
          Operation.GET_ACL,
          Operation.IS_FILE_CLOSED,
          Operation.OPEN,
          Operation.OVERWRITE,
          Operation.SUMMARY);

  private final Volume volume;
  private final Usage usage;
  private final Supplier<Configuration> conf;

  VolumeCalls(Volume volume, Usage usage, Supplier<Configuration> conf) {
    this.conf = conf;
    this.volume = volume;
    this.usage = usage;
  }

  /** As Hadoop's trash reads them, for which a negative interval is none. */
  private long minutesAsMillis(String key) {
    return (long) (Math.max(0, conf.get().getFloat(key, 0)) * 60_000);
  }

  /** The call is given the path. */
  <T> T get(Operation operation, String path, FunctionRaisingIOE<String, T> call)
      throws IOException {
    usage.count(operation);
    try {
      return call.apply(path);
    } catch (PackException e) {
      boolean unsure = e.kind() == Kind.NOT_FOUND && BEGIN_WITH_STATUS.contains(operation);
      throw operation.translate(unsure ? fileAbove(path).orElse(e) : e, path);
    }
  }

  /** The failure that names the file which a path lies beneath, if it does. */
  private Optional<PackException> fileAbove(String path) throws IOException {
    try {
      volume.extendedAttributes(path);
      return Optional.empty();
    } catch (PackException e) {
      return Optional.of(e).filter(failure -> failure.kind() == Kind.PARENT_NOT_DIRECTORY);
    }
  }

  void run(Operation operation, String path, ConsumerRaisingIOE<String> action) throws IOException {
    usage.count(operation);
    try {
      action.accept(path);
    } catch (PackException e) {
      throw operation.translate(e, path);
    }
  }

  /** Only the rename that moves into a directory, which has two arguments, may return false. */
  boolean rename(String source, String target, OnExisting onExisting) throws IOException {
    boolean mayReturnFalse = onExisting == OnExisting.MOVE_INTO;
    try {
      if (mayReturnFalse && !volume.exists()) {
        return false;
      }
      usage.count(Operation.RENAME);
      Rename.Builder rename = Rename.newBuilder().setSource(source).setTarget(target);
      if (target.contains("/" + FileSystem.TRASH_PREFIX + "/")) {
        long keep = minutesAsMillis(FS_TRASH_INTERVAL_KEY);
        long checkpoint = minutesAsMillis(FS_TRASH_CHECKPOINT_INTERVAL_KEY);
        rename.setTrashMillis(keep).setTrashCheckpointMillis(checkpoint > 0 ? checkpoint : keep);
      }
      volume.rename(rename.setOnExisting(onExisting).build());
      return true;
    } catch (PackException e) {
      if (mayReturnFalse && RENAME_REFUSALS.contains(e.kind())) {
        return false;
      }
      // HDFS throws one type for a file above the source, and another for one above the target.
      throw e.kind() == Kind.PARENT_NOT_DIRECTORY && fileAbove(source).isPresent()
          ? HdfsErrors.ofExisting(e, source)
          : Operation.RENAME.translate(e, target);
    }
  }

  Inode status(String path) throws IOException {
    return get(Operation.STATUS, path, volume::status);
  }

  RemoteIterator<Child> list(String path) throws IOException {
    Children children = get(Operation.LIST, path, volume::list);
    return new RemoteIterator<>() {
      @Override
      public boolean hasNext() throws IOException {
        try {
          return children.hasNext();
        } catch (PackException e) {
          throw Operation.LIST.translate(e, path);
        }
      }

      @Override
      public Child next() throws IOException {
        hasNext(); // Which fetches, and translates its failure.
        return children.next();
      }
    };
  }
}
