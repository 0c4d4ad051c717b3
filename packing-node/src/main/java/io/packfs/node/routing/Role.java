package io.packfs.node.routing;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.env.Environment;
import java.util.List;

/** How willing a process is to host a volume. */
public enum Role {
  NEVER,

  /** It is killed without warning, so it hosts only when nobody else does, and then strictly. */
  TASK,

  /** It hosts when nobody does, and hands over when it is idle and another starts to write. */
  AUTO,

  /** It takes over from the others, and never hands over. */
  PINNED;

  private static final List<String> TASK_CLASSES =
      List.of(".YarnChild", "ExecutorBackend", "TaskManagerRunner", "TaskExecutorRunner");

  public static Role of(Settings settings, Environment env) {
    switch (settings.get(Keys.HOST)) {
      case NEVER:
        return NEVER;
      case ALWAYS:
        return PINNED;
      default:
        return TASK_CLASSES.stream().anyMatch(env.mainClass()::endsWith) ? TASK : AUTO;
    }
  }
}
