package io.packfs.hadoop;

import io.packfs.client.NewMode;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.permission.FsCreateModes;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/**
 * The modes of new files and directories. As on HDFS, a create that gives no mode takes the umask
 * that is configured now, and every other call the one that was when the file system was opened.
 */
final class Umask {
  private final FsPermission atOpening;

  /** The umask's text and the mode that it gave, since parsing costs too much for each create. */
  private volatile Map.@Nullable Entry<String, Integer> latest;

  Umask(Configuration conf) {
    atOpening = FsPermission.getUMask(conf);
  }

  int defaultFileMode(Configuration conf) {
    String text = conf.get(FsPermission.UMASK_LABEL, "");
    Map.Entry<String, Integer> known = latest;
    if (known == null || !known.getKey().equals(text)) {
      known = Map.entry(text, masked(FsPermission.getFileDefault(), FsPermission.getUMask(conf)));
      latest = known;
    }
    return known.getValue();
  }

  int fileMode(@Nullable FsPermission asked) {
    return masked(asked == null ? FsPermission.getFileDefault() : asked, atOpening);
  }

  int directoryMode(@Nullable FsPermission asked) {
    return masked(asked == null ? FsPermission.getDirDefault() : asked, atOpening);
  }

  private static int masked(FsPermission permission, FsPermission umask) {
    return modeOf(FsCreateModes.applyUMask(permission, umask));
  }

  /** For a permission to which a umask has been applied. */
  static int modeOf(FsPermission masked) {
    FsPermission asked = masked.getUnmasked();
    return NewMode.of((asked == null ? masked : asked).toShort(), masked.toShort());
  }
}
