package io.packfs.programs.flink;

import java.io.OutputStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.plugin.PluginUtils;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.util.ExceptionUtils;

/**
 * A cluster in one JVM, with a job that counts its rows by their last digit and writes each count.
 * It takes a step, the output, the number of rows and a savepoint, and Flink's settings as system
 * properties. It says when it has done the step, and then waits to be killed.
 */
public final class Counter {
  private static final int ROWS_A_SECOND = 50;
  private static final JobID JOB = new JobID(1, 1);

  private Counter() {}

  /** A count that came twice or never shows a fault of the state, or of the sink. */
  private static final class Count extends RichMapFunction<Long, String>
      implements CheckpointListener {
    private static final long serialVersionUID = 1L;

    @Override
    public String map(Long row) throws Exception {
      ValueState<Long> count =
          getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.LONG));
      count.update(count.value() == null ? 0 : count.value() + 1);
      return String.valueOf(count.value() * 10 + row % 10);
    }

    @Override
    public void notifyCheckpointComplete(long id) {
      System.out.println("checkpoint " + id);
    }
  }

  public static void main(String[] args) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println(ExceptionUtils.stringifyException(failure));
              Runtime.getRuntime().halt(1); // The cluster's threads would go on.
            });
    Configuration conf = new Configuration();
    System.getProperties().forEach((key, value) -> conf.setString((String) key, (String) value));
    FileSystem.initialize(conf, PluginUtils.createPluginManagerFromRootFolder(conf));
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(conf)
                .setNumSlotsPerTaskManager(2)
                .withRandomPorts()
                .build());
    cluster.start();
    JobGraph job = job(conf, new Path(args[1]), Long.parseLong(args[2]));
    if (args[0].equals("start")) {
      cluster.submitJob(job).get();
    } else if (args[0].equals("stop")) {
      // High availability has brought the job back.
      System.in.read();
      String savepoint =
          cluster.stopWithSavepoint(JOB, args[3], false, SavepointFormatType.CANONICAL).get();
      System.out.println("savepoint " + savepoint);
    } else {
      job.setJobID(new JobID());
      job.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(args[3]));
      cluster.executeJobBlocking(job);
      System.out.println("finished");
    }
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  private static JobGraph job(Configuration conf, Path output, long rows) {
    StreamExecutionEnvironment flink = new StreamExecutionEnvironment(conf).setParallelism(2);
    DataGeneratorSource<Long> source =
        new DataGeneratorSource<>(
            row -> row, rows, RateLimiterStrategy.perSecond(ROWS_A_SECOND), Types.LONG);
    flink
        .fromSource(source, WatermarkStrategy.noWatermarks(), "rows")
        .keyBy(row -> row % 10, Types.LONG)
        .map(new Count())
        .sinkTo(
            FileSink.forRowFormat(output, new SimpleStringEncoder<String>())
                .withBucketAssigner(new BasePathBucketAssigner<>())
                .build());
    JobGraph job = flink.getStreamGraph().getJobGraph();
    job.setJobID(JOB);
    return job;
  }
}
