package io.packfs.benchmarks.load;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** A NameNode and one DataNode, on loopback. */
public final class HdfsMain {
  /** Comes before the file system's URI. */
  public static final String READY = "Serving ";

  private static final String ANY_PORT = "127.0.0.1:0";

  private HdfsMain() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    DefaultMetricsSystem.setMiniClusterMode(true);
    Configuration conf = new HdfsConfiguration();
    conf.set("hadoop.tmp.dir", System.getProperty("java.io.tmpdir"));
    conf.set("fs.defaultFS", "hdfs://" + ANY_PORT);
    conf.set("dfs.namenode.http-address", ANY_PORT);
    conf.set("dfs.datanode.hostname", "127.0.0.1");
    conf.set("dfs.datanode.address", ANY_PORT);
    conf.set("dfs.datanode.http.address", ANY_PORT);
    conf.set("dfs.datanode.ipc.address", ANY_PORT);
    // Otherwise a busy DataNode is refused, though it is the only one.
    conf.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    NameNode.format(conf);
    NameNode names = new NameNode(conf);
    String root = "hdfs://127.0.0.1:" + names.getNameNodeAddress().getPort();
    conf.set("fs.defaultFS", root);
    DataNode data = DataNode.createDataNode(new String[0], conf);
    while (!data.isDatanodeFullyStarted(true)) {
      Thread.sleep(100);
    }
    System.out.println(READY + root);
    names.join();
  }
}
