package io.packfs.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSMainOperationsBaseTest;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileContextCreateMkdirBaseTest;
import org.apache.hadoop.fs.FileContextMainOperationsBaseTest;
import org.apache.hadoop.fs.FileContextPermissionBase;
import org.apache.hadoop.fs.FileContextURIBase;
import org.apache.hadoop.fs.FileContextUtilBase;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystemContractBaseTest;
import org.apache.hadoop.fs.contract.AbstractContractAppendTest;
import org.apache.hadoop.fs.contract.AbstractContractBulkDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractConcatTest;
import org.apache.hadoop.fs.contract.AbstractContractContentSummaryTest;
import org.apache.hadoop.fs.contract.AbstractContractCopyFromLocalTest;
import org.apache.hadoop.fs.contract.AbstractContractCreateTest;
import org.apache.hadoop.fs.contract.AbstractContractDeleteTest;
import org.apache.hadoop.fs.contract.AbstractContractGetEnclosingRoot;
import org.apache.hadoop.fs.contract.AbstractContractGetFileStatusTest;
import org.apache.hadoop.fs.contract.AbstractContractMkdirTest;
import org.apache.hadoop.fs.contract.AbstractContractOpenTest;
import org.apache.hadoop.fs.contract.AbstractContractRenameTest;
import org.apache.hadoop.fs.contract.AbstractContractRootDirectoryTest;
import org.apache.hadoop.fs.contract.AbstractContractSeekTest;
import org.apache.hadoop.fs.contract.AbstractContractSetTimesTest;
import org.apache.hadoop.fs.contract.AbstractContractStreamIOStatisticsTest;
import org.apache.hadoop.fs.contract.AbstractContractUnbufferTest;
import org.apache.hadoop.fs.contract.AbstractContractVectoredReadTest;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.apache.hadoop.tools.contract.AbstractContractDistCpTest;
import org.junit.Before;
import org.junit.ClassRule;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.RunWith;

/** Hadoop's own suites, on one volume. {@code pack-contract.xml} says what they may expect. */
@RunWith(DocumentedSkips.class)
public class HadoopContractTest {
  @ClassRule public static final ContractVolume VOLUME = new ContractVolume();

  public static class AppendCases extends AbstractContractAppendTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class BulkDeleteCases extends AbstractContractBulkDeleteTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class ConcatCases extends AbstractContractConcatTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class ContentSummaryCases extends AbstractContractContentSummaryTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class CopyFromLocalCases extends AbstractContractCopyFromLocalTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class CreateCases extends AbstractContractCreateTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class DeleteCases extends AbstractContractDeleteTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class GetFileStatusCases extends AbstractContractGetFileStatusTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class MkdirCases extends AbstractContractMkdirTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class OpenCases extends AbstractContractOpenTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class RenameCases extends AbstractContractRenameTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class RootDirectoryCases extends AbstractContractRootDirectoryTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class SeekCases extends AbstractContractSeekTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class SetTimesCases extends AbstractContractSetTimesTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class StreamIOStatisticsCases extends AbstractContractStreamIOStatisticsTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class UnbufferCases extends AbstractContractUnbufferTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class EnclosingRootCases extends AbstractContractGetEnclosingRoot {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class DistCpCases extends AbstractContractDistCpTest {
    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class VectoredReadCases extends AbstractContractVectoredReadTest {
    public VectoredReadCases(String bufferType) {
      super(bufferType);
    }

    @Override
    protected AbstractFSContract createContract(Configuration conf) {
      return VOLUME.contract(conf);
    }
  }

  public static class FileSystemCases extends FileSystemContractBaseTest {
    @Before
    public void connect() throws IOException {
      // As on HDFS, an instance reads the umask once.
      fs = VOLUME.newInstanceWithUmask(TEST_UMASK);
    }
  }

  public static class MainOperationsCases extends FSMainOperationsBaseTest {
    @Override
    protected FileSystem createFileSystem() throws IOException {
      return VOLUME.newInstance();
    }

    @Test
    @Ignore("Modes are not enforced")
    @Override
    public void testGlobStatusThrowsExceptionForUnreadableDir() {}

    @Test
    @Ignore("Modes are not enforced")
    @Override
    public void testListStatusThrowsExceptionForUnreadableDir() {}
  }

  public static class ContextMainOperationsCases extends FileContextMainOperationsBaseTest {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = VOLUME.newContext();
      super.setUp();
    }

    @Override
    protected boolean listCorruptedBlocksSupported() {
      return false;
    }
  }

  public static class ContextCreateMkdirCases extends FileContextCreateMkdirBaseTest {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = VOLUME.newContext();
      super.setUp();
    }
  }

  public static class ContextUtilCases extends FileContextUtilBase {
    @Before
    @Override
    public void setUp() throws Exception {
      fc = VOLUME.newContext();
      super.setUp();
    }
  }

  public static class ContextPermissionCases extends FileContextPermissionBase {
    @Override
    protected FileContext getFileContext() throws IOException {
      return VOLUME.newContext();
    }
  }

  public static class ContextUriCases extends FileContextURIBase {
    @Before
    @Override
    public void setUp() throws IOException {
      fc1 = VOLUME.newContext();
      fc2 = VOLUME.newContext();
    }

    /** It expects some space in use, and only what is in the bucket counts. */
    @Test
    @Override
    public void testFileStatus() throws IOException {
      try (FSDataOutputStream out = VOLUME.newInstance().create(qualifiedPath("synced", fc1))) {
        out.write(1);
        out.hsync();
      }
      super.testFileStatus();
    }
  }
}
