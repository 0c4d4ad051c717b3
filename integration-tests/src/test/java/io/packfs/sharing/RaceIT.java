package io.packfs.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Contents;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The racers also race to create the volume and to host it. A file's length names its writer. */
class RaceIT {
  private static final int RACERS = 8;
  private static final int NAMES = 25;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private final List<Child> racers = new ArrayList<>();
  private int rounds;

  @Test
  void eachNameHasOneWinnerAndLosersKeepTheirSources() throws Exception {
    Store store = Store.onS3();
    for (int racer = 0; racer < RACERS; racer++) {
      racers.add(sandbox.newMachine(store).start(Racer.class, Long.toString(lengthOf(racer))));
    }

    Map<String, Long> expected = new HashMap<>();
    for (int name = 0; name < NAMES; name++) {
      assertThat(race("prepare " + name)).containsOnly("true");
      expected.put("/created/" + name, lengthOf(winnerOf("create " + name)));
      int winner = winnerOf("rename " + name);
      for (int racer = 0; racer < RACERS; racer++) {
        String path = racer == winner ? "/renamed/" + name : source(name + "", lengthOf(racer));
        expected.put(path, lengthOf(racer));
      }
    }
    for (Child racer : racers) {
      racer.finish().output();
    }

    assertThat(sandbox.newMachine(store).driver().survey()).isEqualTo(expected);
  }

  private int winnerOf(String command) throws IOException {
    List<String> answers = race(command);
    assertThat(answers).as(command).containsOnly("true", "false").containsOnlyOnce("true");
    return answers.indexOf("true");
  }

  private List<String> race(String command) throws IOException {
    int round = rounds++;
    List<Child> startingOrder = new ArrayList<>(racers);
    Collections.rotate(startingOrder, round);
    for (Child racer : startingOrder) {
      racer.send((command + "\n").getBytes(UTF_8));
    }
    List<String> answers = new ArrayList<>();
    for (Child racer : racers) {
      answers.add(racer.awaitLines(lines -> lines.size() > round).get(round));
    }
    return answers;
  }

  private static long lengthOf(int racer) {
    return 100 + racer;
  }

  private static String source(String name, long length) {
    return Racer.source(name, length).toString();
  }

  /** Answers each command with whether it took effect. */
  static final class Racer {
    public static void main(String[] args) throws IOException {
      long length = Long.parseLong(args[0]);
      FileSystem fs = FileSystem.get(new Configuration());
      fs.mkdirs(new Path("/renamed"));
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        String name = line.split(" ")[1];
        System.out.println(
            switch (line.split(" ")[0]) {
              case "prepare" -> create(fs, source(name, length), length);
              case "create" -> create(fs, new Path("/created/" + name), length);
              default -> fs.rename(source(name, length), new Path("/renamed/" + name));
            });
      }
    }

    static Path source(String name, long length) {
      return new Path("/sources/" + name + "." + length);
    }

    private static boolean create(FileSystem fs, Path file, long length) throws IOException {
      try (OutputStream out = fs.create(file, false)) {
        new Contents(file).write(out, 0, length);
        return true;
      } catch (FileAlreadyExistsException lost) {
        return false;
      }
    }
  }
}
