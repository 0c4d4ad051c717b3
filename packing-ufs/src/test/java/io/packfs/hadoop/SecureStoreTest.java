package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store on an HDFS that has Kerberos. */
class SecureStoreTest {
  private static final String SERVICE = "hdfs/localhost";
  private static final Path FILE = new Path("/file");

  @TempDir private static File directory;
  private static MiniKdc kdc;
  private static MiniDFSCluster hdfs;
  private static Configuration conf;

  @BeforeAll
  static void start() throws Exception {
    Properties realm = MiniKdc.createConf();
    realm.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    kdc = new MiniKdc(realm, directory);
    kdc.start();
    File keys = new File(directory, "keytab");
    kdc.createPrincipal(keys, SERVICE, "HTTP/localhost");
    String principal = SERVICE + "@" + kdc.getRealm();
    conf = new Configuration();
    conf.set("hadoop.security.authentication", "kerberos");
    conf.set("hadoop.security.auth_to_local", "RULE:[2:$1]\nRULE:[1:$1]");
    conf.set("hadoop.proxyuser.hdfs.hosts", "*");
    conf.set("hadoop.proxyuser.hdfs.users", "*");
    for (String server : new String[] {"namenode", "datanode"}) {
      conf.set("dfs." + server + ".kerberos.principal", principal);
      conf.set("dfs." + server + ".keytab.file", keys.getPath());
    }
    conf.set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
    conf.setBoolean("dfs.block.access.token.enable", true);
    conf.setBoolean("ignore.secure.ports.for.testing", true);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 5);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    conf.set("fs.pack.state.dir", new File(directory, "state").getPath());
    UserGroupInformation.setConfiguration(conf);
    hdfs = new MiniDFSCluster.Builder(conf, new File(directory, "hdfs")).build();
    hdfs.waitActive();
  }

  @AfterAll
  static void stop() {
    hdfs.shutdown();
    kdc.stop();
    UserGroupInformation.reset();
  }

  @Test
  void aTaskReachesTheStoreWithTheTokenThatItsJobCollected() throws Exception {
    URI volume = volumeOf("job", "hdfs");
    Credentials collected = new Credentials();
    try (FileSystem job = FileSystem.newInstance(volume, conf)) {
      assertThat(List.of(job.addDelegationTokens("yarn", collected)))
          .extracting(token -> token.getKind().toString())
          .containsExactly("HDFS_DELEGATION_TOKEN");
    }
    UserGroupInformation task = UserGroupInformation.createRemoteUser("hdfs");
    assertThatThrownBy(() -> open(task, volume))
        .isInstanceOf(AccessControlException.class)
        .hasMessageContaining("authenticate");

    task.addCredentials(collected);

    try (FileSystem files = open(task, volume)) {
      files.create(FILE).close();
    }
    try (FileSystem job = FileSystem.newInstance(volume, conf)) {
      assertThat(job.exists(FILE)).isTrue();
    }
  }

  /** The names are this test's own: groups that another gives to a user hold for the whole JVM. */
  @Test
  void eachProxyUserHasItsOwnAccessToTheStore() throws Exception {
    URI volume = volumeOf("private", "owner");
    UserGroupInformation server = UserGroupInformation.getLoginUser();
    try (FileSystem owners = open(UserGroupInformation.createProxyUser("owner", server), volume)) {
      owners.create(FILE).close();

      assertThatThrownBy(() -> open(UserGroupInformation.createProxyUser("other", server), volume))
          .isInstanceOf(AccessControlException.class);
      assertThat(owners.getFileStatus(FILE).getOwner()).isEqualTo("owner");
    }
  }

  private static URI volumeOf(String name, String owner) throws IOException {
    Path store = new Path(hdfs.getURI() + "/" + name);
    hdfs.getFileSystem().mkdirs(store, new FsPermission("700"));
    hdfs.getFileSystem().setOwner(store, owner, null);
    conf.set("fs.pack.volume." + name + ".store", store.toString());
    return URI.create("pack://" + name);
  }

  private static FileSystem open(UserGroupInformation user, URI volume) throws Exception {
    return user.doAs(
        (PrivilegedExceptionAction<FileSystem>) () -> FileSystem.newInstance(volume, conf));
  }
}
