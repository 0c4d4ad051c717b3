package io.packfs.cli;

import io.packfs.format.Envelope;
import java.util.Objects;
import org.apache.hadoop.util.VersionInfo;
import picocli.CommandLine.IVersionProvider;

/** What {@code packfs --version} prints. */
final class Version implements IVersionProvider {
  @Override
  public String[] getVersion() {
    String release = Envelope.class.getPackage().getImplementationVersion();
    return new String[] {
      "packfs " + Objects.requireNonNullElse(release, "(not run from its jar)"),
      "Volume format " + Envelope.VERSION,
      "Java " + System.getProperty("java.version") + " (" + System.getProperty("java.vendor") + ")",
      "Hadoop " + VersionInfo.getVersion()
    };
  }
}
