package io.packfs.sparkjobs;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.types.DataTypes;

/** SQL functions that return their first argument, and upset the task that meets a given id. */
final class Mishaps {
  private static final long POLL_MILLIS = 20;

  private Mishaps() {}

  static void register(SparkSession spark) {
    UDF2<Long, Integer, Long> failOnceAt = Mishaps::failOnceAt;
    UDF3<Long, Integer, String, Long> waitAt = Mishaps::waitAt;
    spark.udf().register("fail_once_at", failOnceAt, DataTypes.LongType);
    spark.udf().register("wait_at", waitAt, DataTypes.LongType);
  }

  private static long failOnceAt(long id, int at) {
    if (id == at && TaskContext.get().attemptNumber() == 0) {
      throw new IllegalStateException("The first attempt fails at row " + id);
    }
    return id;
  }

  /** Waits until the local file exists. */
  private static long waitAt(long id, int at, String gate) throws InterruptedException {
    while (id == at && !Files.exists(Path.of(gate))) {
      Thread.sleep(POLL_MILLIS);
    }
    return id;
  }
}
