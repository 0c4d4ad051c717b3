package io.packfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Makes the same random calls on a volume and on HDFS. {@code -Dpackfs.hdfs.seeds=N} runs more.
 * Every user is one of HDFS's superusers, since a volume does not enforce modes.
 */
@SuppressWarnings("NullAway.Init")
class SameAsHdfsTest extends VolumeTestBase {
  private static final int CALLS = 300;
  private static final List<String> USERS = List.of("alice", "bob");

  private static MiniDFSCluster cluster;

  /** One user's two ways into a file system, which share a configuration. */
  private record Session(FileSystem files, FileContext context) implements Closeable {
    static Session of(String user, URI uri, Configuration base, FsPermission umask)
        throws IOException, InterruptedException {
      Configuration conf = new Configuration(base);
      FsPermission.setUMask(conf, umask);
      PrivilegedExceptionAction<Session> open =
          () ->
              new Session(FileSystem.newInstance(uri, conf), FileContext.getFileContext(uri, conf));
      return UserGroupInformation.createUserForTesting(user, new String[] {"supergroup"})
          .doAs(open);
    }

    @Override
    public void close() throws IOException {
      files.close();
      if (context.getDefaultFileSystem() instanceof Closeable closeable) {
        closeable.close();
      }
    }
  }

  @BeforeAll
  static void startHdfs(@TempDir File directory) throws IOException {
    EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
    Configuration conf = new Configuration();
    // A close that comes before its block's report would otherwise wait 400 ms.
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    conf.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    conf.setInt("dfs.replication", 1);
    cluster = new MiniDFSCluster.Builder(conf, directory).build();
    cluster.waitActive();
  }

  @AfterAll
  static void stopHdfs() {
    cluster.shutdown();
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("packfs.hdfs.seeds", 20));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomCallsGiveTheResultsExceptionsAndTreesOfHdfs(int seed) throws Exception {
    volume.conf.set("fs.pack.impl", LeaseRecoverablePackFileSystem.class.getName());
    Random random = new Random(seed);
    FileSystem hdfs = cluster.getFileSystem();
    reset(hdfs);
    reset(fs());
    List<Session> onHdfs = new ArrayList<>();
    List<Session> onVolume = new ArrayList<>();
    try {
      for (String user : USERS) {
        FsPermission umask = new FsPermission((short) random.nextInt(01000));
        onHdfs.add(Session.of(user, cluster.getURI(), hdfs.getConf(), umask));
        onVolume.add(Session.of(user, volume.uri, volume.conf, umask));
      }
      List<String> tree = treeOf(hdfs, ROOT);
      for (int step = 0; step < CALLS; step++) {
        RandomCall call = new RandomCall(random);
        int user = random.nextInt(USERS.size());
        String where =
            String.format("seed %d, step %d: %s by %s in %s", seed, step, call, user, tree);
        String expected = call.outcome(onHdfs.get(user).files, onHdfs.get(user).context);
        String actual = call.outcome(onVolume.get(user).files, onVolume.get(user).context);
        assertThat(actual).as(where).isEqualTo(expected);
        tree = treeOf(hdfs, ROOT);
        assertThat(treeOf(fs(), ROOT)).as(where).isEqualTo(tree);
      }
    } finally {
      for (Session session : onHdfs) {
        session.close();
      }
      for (Session session : onVolume) {
        session.close();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void randomChangesOfAclsGiveThoseOfHdfs(int seed) throws Exception {
    FileSystem hdfs = cluster.getFileSystem();
    reset(hdfs);
    reset(fs());
    FsPermission umask = new FsPermission((short) 027);
    try (Session onHdfs = Session.of("alice", cluster.getURI(), hdfs.getConf(), umask);
        Session onVolume = Session.of("alice", volume.uri, volume.conf, umask)) {
      Random random = new Random(seed);
      for (int step = 0; step < CALLS; step++) {
        RandomAclCall call = new RandomAclCall(random);
        assertThat(call.outcome(onVolume.files))
            .as("seed %d, step %d: %s", seed, step, call)
            .isEqualTo(call.outcome(onHdfs.files));
      }
    }
  }

  private static void reset(FileSystem files) throws IOException {
    files.setOwner(ROOT, "root", "supergroup");
    files.setPermission(ROOT, new FsPermission((short) 0755));
    for (FileStatus child : files.listStatus(ROOT)) {
      files.delete(child.getPath(), true);
    }
  }

  private static List<String> treeOf(FileSystem files, Path directory) throws IOException {
    List<String> tree = new ArrayList<>();
    for (FileStatus child : files.listStatus(directory)) {
      tree.add(RandomCall.describe(child));
      if (child.isDirectory()) {
        tree.addAll(treeOf(files, child.getPath()));
      }
    }
    return tree;
  }
}
