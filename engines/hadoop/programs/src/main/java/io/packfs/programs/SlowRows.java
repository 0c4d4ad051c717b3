package io.packfs.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * Runs a job for each output directory on its input, and answers with its state. Each line of the
 * file in its argument is a task, which slowly writes that range of numbers, one to a file.
 */
public final class SlowRows {
  private SlowRows() {}

  /** Its line has the first number, and the one after the last. */
  public static final class Writer extends Mapper<LongWritable, Text, NullWritable, NullWritable> {
    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] range = line.toString().split(" ", 2);
      for (int row = Integer.parseInt(range[0]); row < Integer.parseInt(range[1]); row++) {
        Path file = new Path(FileOutputFormat.getWorkOutputPath(context), "row-" + row);
        try (OutputStream out = file.getFileSystem(context.getConfiguration()).create(file)) {
          out.write((row + "\n").getBytes(UTF_8));
        }
        Thread.sleep(100);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    BufferedReader outputs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String output = outputs.readLine(); output != null; output = outputs.readLine()) {
      Job job = Job.getInstance(new Configuration());
      job.setJarByClass(SlowRows.class);
      job.setInputFormatClass(NLineInputFormat.class);
      job.setMapperClass(Writer.class);
      job.setNumReduceTasks(0);
      NLineInputFormat.addInputPath(job, new Path(args[0]));
      FileOutputFormat.setOutputPath(job, new Path(output));
      job.waitForCompletion(true);
      System.out.println(job.getJobState());
    }
  }
}
