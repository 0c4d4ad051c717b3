package io.packfs.hadoop;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;

/** One call that bears on the ACL of a directory, or of a file or a directory in it. */
final class RandomAclCall {
  private static final List<String> PATHS = List.of("/d", "/d", "/d/file", "/d/directory");
  private static final List<String> WHO =
      List.of("user:", "user:bob", "group:", "group:staff", "mask:", "other:");

  private final Path path;
  private final int kind;
  private final short mode;
  private final List<String> entries = new ArrayList<>();

  RandomAclCall(Random random) {
    path = new Path(PATHS.get(random.nextInt(PATHS.size())));
    kind = random.nextInt(10);
    mode = (short) random.nextInt(01000);
    for (String who : WHO) {
      for (String scope : List.of("", "default:")) {
        if (random.nextInt(kind == 0 && scope.isEmpty() ? 2 : 6) == 0) {
          entries.add(scope + who + ":" + FsAction.values()[random.nextInt(8)].SYMBOL);
        }
      }
    }
  }

  /** Whether it was refused, and the path's mode and ACL after it. */
  String outcome(FileSystem files) throws IOException {
    files.mkdirs(new Path("/d"));
    if (!files.exists(path) || (kind == 9 && path.depth() > 1)) {
      make(files);
    }
    String result = "done";
    try {
      call(files);
    } catch (IOException e) {
      result = "refused";
    }
    FileStatus status = files.getFileStatus(path);
    return String.join(
        " ",
        result,
        "" + status.getPermission(),
        "" + status.hasAcl(),
        "" + files.getAclStatus(path).getEntries());
  }

  private void make(FileSystem files) throws IOException {
    files.delete(path, true);
    if (path.getName().equals("file")) {
      files.create(path, new FsPermission(mode), false, 4096, (short) 1, 1 << 20, null).close();
    } else {
      files.mkdirs(path, new FsPermission(mode));
    }
  }

  private void call(FileSystem files) throws IOException {
    String spec = String.join(",", entries);
    switch (kind) {
      case 0 -> files.setAcl(path, AclEntry.parseAclSpec(spec, true));
      case 1, 2, 3 -> files.modifyAclEntries(path, AclEntry.parseAclSpec(spec, true));
      case 4, 5 ->
          files.removeAclEntries(
              path, AclEntry.parseAclSpec(spec.replaceAll(":[rwx-]{3}", ""), false));
      case 6 -> files.removeDefaultAcl(path);
      case 7 -> files.removeAcl(path);
      case 8 -> files.setPermission(path, new FsPermission(mode));
      default -> {}
    }
  }

  @Override
  public String toString() {
    return "call " + kind + " on " + path + " with " + entries;
  }
}
