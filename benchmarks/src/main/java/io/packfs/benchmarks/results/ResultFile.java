package io.packfs.benchmarks.results;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Results as lines of JSON, each appended as soon as it is known. */
public final class ResultFile {
  private static final Gson JSON = new Gson();

  private final Path file;

  public ResultFile(Path directory) {
    file = directory.resolve("results.jsonl");
  }

  /** {@code rig} describes the machine, the JVM and the proxy. */
  public void append(Result result, String rig) throws IOException {
    result.rig = rig;
    Files.createDirectories(file.toAbsolutePath().getParent());
    Files.writeString(
        file, JSON.toJson(result) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  public List<Result> read() throws IOException {
    if (!Files.exists(file)) {
      throw new IOException(file + " does not exist. Give --out the directory of an earlier run.");
    }
    List<Result> results = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      try {
        if (!line.isBlank()) {
          results.add(JSON.fromJson(line, Result.class));
        }
      } catch (JsonParseException e) {
        throw new IOException(file + " has a line that is not a result. Delete it: " + line, e);
      }
    }
    return results;
  }
}
