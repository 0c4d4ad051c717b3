package io.packfs.sparkjobs;

import java.util.List;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Adds up the task metrics that Spark's UI shows. */
final class TaskTotals extends SparkListener {
  private long bytesRead;
  private long bytesWritten;
  private long failures;

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd end) {
    if (end.taskInfo().successful()) {
      bytesRead += end.taskMetrics().inputMetrics().bytesRead();
      bytesWritten += end.taskMetrics().outputMetrics().bytesWritten();
    } else {
      failures++;
    }
  }

  /** The bytes read, the bytes written and the failed tasks, since the last call. */
  synchronized List<String> takeAll() {
    List<String> totals =
        List.of(Long.toString(bytesRead), Long.toString(bytesWritten), Long.toString(failures));
    bytesRead = 0;
    bytesWritten = 0;
    failures = 0;
    return totals;
  }
}
