package io.packfs.cli.console;

import io.packfs.config.Settings;
import io.packfs.hadoop.HadoopSettings;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The arguments that name a volume and its settings, as a picocli mixin. */
public final class VolumeArguments {
  @Mixin SettingOptions options = new SettingOptions();

  @Parameters(index = "0", paramLabel = "URI", description = "The volume, such as pack://local.")
  String uri = "";

  /** As the user wrote it. */
  public String uri() {
    return uri;
  }

  public Configuration configuration() {
    return options.configuration();
  }

  public Settings settings() throws IOException {
    return settingsOf(uri);
  }

  /** Refuses a directory, since the command would not keep to it. */
  public Settings settingsOfWhole(String uri) throws IOException {
    Settings settings = settingsOf(uri);
    if (!new Path(uri + "/").isRoot()) {
      throw new Misuse(
          String.format(
              "%s is a path, and this command acts on a whole volume. Write pack://%s.",
              uri, settings.volume()));
    }
    return settings;
  }

  private Settings settingsOf(String uri) throws IOException {
    URI volume = uri.startsWith("pack:/") ? new Path(uri + "/").toUri() : null;
    if (volume == null || !Settings.isVolumeName(volume.getAuthority())) {
      throw new Misuse(
          String.format(
              "\"%s\" is not a volume. Write pack://VOLUME, such as pack://local, with up to 128"
                  + " letters, digits, '.', '-' and '_' in VOLUME.",
              uri));
    }
    return HadoopSettings.read(volume, configuration());
  }
}
