package io.packfs.error;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchException;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailuresTest {
  @Test
  void aReasonNamesNoClassAndNoPath(@TempDir Path directory) throws IOException {
    Path file = Files.createFile(directory.resolve("file"));

    assertThat(reasonOf(() -> Files.readString(directory.resolve("missing"))))
        .isEqualTo("No such file or directory");
    assertThat(reasonOf(() -> Files.createDirectories(file))).isEqualTo("A file is in the way");
    assertThat(reasonOf(() -> Files.createFile(file.resolve("child"))))
        .isEqualTo("Not a directory");
    assertThat(Failures.reasonOf(new AccessDeniedException("/path")))
        .isEqualTo("Permission denied");
  }

  private static String reasonOf(ThrowingCallable call) {
    return Failures.reasonOf(catchException(call));
  }
}
