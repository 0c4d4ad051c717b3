package io.packfs.cli;

import io.packfs.config.Keys;
import io.packfs.config.Setting;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import io.packfs.format.VolumeObject;
import io.packfs.hadoop.HadoopSettings;
import io.packfs.store.ObjectStore;
import io.packfs.store.StoredObject;
import io.packfs.store.Stores;
import io.packfs.table.Disk;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/**
 * One run's place in the store, under {@link VolumeObject#SCRATCH}, and its local directory of the
 * same name. Closing it deletes both. The directory is locked, so a later run can tell that this
 * one was killed.
 */
final class BenchWorkspace implements Closeable {
  private static final Pattern NAME = Pattern.compile("bench-[0-9a-f]{16}");
  private static final int DELETES_AT_ONCE = 32;
  private static final Disk DISK = Environment.system().disk();

  private final Settings volume;
  private final Configuration conf;
  private final String name;
  private final Closeable lock;
  private final Progress progress;

  BenchWorkspace(Settings volume, Configuration conf, Progress progress) throws IOException {
    this.volume = volume;
    this.conf = conf;
    this.progress = progress;
    name = String.format("bench-%016x", Environment.system().randomLong());
    lock = tryLock(name).orElseThrow();
  }

  /** The names of the runs that have objects in the store. */
  static List<String> runsIn(Settings volume) throws IOException {
    List<String> runs = new ArrayList<>();
    try (ObjectStore store = Stores.open(volume)) {
      for (List<StoredObject> page = store.list(VolumeObject.SCRATCH, ""); !page.isEmpty(); ) {
        String name = page.get(0).key.split("/", -1)[1];
        if (NAME.matcher(name).matches()) {
          runs.add(name);
        }
        page = store.list(VolumeObject.SCRATCH, VolumeObject.SCRATCH + name + "/~");
      }
    }
    return runs;
  }

  /** Returns false unless the run was on this machine, and its process is gone. */
  boolean deleteIfAbandoned(String run) throws IOException {
    Optional<Closeable> held =
        Files.isDirectory(directoryOf(run)) ? tryLock(run) : Optional.empty();
    if (held.isPresent()) {
      delete(run, held.get());
    }
    return held.isPresent();
  }

  String placeOf(String run) {
    return volume.store() + "/" + VolumeObject.SCRATCH + run;
  }

  /** Fails before anything is left behind, if the credentials could not clean up. */
  void probe() throws IOException {
    try (ObjectStore store = Stores.open(settings(name, "", true))) {
      store.delete("probe");
    }
  }

  BenchLayout objects(boolean toWrite) throws IOException {
    return new BenchLayout.Unpacked(settings(name, "/objects", toWrite));
  }

  /** A reader is read-only, so that no spool serves it. */
  BenchLayout packed(boolean toWrite) throws IOException {
    return new BenchLayout.Packed(settings(name, "/packed", toWrite));
  }

  /** The user's own, but for where things go and who may connect. */
  private Settings settings(String run, String under, boolean toWrite) throws IOException {
    Configuration own = new Configuration(conf);
    BiConsumer<Setting<?>, String> set = (key, value) -> own.set(key.key(volume.volume()), value);
    set.accept(Keys.STORE, placeOf(run) + under);
    set.accept(Keys.STATE_DIR, directoryOf(run).resolve("state").toString());
    set.accept(Keys.READ_ONLY, String.valueOf(!toWrite));
    set.accept(Keys.HOST, "auto");
    set.accept(Keys.WEB_PORT, "-1");
    set.accept(Keys.PORT, "0");
    set.accept(Keys.BIND_ADDRESS, "127.0.0.1");
    set.accept(Keys.ADVERTISED_ADDRESS, "127.0.0.1");
    return HadoopSettings.read(URI.create("pack://" + volume.volume() + "/"), own);
  }

  @Override
  public void close() throws IOException {
    delete(name, lock);
  }

  private void delete(String run, Closeable held) throws IOException {
    progress.step("Cleaning up", "object");
    try (held) {
      if (Stores.isInBucket(volume.store())) {
        deleteObjects(run);
      } else {
        deleteDirectory(run);
      }
      DISK.delete(directoryOf(run));
    } catch (IOException e) {
      throw new IOException(
          String.format(
              "Cannot clean up %s. Delete it, or run this again once this is mended: %s",
              placeOf(run), Errors.explain(e)),
          e);
    }
  }

  private void deleteObjects(String run) throws IOException {
    try (ObjectStore store = Stores.open(settings(run, "", true))) {
      Crew crew = Crew.patient(DELETES_AT_ONCE);
      List<StoredObject> page = store.list("", "");
      while (!page.isEmpty()) {
        progress.advance(
            crew.run(new ArrayDeque<>(page)::poll, object -> store.delete(object.key)));
        page = store.list("", page.get(page.size() - 1).key);
      }
    }
  }

  /** A store deletes only objects, and would leave their directories. */
  private void deleteDirectory(String run) throws IOException {
    org.apache.hadoop.fs.Path place = new org.apache.hadoop.fs.Path(URI.create(placeOf(run)));
    Configuration own = new Configuration(conf);
    own.setBoolean("fs.automatic.close", false); // After Ctrl-C, Hadoop's hook runs beside this.
    try (FileSystem fs = FileSystem.newInstance(place.toUri(), own)) {
      if (!fs.delete(place, true) && fs.exists(place)) {
        throw new IOException("The file system refuses.");
      }
      if (fs.exists(place.getParent()) && fs.listStatus(place.getParent()).length == 0) {
        fs.delete(place.getParent(), false);
      }
    }
  }

  private Optional<Closeable> tryLock(String run) throws IOException {
    try {
      return DISK.tryLock(directoryOf(run));
    } catch (IOException e) {
      throw new IOException(
          String.format(
              "Cannot keep state in %s. Set %s to a writable directory on a local disk.",
              volume.get(Keys.STATE_DIR), Keys.STATE_DIR.key()),
          e);
    }
  }

  private Path directoryOf(String run) {
    return volume.get(Keys.STATE_DIR).resolve(run);
  }
}
