package io.packfs.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A process on a {@link Host}. It can be sent lines, and may answer each with one. */
final class Program {
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Process process;
  private final Path out;
  private final Path err;
  private int sent;

  Program(ProcessBuilder builder, Path logs) throws IOException {
    out = logs.resolve("out");
    err = logs.resolve("err");
    process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
  }

  /** All that it has printed, with one character for each byte. */
  String output() throws IOException {
    return Files.readString(out, ISO_8859_1) + Files.readString(err, ISO_8859_1);
  }

  Program awaitOutput(String text) {
    awaitWhileAlive(text, () -> output().contains(text));
    return this;
  }

  void send(String line) throws IOException {
    process.getOutputStream().write((line + "\n").getBytes(ISO_8859_1));
    process.getOutputStream().flush();
    sent++;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  boolean hasAnswered() throws IOException {
    return answers().size() >= sent;
  }

  /** Waits for the answer to the last line sent. */
  String answer() throws IOException {
    awaitWhileAlive("answer " + sent, this::hasAnswered);
    return answers().get(sent - 1);
  }

  String ask(String line) throws IOException {
    send(line);
    return answer();
  }

  /** Ends its input, and waits for its exit status. */
  int finish() throws IOException, InterruptedException {
    process.getOutputStream().close();
    boolean exited = process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(exited).as("the process did not exit: %s", output()).isTrue();
    return process.exitValue();
  }

  /** Sends SIGTERM, and waits for its exit status. */
  int stop() throws IOException, InterruptedException {
    process.destroy();
    return finish();
  }

  private List<String> answers() throws IOException {
    String text = Files.readString(out, ISO_8859_1);
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
  }

  private void awaitWhileAlive(String what, Callable<Boolean> condition) {
    await(what + ", in " + out.getParent())
        .atMost(PATIENCE)
        .failFast(() -> assertThat(process.isAlive()).as("it exited: %s", output()).isTrue())
        .until(condition);
  }
}
