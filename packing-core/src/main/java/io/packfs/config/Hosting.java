package io.packfs.config;

/** Whether a process may run a volume's master and worker. */
public enum Hosting {
  /** When no other process does. */
  AUTO,
  NEVER,
  ALWAYS
}
