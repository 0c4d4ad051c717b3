package io.packfs.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CrewTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = "READ_.*")
  void everyOrderReadsEachFileAndNoticesOneThatHoldsAnothersBytes(Job.Verb read) throws Exception {
    assertThat(run(Job.Verb.CREATE, 100, 20)).isEqualTo(100);
    assertThat(run(read, 100, 20)).isEqualTo(100);

    Files.write(file(77), Files.readAllBytes(file(78)));

    assertThatThrownBy(() -> run(read, 100, 20)).hasMessageContaining(Layout.path("/t", 77));
  }

  @Test
  void aScanNoticesAFileThatIsNotListed() throws Exception {
    run(Job.Verb.CREATE, 100, 20);
    Files.delete(file(5));

    assertThatThrownBy(() -> run(Job.Verb.READ_AS_LISTED, 100, 20))
        .hasMessageContaining("lists 99 files");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8192, 600_000})
  void aReadNoticesAChangedAMissingAndAnExtraLastByte(int bytes) throws Exception {
    run(Job.Verb.CREATE, 1, bytes);
    assertThat(run(Job.Verb.READ_AS_WRITTEN, 1, bytes)).isEqualTo(1);
    byte[] good = Files.readAllBytes(file(0));
    byte[] changed = good.clone();
    changed[bytes - 1] ^= 1;

    for (byte[] bad :
        List.of(changed, Arrays.copyOf(good, bytes - 1), Arrays.copyOf(good, bytes + 1))) {
      Files.write(file(0), bad);
      assertThatThrownBy(() -> run(Job.Verb.READ_AS_WRITTEN, 1, bytes))
          .hasMessageContaining("does not hold what was written");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 31, 32, 31_999, 32_000, 9_999_999})
  void aPathGivesBackItsNumberAndTheNextFileIsInAnotherDirectory(long number) {
    String[] names = Layout.path("t", number).split("/");

    assertThat(Layout.number(names[1], names[2])).isEqualTo(number);
    assertThat(Layout.path("t", number + 1)).doesNotStartWith("t/" + names[1] + "/");
  }

  private long run(Job.Verb verb, int files, int bytes) throws Exception {
    return new Crew(new NioStorage(dir.toUri()), new Job(verb, "/t").files(files, bytes)).run();
  }

  private Path file(long number) {
    return dir.resolve(Layout.path("t", number));
  }
}
