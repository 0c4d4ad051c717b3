package io.packfs.hadoop;

import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StreamCapabilities;

/** What PackFS claims when Hadoop's users probe it. */
final class Capabilities {
  private static final Set<String> OF_ANY_VOLUME =
      Set.of(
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
  private static final Set<String> OF_INPUT =
      Set.of(
          StreamCapabilities.IOSTATISTICS,
          StreamCapabilities.PREADBYTEBUFFER,
          StreamCapabilities.READBYTEBUFFER,
          StreamCapabilities.UNBUFFER);

  @SuppressWarnings("deprecation") // HBase and Flink still ask for HFLUSH.
  private static final Set<String> OF_OUTPUT =
      Set.of(StreamCapabilities.HFLUSH, StreamCapabilities.HSYNC, StreamCapabilities.IOSTATISTICS);

  private static final boolean HADOOP_HAS_VECTORED_READS =
      FileSystem.class.getResource("FileRange.class") != null;

  private Capabilities() {}

  static boolean ofVolume(String capability, boolean readOnly) {
    String name = capability.toLowerCase(Locale.ROOT);
    return OF_ANY_VOLUME.contains(name)
        || (readOnly ? OF_READ_ONLY_VOLUME : OF_WRITABLE_VOLUME).contains(name);
  }

  static boolean ofInput(String capability) {
    return OF_INPUT.contains(capability.toLowerCase(Locale.ROOT))
        || (HADOOP_HAS_VECTORED_READS
            && StreamCapabilities.VECTOREDIO.equalsIgnoreCase(capability));
  }

  static boolean ofOutput(String capability) {
    return OF_OUTPUT.contains(capability.toLowerCase(Locale.ROOT));
  }
}
