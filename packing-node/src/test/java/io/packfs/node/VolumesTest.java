package io.packfs.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.client.Volume;
import io.packfs.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VolumesTest {
  @TempDir private Path directory;

  @Test
  void onlyClientsWithTheSameCredentialsShareTheirWayToTheStore() throws IOException {
    try (Volume first = connect("secret");
        Volume same = connect("secret");
        Volume other = connect("another")) {
      assertThat(same.requests()).isSameAs(first.requests());
      assertThat(other.requests()).isNotSameAs(first.requests());
    }
  }

  private Volume connect(String secret) throws IOException {
    return Volumes.connect(
        Settings.of(
            "data",
            Map.of(
                "fs.pack.store",
                directory.resolve("store").toUri().toString(),
                "fs.pack.state.dir",
                directory.resolve("state").toString(),
                "fs.pack.s3.access.key",
                "key",
                "fs.pack.s3.secret.key",
                secret)));
  }
}
