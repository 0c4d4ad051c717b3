package io.packfs.alluxio;

import alluxio.underfs.UnderFileSystemConfiguration;
import alluxio.util.CommonUtils.ProcessType;
import io.packfs.client.Volume;
import io.packfs.config.Settings;
import io.packfs.node.Volumes;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's client of a mounted volume, from its first use until the JVM exits. */
final class Mount {
  private static final Logger LOG = LoggerFactory.getLogger(Mount.class);

  private final String uri;
  private final UnderFileSystemConfiguration conf;
  private final ProcessType process;
  private final @Nullable Mount siblings;
  private @Nullable Volume client;

  Mount(String uri, UnderFileSystemConfiguration conf, ProcessType process) {
    this.uri = uri;
    this.conf = conf;
    this.process = process;
    this.siblings =
        conf.isReadOnly()
            ? new Mount(uri, new UnderFileSystemConfiguration(conf, false), process)
            : null;
  }

  /**
   * Alluxio reuses an instance for every mount with the same volume and options, read-only or not.
   * Mounts cannot overlap, so a path outside this one belongs to another, which may write.
   */
  Volume clientFor(String path) throws IOException {
    return siblings == null || UfsPaths.isWithin(path, uri) ? client() : siblings.client();
  }

  synchronized Volume client() throws IOException {
    if (client == null) {
      Settings settings = MountSettings.read(UfsPaths.volumeOf(uri), conf, process);
      Volumes.shutDownAtExit();
      boolean packs = process == ProcessType.WORKER || process == ProcessType.JOB_WORKER;
      client = Volumes.mount(settings, packs);
      if (!client.exists()) {
        LOG.warn("{}", client.absence());
      }
    }
    return client;
  }
}
