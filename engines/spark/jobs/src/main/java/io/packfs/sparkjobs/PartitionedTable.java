package io.packfs.sparkjobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.expr;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * {@code write|query PATH FILES}: a table of Parquet files of about 8 KiB, in which each task has
 * one file in each partition. 10,000 files are 100 tasks and 100 partitions. It prints the
 * nanoseconds from a started Spark to a closed file system.
 */
public final class PartitionedTable {
  private static final long ROWS_A_FILE = 100;
  private static final String PAYLOAD = "unhex(sha2(string(id), 512))";
  private static final Pattern COMMITTER = Pattern.compile("\"committer\"\\s*:\\s*\"(\\w+)\"");

  private final SparkSession spark;
  private final String path;
  private final long files;
  private final long rows;
  private final long partitions;

  private PartitionedTable(SparkSession spark, String path, long files) {
    this.spark = spark;
    this.path = path;
    this.files = files;
    this.rows = files * ROWS_A_FILE;
    this.partitions = (long) Math.ceil(Math.sqrt((double) files));
  }

  public static void main(String[] args) throws IOException {
    if (args.length != 3 || !List.of("write", "query").contains(args[0])) {
      throw new IllegalArgumentException("The arguments are write|query PATH FILES");
    }
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      PartitionedTable table = new PartitionedTable(spark, args[1], Long.parseLong(args[2]));
      long start = System.nanoTime();
      try (FileSystem fs =
          new Path(args[1]).getFileSystem(spark.sparkContext().hadoopConfiguration())) {
        if (args[0].equals("write")) {
          table.write();
        } else {
          table.query();
          table.checkCommitter(fs);
        }
      }
      System.out.println(System.nanoTime() - start);
    }
  }

  private void write() {
    long rowsATask = partitions * ROWS_A_FILE;
    int tasks = Math.toIntExact((rows + rowsATask - 1) / rowsATask);
    spark
        .range(0, rows, rowsATask, tasks)
        .select(
            expr("explode(sequence(id, least(id + " + rowsATask + ", " + rows + ") - 1)) AS id"))
        .selectExpr("id", PAYLOAD + " AS payload", partition() + " AS part")
        .write()
        .partitionBy("part")
        .parquet(path);
  }

  /** Reads every byte of every row. */
  private void query() {
    Dataset<Row> table = spark.read().parquet(path);
    Row found =
        table
            .selectExpr(
                "count(*)",
                "sum(id)",
                "count_if(payload = " + PAYLOAD + " AND part = " + partition() + ")")
            .first();
    expect("files", files, (long) table.inputFiles().length);
    expect("rows", rows, found.get(0));
    expect("sum of ids", rows * (rows - 1) / 2, found.get(1));
    expect("intact rows", rows, found.get(2));
  }

  /** Spark falls back on the classic committer silently, which leaves {@code _SUCCESS} empty. */
  private void checkCommitter(FileSystem fs) throws IOException {
    try (InputStream success = fs.open(new Path(path, "_SUCCESS"))) {
      Matcher named = COMMITTER.matcher(new String(success.readAllBytes(), UTF_8));
      expect(
          "committer",
          fs.getConf().get("fs.s3a.committer.name"),
          named.find() ? named.group(1) : "file");
    }
  }

  private String partition() {
    return "id DIV " + ROWS_A_FILE + " % " + partitions;
  }

  private void expect(String what, Object expected, Object found) {
    if (!expected.equals(found)) {
      throw new IllegalStateException(
          "The " + what + " of " + path + " should be " + expected + ", not " + found);
    }
  }
}
