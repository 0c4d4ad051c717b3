package io.packfs.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.config.Settings;
import io.packfs.hadoop.HadoopSettings;
import io.packfs.hadoop.PackFileSystem;
import io.packfs.hadoop.PackFs;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

/** PackFS accepts the examples in conf/, with the lines that they leave as comments. */
class ExamplesIT {
  private static final URI STORE = URI.create("s3://bucket/data");

  @Test
  void hadoopsNamesAVolume() throws Exception {
    String xml = read("hadoop-core-site.xml").replaceAll("<!-- (<property>.*) -->", "$1");
    Configuration site = new Configuration(false);
    site.addResource(IOUtils.toInputStream(xml, "UTF-8"));

    assertThat(Settings.of("data", site.getValByRegex("")).store()).isEqualTo(STORE);
  }

  @Test
  void sparksNamesAVolumeAndOurClasses() throws Exception {
    Map<String, String> keys = keysOf("spark-defaults.conf", "spark.hadoop.");

    assertThat(Settings.of("data", keys).store()).isEqualTo(STORE);
    assertThat(keys)
        .containsEntry("fs.pack.impl", PackFileSystem.class.getName())
        .containsEntry("fs.AbstractFileSystem.pack.impl", PackFs.class.getName());
  }

  @Test
  void alluxiosLacksOnlyTheStoreOfTheMount() throws Exception {
    Map<String, String> keys = keysOf("alluxio-site.properties", "");
    assertThat(keys).containsKey("fs.pack.state.dir");
    keys.put("fs.pack.store", STORE.toString());

    assertThat(Settings.of("data", keys).store()).isEqualTo(STORE);
  }

  @Test
  void kubernetessNamesAVolumeInAPodWithoutTheGatewaysKeys() throws Exception {
    Configuration site = new Configuration(false);
    site.addResource(IOUtils.toInputStream(read("kubernetes/core-site.xml"), "UTF-8"));

    assertThat(HadoopSettings.read(URI.create("pack://data"), site).store()).isEqualTo(STORE);
  }

  private static Map<String, String> keysOf(String file, String prefix) throws Exception {
    Properties lines = new Properties();
    lines.load(new StringReader(read(file).replaceAll("(?m)^#(?=\\w)", "")));
    Map<String, String> keys = new HashMap<>();
    for (String name : lines.stringPropertyNames()) {
      if (name.startsWith(prefix)) {
        keys.put(name.substring(prefix.length()), lines.getProperty(name));
      }
    }
    return keys;
  }

  private static String read(String file) throws Exception {
    return Files.readString(Path.of(System.getProperty("packfs.root"), "conf", file));
  }
}
