package io.packfs.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A process of a trial. Lines that hold its marker are answers; the rest go to standard error. */
public final class Child {
  private static final int PATIENCE_MINUTES = 30;

  final Process process;
  private final String name;
  private final PrintStream input;

  /** An empty one follows the last. */
  private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();

  Child(String name, ProcessBuilder command, String marker) throws IOException {
    this.name = name;
    process = command.redirectErrorStream(true).start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
    new Thread(() -> pump(marker), name).start();
  }

  public void tell(String line) {
    input.println(line);
  }

  /** Waits for the next line with the marker, and returns what follows that. */
  public String answer() throws IOException, InterruptedException {
    Optional<String> answer = answers.poll(PATIENCE_MINUTES, TimeUnit.MINUTES);
    if (answer == null) {
      throw new IOException(name + " gave no answer in " + PATIENCE_MINUTES + " minutes");
    }
    if (answer.isEmpty()) {
      throw new IOException(name + " ended with status " + process.waitFor() + ", and no answer");
    }
    return answer.get();
  }

  /** Closes its input, and throws unless it then exits with status 0. */
  public void awaitSuccess() throws IOException, InterruptedException {
    input.close();
    if (!process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES)) {
      throw new IOException(name + " did not exit in " + PATIENCE_MINUTES + " minutes");
    }
    if (process.exitValue() != 0) {
      throw new IOException(name + " failed with status " + process.exitValue());
    }
  }

  private void pump(String marker) {
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(process.getInputStream(), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int at = line.indexOf(marker);
        if (at < 0) {
          System.err.println(name + ": " + line);
        } else {
          answers.add(Optional.of(line.substring(at + marker.length())));
        }
      }
    } catch (IOException e) {
      System.err.println(name + ": " + e);
    } finally {
      answers.add(Optional.empty());
    }
  }
}
