package io.packfs.cli.console;

import org.apache.log4j.Appender;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.PatternLayout;

/** What {@code --verbose} adds: stack traces, PackFS's log and the libraries' warnings. */
public final class Verbosity {
  private static volatile boolean raised;

  private Verbosity() {}

  public static void raise() {
    raised = true;
    LogManager.getRootLogger().setLevel(Level.WARN);
    LogManager.getLogger("io.packfs").setLevel(Level.DEBUG);
    // At DEBUG, the HTTP client would print credentials and file data.
    LogManager.getLogger("io.packfs.shaded").setLevel(Level.WARN);
    // Hadoop's shell logs the traces of its commands' failures.
    LogManager.getLogger("org.apache.hadoop.fs.shell.Command").setLevel(Level.DEBUG);
    Appender console = LogManager.getRootLogger().getAppender("console");
    if (console != null) {
      console.setLayout(new PatternLayout("%d{HH:mm:ss.SSS} %-5p %c{1}: %m%n"));
    }
  }

  public static boolean isRaised() {
    return raised;
  }
}
