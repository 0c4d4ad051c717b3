package io.packfs.hadoop;

import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.fs.CommonPathCapabilities;

/** What the file system claims when Hadoop's users probe it. */
final class Capabilities {
  private static final Set<String> OF_ANY_VOLUME =
      Set.of(
          CommonPathCapabilities.FS_ACLS,
          CommonPathCapabilities.FS_CHECKSUMS,
          CommonPathCapabilities.FS_PERMISSIONS,
          CommonPathCapabilities.FS_XATTRS,
          CommonPathCapabilities.VIRTUAL_BLOCK_LOCATIONS);
  private static final Set<String> OF_WRITABLE_VOLUME =
      Set.of(
          CommonPathCapabilities.FS_APPEND,
          CommonPathCapabilities.FS_CONCAT,
          CommonPathCapabilities.FS_SNAPSHOTS,
          CommonPathCapabilities.FS_TRUNCATE);
  private static final Set<String> OF_READ_ONLY_VOLUME =
      Set.of(CommonPathCapabilities.FS_READ_ONLY_CONNECTOR);

  /** Hadoop's standard options. All are hints, of things that a stream finds out by itself. */
  static final Set<String> OPEN_OPTIONS =
      Set.of(
          "fs.option.openfile.buffer.size",
          "fs.option.openfile.footer.cache",
          "fs.option.openfile.length",
          "fs.option.openfile.read.policy",
          "fs.option.openfile.split.end",
          "fs.option.openfile.split.start");

  private Capabilities() {}

  static boolean ofVolume(String capability, boolean readOnly) {
    String name = capability.toLowerCase(Locale.ROOT);
    return OF_ANY_VOLUME.contains(name)
        || (readOnly ? OF_READ_ONLY_VOLUME : OF_WRITABLE_VOLUME).contains(name);
  }
}
