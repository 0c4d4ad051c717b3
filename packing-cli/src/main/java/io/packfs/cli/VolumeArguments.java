package io.packfs.cli;

import io.packfs.config.Settings;
import io.packfs.hadoop.HadoopSettings;
import java.io.IOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name a volume and its settings. */
final class VolumeArguments {
  @Option(names = "-D", paramLabel = "key=value", description = "Overrides core-site.xml.")
  Map<String, String> overrides = new LinkedHashMap<>();

  @Parameters(index = "0", paramLabel = "URI", description = "The volume, such as pack://local.")
  String uri = "";

  @Option(
      names = {"-h", "-help", "--help"},
      usageHelp = true,
      hidden = true)
  boolean help;

  Settings settings() throws IOException {
    return settingsOf(uri);
  }

  /** Refuses a directory, since the command would not keep to it. */
  Settings settingsOfWhole(String uri) throws IOException {
    Settings settings = settingsOf(uri);
    if (!new Path(uri + "/").isRoot()) {
      throw new IOException(
          String.format(
              "%s is a path, and this command acts on a whole volume. Write pack://%s.",
              uri, settings.volume()));
    }
    return settings;
  }

  private Settings settingsOf(String uri) throws IOException {
    if (!uri.startsWith("pack:/")) {
      throw new IOException(
          "\"" + uri + "\" is not a volume. Write pack://VOLUME, such as pack://local.");
    }
    Configuration conf = new Configuration();
    overrides.forEach(conf::set);
    URI volume = new Path(uri + "/").toUri();
    return HadoopSettings.read(volume, conf);
  }
}
