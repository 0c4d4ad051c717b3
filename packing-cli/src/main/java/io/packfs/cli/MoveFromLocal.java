package io.packfs.cli;

import io.packfs.hadoop.PackFileSystem;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Hadoop's {@code -moveFromLocal} deletes each source as soon as its copy is closed, when the copy
 * may still be buffered. This runs it with the deletes put off until after a barrier, so that the
 * files are still packed together.
 */
final class MoveFromLocal {
  private MoveFromLocal() {}

  static int run(Configuration conf, List<String> command) throws IOException {
    String[] args = command.toArray(new String[0]);
    List<String> operands = new ArrayList<>(command);
    operands.removeIf(arg -> arg.length() > 1 && arg.startsWith("-"));
    String target = operands.size() < 2 ? Path.CUR_DIR : operands.remove(operands.size() - 1);
    FileSystem volume = new Path(target).getFileSystem(conf);
    if (!(volume instanceof PackFileSystem)) {
      return new Shell(conf).run(args);
    }
    for (String source : operands) {
      checkIsLocal(source, conf);
    }
    Sources sources = Sources.install(conf, (PackFileSystem) volume);
    int status = new Shell(conf).run(args);
    return sources.deleteCopied() ? status : 1;
  }

  /** The shell takes a source that is not a valid URI for a path on any file system. */
  private static void checkIsLocal(String source, Configuration conf) throws IOException {
    try {
      new URI(source).getPath();
    } catch (URISyntaxException e) {
      if (!(new Path(source).getFileSystem(conf) instanceof LocalFileSystem)) {
        throw new IOException(
            "\"" + source + "\" is not a local path. Write it as file:///dir/name.", e);
      }
    }
  }
}
