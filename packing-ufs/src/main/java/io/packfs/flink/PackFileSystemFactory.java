package io.packfs.flink;

import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.node.Volumes;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;

/** Gives Flink the scheme {@code pack}, with the {@code fs.pack.} keys of Flink's configuration. */
public final class PackFileSystemFactory implements FileSystemFactory {
  private Map<String, String> properties = Map.of();

  @Override
  public String getScheme() {
    return "pack";
  }

  @Override
  public void configure(Configuration configuration) {
    properties = configuration.toMap();
  }

  @Override
  public FileSystem create(URI uri) throws IOException {
    String volume = Objects.toString(uri.getAuthority(), "");
    Map<String, String> strict = new HashMap<>(properties);
    strict.put(Keys.DURABILITY.key(volume), "strict");
    Volumes.shutDownAtExit();
    return new FlinkVolume(
        URI.create("pack://" + volume),
        Volumes.connectLazily(Settings.of(volume, properties), true),
        Volumes.connectLazily(Settings.of(volume, strict), true));
  }
}
