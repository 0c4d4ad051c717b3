package io.packfs.programs;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * Runs HDFS, and YARN too if the argument is {@code yarn}, until its input ends. It prints what a
 * client must set, as {@code key=value}, and then {@code ready}.
 */
public final class MiniCluster {
  private MiniCluster() {}

  public static void main(String[] args) throws IOException {
    try {
      Configuration conf = new Configuration();
      MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File("hdfs")).build();
      hdfs.waitActive();
      conf.set("fs.defaultFS", hdfs.getURI().toString());
      System.out.println("fs.defaultFS=" + hdfs.getURI());
      if (args[0].equals("yarn")) {
        startYarn(conf);
      }
      System.out.println("ready");
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException | RuntimeException | LinkageError e) {
      System.err.println("The cluster failed: " + e + ", caused by " + e.getCause());
    } finally {
      Runtime.getRuntime().halt(1); // The servers' threads would keep the JVM alive.
    }
  }

  private static void startYarn(Configuration conf) {
    conf.set("yarn.app.mapreduce.am.staging-dir", "/staging");
    MiniMRYarnCluster yarn = new MiniMRYarnCluster("yarn");
    yarn.init(conf);
    yarn.start();
    for (Map.Entry<String, String> setting : yarn.getConfig()) {
      String key = setting.getKey();
      if (key.matches("(yarn.resourcemanager|mapreduce.jobhistory).*address|.*\\.staging-dir")) {
        System.out.println(key + "=" + yarn.getConfig().get(key));
      }
    }
  }
}
