package io.packfs.sparkjobs;

import org.apache.spark.sql.SparkSession;

/** Writes 1,000 Parquet files of one row to the path that it is given, and counts their rows. */
public final class SmallFiles {
  private static final int FILES = 1000;
  private static final int TASKS = 20;

  private SmallFiles() {}

  public static void main(String[] args) {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark.range(0, FILES, 1, TASKS).write().option("maxRecordsPerFile", 1).parquet(args[0]);
      String[] files = spark.read().parquet(args[0]).inputFiles();
      long rows = spark.read().parquet(args[0]).distinct().count();
      System.out.println(rows + " rows in " + files.length + " files");
    }
  }
}
