package io.packfs.hadoop;

import java.util.Set;
import org.apache.hadoop.fs.Path;

/** Recognizes Hadoop's own copy tools, which take a closed file to be durable. */
final class HadoopTools {
  private static final String SHELL = "org.apache.hadoop.fs.FsShell ";
  private static final String DISTCP = "org.apache.hadoop.tools.DistCp ";
  private static final String DISTCP_PACKAGE = "org.apache.hadoop.tools.";
  private static final Set<String> COPIERS =
      Set.of("org.apache.hadoop.fs.FileUtil", "org.apache.hadoop.fs.FileContext$Util");

  private HadoopTools() {}

  /** Whether distcp makes the present call. Its tasks run under any command, or in a library. */
  static boolean distCpIsCalling() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith(DISTCP_PACKAGE)));
  }

  /** Whether the present call is the distcp command's first look at where it will copy to. */
  static boolean distCpIsProbingItsTarget() {
    return command().startsWith(DISTCP)
        && StackWalker.getInstance()
            .walk(
                frames -> frames.anyMatch(at -> at.getMethodName().equals("setTargetPathExists")));
  }

  /** Whether this glob is distcp's search for leftovers, which follows its job's last copy. */
  static boolean endsDistCpJob(Path pattern) {
    return pattern.getName().startsWith(".distcp.tmp.");
  }

  /** Whether a script may drop its source once this process exits with status 0. */
  static boolean exitStatusVouchesForCopy() {
    return command().startsWith(SHELL) || command().startsWith(DISTCP);
  }

  /** Whether this process deletes each source as soon as it has closed the copy. */
  static boolean deletesSourceAfterClose() {
    return command().startsWith(SHELL) && command().contains(" -moveFromLocal ");
  }

  /**
   * Whether FileUtil or FileContext creates this file as a copy. It may delete the source once that
   * is closed, and nothing tells whether it will. Every create asks, so this looks at few frames.
   */
  static boolean mayBeMoving(int depth) {
    StackWalker stack = StackWalker.getInstance();
    return stack.walk(
            frames -> frames.limit(depth).anyMatch(at -> COPIERS.contains(at.getClassName())))
        && stack.walk(frames -> frames.noneMatch(HadoopTools::keepsItsSources));
  }

  private static boolean keepsItsSources(StackWalker.StackFrame frame) {
    return frame.getMethodName().equals("copyFromLocalFile")
        && frame.getClassName().equals(PackFileSystem.class.getName());
  }

  private static String command() {
    return System.getProperty("sun.java.command", "");
  }
}
