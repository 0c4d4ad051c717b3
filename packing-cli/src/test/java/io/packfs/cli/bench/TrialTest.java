package io.packfs.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.cli.bench.Measurement.Step;
import io.packfs.cli.console.Progress;
import io.packfs.config.Keys;
import io.packfs.config.Settings;
import io.packfs.config.Tariff;
import io.packfs.metrics.Request;
import io.packfs.metrics.RequestCounts;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrialTest {
  private final Limits limits = new Limits();
  private final Map<String, byte[]> kept = new ConcurrentHashMap<>();
  private final RequestCounts requests = new RequestCounts();
  private String misplaced = "";

  /** It bills one PUT, in its flush. */
  private final class InMemory implements Layout {
    @Override
    public String name() {
      return "memory";
    }

    @Override
    public void writeFile(long number, byte[] bytes) {
      kept.put("file" + number, bytes);
    }

    @Override
    public byte[] readFile(long number) {
      return read("file", number);
    }

    @Override
    public int partThreads() {
      return 2;
    }

    @Override
    public void writePart(long number, byte[] bytes) {
      kept.put("part" + number, bytes);
    }

    @Override
    public byte[] readPart(long number, int length) {
      return read("part", number);
    }

    @Override
    public void flush() {
      requests.record(Request.PUT, "blob");
    }

    @Override
    public RequestCounts requests() {
      return requests;
    }

    @Override
    public void close() {}

    private byte[] read(String kind, long number) {
      return kept.get(kind + (misplaced.equals(kind + number) ? 0 : number));
    }
  }

  @Test
  void eachStepCountsItsOwnBytesAndItsFlush() throws IOException {
    List<Measurement> steps = run();

    assertThat(steps).extracting(each -> each.step).containsExactly(Step.values());
    assertThat(steps)
        .extracting(each -> each.bytes)
        .containsExactly(17L << 20, 17L << 20, 80L << 10, 80L << 10, 80L << 10);
    assertThat(steps)
        .extracting(each -> each.dollarsAFile() > 0)
        .containsExactly(true, false, true, false, false);
  }

  @ParameterizedTest
  @ValueSource(strings = {"file7", "part1"})
  void aStoreThatReturnsAnothersBytesEndsTheRun(String key) {
    misplaced = key;

    assertThatThrownBy(this::run).hasMessageContaining("not those written");
  }

  private List<Measurement> run() throws IOException {
    limits.files = 10;
    Tariff tariff =
        Settings.of("test", Map.of("fs.pack.store", "s3://bucket")).get(Keys.PRICE_STANDARD);
    try (Progress progress = Progress.start("Testing", "file")) {
      return new Trial(toWrite -> new InMemory(), limits, tariff, progress, () -> false)
          .run(17 << 20).values().stream().toList();
    }
  }
}
