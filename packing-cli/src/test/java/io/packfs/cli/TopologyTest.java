package io.packfs.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TopologyTest {
  @TempDir private Path directory;

  @Test
  void theScriptGivesTheRackUnlessTheLocationIsSet() throws IOException {
    assertThat(locationBy("echo /zone/rack7", Map.of()).orElseThrow()).matches("/zone/rack7/[^/]+");
    assertThat(locationBy("echo /zone/rack7", Map.of("fs.pack.location", "/a/b"))).isEmpty();
  }

  @Test
  void aBrokenScriptLeavesTheDefaultRack() throws IOException {
    assertThat(locationBy("exit 1", Map.of())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"node7", "/node7", "/rack//node7", "/${env.ZONE}/${env.NODE}"})
  void aLocationNeedsARackAndAMachine(String location) {
    assertThatThrownBy(() -> Settings.of("local", Map.of("fs.pack.location", location)))
        .hasMessageContainingAll("fs.pack.location", location);
  }

  private Optional<String> locationBy(String line, Map<String, String> keys) throws IOException {
    Path script = Files.writeString(directory.resolve("topology"), "#!/bin/sh\n" + line + "\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    Configuration conf = new Configuration();
    conf.set("net.topology.script.file.name", script.toString());
    return Topology.locationOf(Settings.of("local", keys), conf);
  }
}
