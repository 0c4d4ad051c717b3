package io.packfs.sparkjobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.expr;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Writer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * {@code write|query PATH FILES SECONDS}: a table of Parquet files of about 8 KiB, in which each
 * task has one file in each partition. 10,000 files are 100 tasks and 100 partitions.
 *
 * <p>So that its caller can time the step alone, it says the rows' size in bytes, waits for a line,
 * says "done" or, after SECONDS, "over", and exits at the end of its input.
 */
public final class PartitionedTable {
  private static final long ROWS_A_FILE = 100;
  private static final long ROW_BYTES = Long.BYTES + 512 / Byte.SIZE;

  /**
   * Parquet reckons with a whole row group for each open file, and warns when they outgrow the
   * heap.
   */
  private static final long ROW_GROUP_BYTES = 4 << 20;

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
    if (args.length != 4 || !List.of("write", "query").contains(args[0])) {
      throw new IllegalArgumentException("The arguments are write|query PATH FILES SECONDS");
    }
    BufferedReader caller = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (SparkSession spark = SparkSession.builder().appName(args[0]).getOrCreate()) {
      PartitionedTable table = new PartitionedTable(spark, args[1], Long.parseLong(args[2]));
      say(String.valueOf(table.rows * ROW_BYTES));
      caller.readLine();
      CompletableFuture.delayedExecutor(Long.parseLong(args[3]), TimeUnit.SECONDS)
          .execute(() -> say("over"));
      table.run(args[0]);
      say("done");
      caller.transferTo(Writer.nullWriter());
    }
  }

  private static void say(String news) {
    System.out.println("table: " + news);
  }

  /** Closing the file system puts its last flush inside the step. */
  private void run(String step) throws IOException {
    try (FileSystem fs = new Path(path).getFileSystem(spark.sparkContext().hadoopConfiguration())) {
      if (step.equals("write")) {
        write();
      } else {
        query();
        checkCommitter(fs);
      }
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
        .option("parquet.block.size", ROW_GROUP_BYTES)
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
