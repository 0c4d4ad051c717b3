package io.packfs.alluxio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import alluxio.conf.AlluxioProperties;
import alluxio.conf.InstancedConfiguration;
import alluxio.conf.Source;
import alluxio.underfs.UnderFileSystemConfiguration;
import alluxio.util.CommonUtils.ProcessType;
import io.packfs.config.Keys;
import io.packfs.config.Keys.Hosting;
import io.packfs.config.Settings;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MountSettingsTest {
  private final AlluxioProperties properties = new AlluxioProperties();

  @BeforeEach
  void nameAStore() {
    properties.merge(Map.of("fs.pack.store", "s3://bucket/prefix"), Source.MOUNT_OPTION);
  }

  @Test
  void onlyTheMasterInsistsOnHostingAndAnOptionOverridesThat() throws IOException {
    assertThat(read(ProcessType.MASTER).get(Keys.HOST)).isEqualTo(Hosting.ALWAYS);
    assertThat(read(ProcessType.CLIENT).get(Keys.HOST)).isEqualTo(Hosting.AUTO);

    properties.merge(Map.of("fs.pack.host", "never"), Source.MOUNT_OPTION);

    assertThat(read(ProcessType.MASTER).get(Keys.HOST)).isEqualTo(Hosting.NEVER);
  }

  @Test
  void aProcessReadsItsOwnFileButNotTheMasters() throws IOException {
    properties.merge(Map.of("fs.pack.port", "7000"), Source.siteProperty("own"));
    properties.merge(Map.of("fs.pack.advertised.address", "master"), Source.CLUSTER_DEFAULT);

    Settings settings = read(ProcessType.WORKER);

    assertThat(settings.get(Keys.PORT)).isEqualTo(7000);
    assertThat(settings.find(Keys.ADVERTISED_ADDRESS)).isEmpty();
  }

  @Test
  void anOptionOverridesEvenWhatTheFileSetsForThatVolume() throws IOException {
    properties.merge(
        Map.of(
            "fs.pack.volume.events.store", "s3://another/store",
            "fs.pack.volume.events.packing.threads", "3"),
        Source.siteProperty("own"));
    properties.merge(
        Map.of("fs.pack.port", "7000", "fs.pack.volume.events.port", "7001"), Source.MOUNT_OPTION);

    Settings settings = read(ProcessType.WORKER);

    assertThat(settings.store()).hasToString("s3://bucket/prefix");
    assertThat(settings.get(Keys.PACKING_THREADS)).isEqualTo(3);
    assertThat(settings.get(Keys.PORT)).isEqualTo(7001);
  }

  @Test
  void alluxiosRegionEncryptionAndProxyApplyToo() throws IOException {
    properties.merge(
        Map.of(
            "alluxio.underfs.s3.region", "eu-west-1",
            "alluxio.underfs.s3.server.side.encryption.enabled", "true",
            "alluxio.underfs.s3.proxy.host", "proxy",
            "alluxio.underfs.s3.proxy.port", "3128"),
        Source.MOUNT_OPTION);

    Settings settings = read(ProcessType.WORKER);

    assertThat(settings.get(Keys.S3_REGION)).isEqualTo("eu-west-1");
    assertThat(settings.get(Keys.S3_ENCRYPTION_ALGORITHM)).hasToString("AES256");
    assertThat(settings.get(Keys.S3_PROXY_PORT)).isEqualTo(3128);
  }

  @Test
  void alluxiosKeysForS3ApplyWhereOursAreNotSet() throws IOException {
    properties.merge(
        Map.of(
            "s3a.accessKeyId", "id",
            "s3a.secretKey", "secret",
            "alluxio.underfs.s3.endpoint", "http://127.0.0.1:1",
            "alluxio.underfs.s3.endpoint.region", "theirs",
            "alluxio.underfs.s3.disable.dns.buckets", "true",
            "fs.pack.s3.region", "ours"),
        Source.MOUNT_OPTION);

    Settings settings = read(ProcessType.WORKER);

    assertThat(settings.get(Keys.S3_ACCESS_KEY)).isEqualTo("id");
    assertThat(settings.get(Keys.S3_SECRET_KEY)).isEqualTo("secret");
    assertThat(settings.get(Keys.S3_ENDPOINT)).isEqualTo("http://127.0.0.1:1");
    assertThat(settings.get(Keys.S3_PATH_STYLE_ACCESS)).isTrue();
    assertThat(settings.get(Keys.S3_REGION)).isEqualTo("ours");
  }

  @Test
  void aClusterIsOneApplicationThatIsNamedByItsMasters() throws IOException {
    assertThat(read(ProcessType.MASTER).find(Keys.APPLICATION)).isEmpty();

    assertThat(applicationWith("alluxio.master.hostname", "127.0.0.2"))
        .isEqualTo("alluxio://127.0.0.2:19998");
    assertThat(
            applicationWith("alluxio.master.embedded.journal.addresses", "127.0.0.2:1,127.0.0.1:1"))
        .isEqualTo("alluxio://127.0.0.1:19998,127.0.0.2:19998")
        .isEqualTo(applicationWith("alluxio.master.hostname", "127.0.0.1"))
        .isEqualTo(
            applicationWith("alluxio.master.rpc.addresses", "127.0.0.1:19998,127.0.0.2:19998"));
    applicationWith("alluxio.zookeeper.address", "127.0.0.1:2181");
    assertThat(applicationWith("alluxio.zookeeper.enabled", "true"))
        .isEqualTo("alluxio://127.0.0.1:2181/alluxio/leader");
    assertThat(applicationWith("fs.pack.application", "mine")).isEqualTo("mine");
  }

  private String applicationWith(String key, String value) throws IOException {
    properties.merge(Map.of(key, value), Source.siteProperty("own"));
    return read(ProcessType.WORKER).get(Keys.APPLICATION);
  }

  @Test
  void aMisspeltOptionIsRefused() {
    properties.merge(Map.of("fs.pack.blobsize", "1m"), Source.MOUNT_OPTION);

    assertThatThrownBy(() -> read(ProcessType.MASTER))
        .hasMessageContaining("Did you mean fs.pack.blob.size?");
  }

  private Settings read(ProcessType process) throws IOException {
    return MountSettings.read(
        "events",
        UnderFileSystemConfiguration.defaults(new InstancedConfiguration(properties)),
        process);
  }
}
