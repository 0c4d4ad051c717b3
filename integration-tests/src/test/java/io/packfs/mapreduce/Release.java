package io.packfs.mapreduce;

import io.packfs.harness.Jvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A release of Hadoop, as the build leaves it under engines/hadoop. */
enum Release {
  HADOOP_3_3("3.3"),
  HADOOP_3_4("3.4"),
  HADOOP_3_5("3.5");

  static final Path ROOT = Path.of(System.getProperty("packfs.root"));
  static final String PACKFS_JAR = System.getProperty("packfs.jar");
  static final String PROGRAMS_JAR = ROOT + "/engines/hadoop/programs/target/programs.jar";

  private final String directory;

  Release(String directory) {
    this.directory = directory;
  }

  Path jars() {
    return ROOT.resolve("engines/hadoop/" + directory + "/target/jars");
  }

  /** Hadoop's jars, then {@code more}. Logs go to standard error. */
  Jvm jvm(Path javaHome, String... more) {
    List<String> classPath = new ArrayList<>(List.of(jars() + "/*"));
    classPath.addAll(List.of(more));
    String logging = "-Dlog4j.configuration=" + Release.class.getResource("log4j.properties");
    return new Jvm(javaHome, classPath, List.of(logging), Map.of());
  }
}
