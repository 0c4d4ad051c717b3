package io.packfs.sparkjobs;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQueryException;
import org.apache.spark.sql.streaming.Trigger;

/** What a test can ask of a {@link Console}. */
final class Commands {
  private final SparkSession spark;
  private final TaskTotals totals = new TaskTotals();

  Commands(SparkSession spark) {
    this.spark = spark;
    spark.sparkContext().addSparkListener(totals);
    Mishaps.register(spark);
  }

  List<String> run(String verb, List<String> args)
      throws IOException, StreamingQueryException, TimeoutException {
    switch (verb) {
      case "sql":
        return spark.sql(args.get(0)).collectAsList().stream()
            .map(row -> row.mkString(","))
            .collect(toList());
      case "write":
        write(args.get(0), args.get(1), args.get(2), args.get(3), args.subList(4, args.size()));
        return List.of();
      case "stream":
        stream(args.get(0), args.get(1), args.get(2));
        return List.of();
      case "create":
        create(new Path(args.get(0)));
        return List.of();
      case "files":
        return files(new Path(args.get(0)), "");
      case "totals":
        spark.sparkContext().listenerBus().waitUntilEmpty();
        return totals.takeAll();
      default:
        throw new IllegalArgumentException("No such command: " + verb);
    }
  }

  /** Each option is KEY=VALUE: the column to partitionBy, or any of Spark's or Hadoop's. */
  private void write(String format, String mode, String path, String query, List<String> options) {
    DataFrameWriter<Row> writer = spark.sql(query).write().format(format).mode(mode);
    for (String option : options) {
      String[] pair = option.split("=", 2);
      writer =
          pair[0].equals("partitionBy")
              ? writer.partitionBy(pair[1])
              : writer.option(pair[0], pair[1]);
    }
    writer.save(path);
  }

  /** Copies the ids that it has not seen before, with one batch for each JSON file of the input. */
  private void stream(String input, String root, String idExpression)
      throws StreamingQueryException, TimeoutException {
    // Not as an option of the writer, whose method has another signature in Spark 4.
    SparkSession session = spark.newSession();
    session.conf().set("spark.sql.streaming.checkpointLocation", root);
    Mishaps.register(session);
    session
        .readStream()
        .schema("id long")
        .option("maxFilesPerTrigger", 1)
        .json(input)
        .dropDuplicates()
        .selectExpr(idExpression + " AS id")
        .writeStream()
        .format("parquet")
        .queryName("checkpoint")
        .trigger(Trigger.AvailableNow())
        .start(root + "/out")
        .awaitTermination();
  }

  private void create(Path file) throws IOException {
    try (FSDataOutputStream out = fileSystem(file).create(file)) {
      out.writeUTF(file.getName());
    }
  }

  /** Two fields for each file under the directory: its relative path, and its length. */
  private List<String> files(Path directory, String prefix) throws IOException {
    List<String> fields = new ArrayList<>();
    for (FileStatus status : fileSystem(directory).listStatus(directory)) {
      String name = prefix + status.getPath().getName();
      fields.addAll(
          status.isDirectory()
              ? files(status.getPath(), name + "/")
              : List.of(name, Long.toString(status.getLen())));
    }
    return fields;
  }

  private FileSystem fileSystem(Path path) throws IOException {
    return path.getFileSystem(spark.sparkContext().hadoopConfiguration());
  }
}
