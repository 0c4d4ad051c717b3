package io.packfs.harness;

import java.io.IOException;

/** {@link DriverMain}, under a name like that of a Spark executor's main class. */
final class DriverExecutorBackend {
  private DriverExecutorBackend() {}

  public static void main(String[] args) throws IOException {
    DriverMain.main(args);
  }
}
