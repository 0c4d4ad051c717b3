package io.packfs.hadoop;

import io.packfs.env.Environment;
import io.packfs.protocol.SnapshotPaths;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Makes, renames and deletes snapshots, with HDFS's conventions for their names. */
final class Snapshots {
  /** HDFS's form. In UTC, so that the names from all machines sort by age. */
  private static final DateTimeFormatter DEFAULT_NAME =
      DateTimeFormatter.ofPattern("'s'yyyyMMdd-HHmmss.SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final VolumeCalls calls;

  Snapshots(VolumeCalls calls) {
    this.calls = calls;
  }

  /** Returns the snapshot's path. */
  String create(String directory, @Nullable String given) throws IOException {
    String name =
        given == null || given.isEmpty()
            ? DEFAULT_NAME.format(Instant.ofEpochMilli(Environment.system().wallMillis()))
            : given;
    calls.run(
        Operation.CREATE_SNAPSHOT, directory, client -> client.createSnapshot(directory, name));
    return SnapshotPaths.of(directory, name);
  }

  void rename(String directory, String name, String newName) throws IOException {
    calls.run(
        Operation.RENAME_SNAPSHOT,
        directory,
        client -> client.renameSnapshot(directory, name, newName));
  }

  void delete(String directory, String name) throws IOException {
    calls.run(
        Operation.DELETE_SNAPSHOT, directory, client -> client.deleteSnapshot(directory, name));
  }
}
