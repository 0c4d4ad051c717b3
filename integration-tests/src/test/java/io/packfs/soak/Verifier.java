package io.packfs.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A child that checks the output of each job that its input names, and prints how many. */
final class Verifier {
  private Verifier() {}

  public static void main(String[] args) throws IOException {
    List<String> jobs =
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().toList();
    FileSystem fs = FileSystem.get(new Configuration());
    for (String job : jobs) {
      Jobs.check(fs, new Path(job));
      fs.open(new Path(job, "_SUCCESS")).close();
    }
    System.out.println(jobs.size());
  }
}
