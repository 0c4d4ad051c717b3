package io.packfs.hadoop;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.rules.TemporaryFolder;

/** A volume that lasts as long as a JUnit 4 suite. */
final class ContractVolume extends TemporaryFolder {
  private TestVolume volume;

  @Override
  protected void before() throws Throwable {
    super.before();
    volume = new TestVolume("contract", getRoot());
    // Distcp looks its file systems up by URI, and finds this one.
    FileSystem.get(volume.uri, volume.conf);
  }

  @Override
  protected void after() {
    try (Closeable instances = volume) {
      FileSystem.get(volume.uri, volume.conf).close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      super.after();
    }
  }

  FileSystem newInstance() throws IOException {
    return volume.newInstance();
  }

  FileSystem newInstanceWithUmask(String umask) throws IOException {
    Configuration conf = new Configuration(volume.conf);
    conf.set(FsPermission.UMASK_LABEL, umask);
    return volume.newInstance(conf);
  }

  FileContext newContext() throws IOException {
    return volume.newContext();
  }

  AbstractFSContract contract(Configuration conf) {
    conf.addResource("pack-contract.xml");
    volume.conf.getPropsWithPrefix("fs.pack.").forEach((k, v) -> conf.set("fs.pack." + k, v));
    volume.runJobsInProcess(conf);
    return new AbstractFSContract(conf) {
      @Override
      public FileSystem getTestFileSystem() throws IOException {
        return getFileSystem(volume.uri);
      }

      @Override
      public String getScheme() {
        return VolumePaths.SCHEME;
      }

      @Override
      public Path getTestPath() {
        return new Path(volume.uri + "/test");
      }
    };
  }
}
