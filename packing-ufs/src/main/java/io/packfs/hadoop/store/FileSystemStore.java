package io.packfs.hadoop.store;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.store.Content;
import io.packfs.store.ObjectStore;
import io.packfs.store.Ranges;
import io.packfs.store.StoredObject;
import io.packfs.store.Stores;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.slf4j.LoggerFactory;

/** Objects as files under a directory. A put writes and syncs a draft, then gives it its name. */
public final class FileSystemStore implements ObjectStore {
  private final FileSystem fs;
  private final Path root;
  private final FileSystemCalls calls;
  private final Drafts drafts;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean fit;

  private FileSystemStore(FileSystem fs, Settings settings, Environment env) {
    this.fs = fs;
    this.root = new Path(settings.store());
    this.calls = new FileSystemCalls(root, settings.get(Keys.TIMEOUT));
    this.drafts = new Drafts(fs, root, calls, env);
    this.fit = Fitness.isKnownFit(settings.store());
  }

  /** Whether a store is one of Hadoop's, and not of PackFS's own. */
  public static boolean serves(URI store) {
    return !Stores.OWN_SCHEMES.contains(store.getScheme());
  }

  /** Opens stores with this configuration and as this user, whichever thread asks. */
  public static Stores.Opener opener(Configuration conf, UserGroupInformation user) {
    return (settings, env) -> {
      Fitness.refuseKnownUnfit(settings.store());
      return new FileSystemStore(
          connect(settings.store(), new Configuration(conf), user), settings, env);
    };
  }

  /** Hadoop closes even the instances of {@code newInstance} at exit, before the last flush. */
  private static FileSystem connect(URI store, Configuration conf, UserGroupInformation user)
      throws PackException {
    try {
      FileSystem fs =
          ReflectionUtils.newInstance(FileSystem.getFileSystemClass(store.getScheme(), conf), conf);
      PrivilegedExceptionAction<FileSystem> initialized =
          () -> {
            fs.initialize(store, conf);
            return fs;
          };
      return user.doAs(initialized);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Kind.CLOSED.failure(e, "Interrupted while opening the store %s", store);
    } catch (IOException | RuntimeException | Error e) {
      throw Kind.MISCONFIGURED.failure(
          e,
          "Cannot open the store %s: %s. Check fs.pack.store, and that this process has that file"
              + " system's jars and settings.",
          store,
          e.getMessage());
    }
  }

  @Override
  public void put(String key, Content content) throws IOException {
    store(fileOf(key), content, /* overwrite= */ true);
  }

  @Override
  public boolean putIfAbsent(String key, Content content) throws IOException {
    return store(fileOf(key), content, /* overwrite= */ false);
  }

  @Override
  public byte[] get(String key, long offset, int length) throws IOException {
    Ranges.check(offset, length);
    Path file = fileOf(key);
    return calls.get(() -> read(file, offset, length));
  }

  @Override
  public List<StoredObject> list(String prefix, String after) throws IOException {
    Path directory = prefix.isEmpty() ? root : fileOf(prefix);
    return calls.get(() -> new HadoopTree(fs).page(directory, prefix, after));
  }

  @Override
  public void delete(String key) throws IOException {
    Path file = fileOf(key);
    calls.run(
        () -> {
          if (find(file).isPresent() && !fs.delete(file, false) && find(file).isPresent()) {
            throw new IOException(file + " was not deleted");
          }
        });
  }

  @Override
  public Optional<StoredObject> stat(String key) throws IOException {
    Path file = fileOf(key);
    return calls.get(() -> find(file)).map(status -> new StoredObject(key, status.getLen()));
  }

  /**
   * Does not wait: closing a file system takes the lock of Hadoop's cache, which the caller holds
   * when Hadoop closes them all. No put that has returned depends on it.
   */
  @Override
  public void close() throws IOException {
    if (closed.compareAndSet(false, true)) {
      try (calls) {
        Future<Boolean> unused = calls.start(this::disconnect);
      }
    }
  }

  private boolean disconnect() {
    IOUtils.cleanupWithLogger(LoggerFactory.getLogger(FileSystemStore.class), fs);
    return true;
  }

  @Override
  public String toString() {
    return root.toString();
  }

  private Path fileOf(String key) {
    Path file = new Path(root + "/" + key);
    if (!file.toString().startsWith(root + "/") || key.startsWith(Stores.DRAFTS)) {
      throw new IllegalArgumentException("Not a key: " + key);
    }
    return file;
  }

  private boolean store(Path file, Content content, boolean overwrite) throws IOException {
    if (!fit) {
      Fitness.probe(root.toUri(), drafts);
      fit = true;
    }
    try (Draft draft = drafts.next()) {
      draft.write(content);
      if (draft.publishIfAbsent(file)) {
        return true;
      }
      if (overwrite) {
        draft.replace(file);
      }
      return overwrite;
    }
  }

  private byte[] read(Path file, long offset, int length) throws IOException {
    String object = file.toString();
    try {
      // A range with bytes in it checks the size by itself, which saves a call.
      int count = length > 0 ? length : Ranges.lengthWithin(object, size(file), offset, length);
      byte[] bytes = new byte[count];
      if (count > 0) {
        try (FSDataInputStream in = fs.open(file)) {
          in.readFully(offset, bytes);
        }
      }
      return bytes;
    } catch (FileNotFoundException e) {
      throw Ranges.notFound(object);
    } catch (EOFException e) {
      // A broken connection throws the same.
      Ranges.lengthWithin(object, size(file), offset, length);
      throw e;
    }
  }

  private long size(Path file) throws IOException {
    return find(file).orElseThrow(() -> Ranges.notFound(file.toString())).getLen();
  }

  private Optional<FileStatus> find(Path file) throws IOException {
    try {
      return Optional.of(fs.getFileStatus(file)).filter(FileStatus::isFile);
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }
}
