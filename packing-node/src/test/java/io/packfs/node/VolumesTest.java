package io.packfs.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.client.Volume;
import io.packfs.config.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VolumesTest {
  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"secret.key", "session.token", "assumed.role.policy"})
  void onlyClientsWithTheSameCredentialsShareTheirWayToTheStore(String key) throws IOException {
    try (Volume first = connect(key, "one");
        Volume same = connect(key, "one");
        Volume other = connect(key, "another")) {
      assertThat(same.requests()).isSameAs(first.requests());
      assertThat(other.requests()).isNotSameAs(first.requests());
    }
  }

  private Volume connect(String key, String value) throws IOException {
    Map<String, String> settings = new HashMap<>();
    settings.put("fs.pack.store", directory.resolve("store").toUri().toString());
    settings.put("fs.pack.state.dir", directory.resolve("state").toString());
    settings.put("fs.pack.s3.access.key", "key");
    settings.put("fs.pack.s3.secret.key", "secret");
    settings.put("fs.pack.s3." + key, value);
    return Volumes.connect(Settings.of("data", settings));
  }
}
