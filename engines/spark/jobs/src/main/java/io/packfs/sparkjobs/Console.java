package io.packfs.sparkjobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * Runs each line of its input as one of the {@link Commands}, in a thread of its own. An answer is
 * one line: the command's number, "ok" or "failed", then its rows or its stack trace. Tabs separate
 * the fields of both.
 */
public final class Console {
  private Console() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      Commands commands = new Commands(spark);
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      int count = 0;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        int number = count++;
        List<String> words = List.of(line.split("\t", -1));
        new Thread(() -> System.out.println(number + "\t" + answer(commands, words))).start();
      }
    }
  }

  private static String answer(Commands commands, List<String> words) {
    try {
      StringBuilder answer = new StringBuilder("ok");
      for (String row : commands.run(words.get(0), words.subList(1, words.size()))) {
        answer.append('\t').append(row);
      }
      return answer.toString();
    } catch (Exception | LinkageError e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return "failed\t" + trace.toString().replace('\t', ' ').replace('\n', '\t');
    }
  }
}
