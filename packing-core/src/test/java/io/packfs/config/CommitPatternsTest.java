package io.packfs.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.packfs.config.CommitPatterns.Use;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitPatternsTest {
  @ParameterizedTest
  @CsvSource({
    "/_temporary, STAGING",
    "/t/.spark-staging-1/_temporary, STAGING",
    "/t/_temporary/0/_temporary,",
    "/t/x_temporary,",
    "/t/_SUCCESS, MARKER",
    "/t/_SUCCESS/x,",
    "/t/_delta_log/0001.json, LOG",
    "/t/_delta_log/0001xjson,",
    "/t/_delta_log/.json,",
    "/t/_delta_log/_staged_commits/0001.9a-f.json, LOG",
    "/t/0001.json,",
    "/t/metadata/v1.gz.metadata.json, LOG",
    "/offsets/0, LOG",
    "/0,",
    "/c/chk-12/_metadata, LOG",
    "/t/delta_0000002_0000002_0000/bucket_00000_0, LOG",
    "/t/delete_delta_0000003_0000003_0000/bucket_00000_0, LOG",
    "/t/base_0000004/bucket_00000, LOG",
    "/t/delta_2024_01/part-0,",
    "/t/base_2024/part-0,",
    "/logs/presto-prod/2024-01-01-12-00,",
    "/._WIP_copy42, DRAFT",
    "/,"
  })
  void theDefaultsMatchWholeTrailingNames(String path, Use expected) throws BadValue {
    CommitPatterns patterns =
        CommitPatterns.parse(Keys.COMMIT_PATTERNS.defaultText().orElseThrow());

    for (Use use : Use.values()) {
      assertThat(patterns.is(use, path)).as("%s", use).isEqualTo(use == expected);
    }
  }

  @Test
  void aPatternOfVeryManyNamesDoesNotOverflowTheStack() throws BadValue {
    CommitPatterns patterns = CommitPatterns.parse("log:a" + "/a".repeat(20_000));

    assertThat(patterns.is(CommitPatterns.Use.LOG, "/a".repeat(20_001))).isTrue();
  }

  @Test
  void settingsReadTwiceAreEqual() throws IOException {
    assertThat(Settings.of("local", Map.of())).isEqualTo(Settings.of("local", Map.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"_SUCCESS", "end:_SUCCESS", "log:/a", "log:a//b", "log:a,"})
  void aMalformedEntryIsRefused(String text) {
    assertThatThrownBy(() -> CommitPatterns.parse(text)).isInstanceOf(BadValue.class);
  }
}
