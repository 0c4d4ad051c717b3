package io.packfs.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.store.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;

/** What no process may print: a store's secret key, and any piece of its volume's secret. */
record Secrets(List<String> spellings) {
  private static final String KEY = "auth/secret";

  /** Longer than the volume's id, which is in the same object and is no secret. */
  private static final int PIECE_BYTES = 12;

  static Secrets of(Store.OnS3 store) throws IOException {
    List<String> spellings = new ArrayList<>();
    spellings.add(store.settings().get("fs.pack.s3.secret.key"));
    try (ObjectStore objects = store.open()) {
      byte[] stored =
          objects.stat(KEY).isPresent() ? objects.get(KEY, 0, ObjectStore.TO_END) : new byte[0];
      for (int start = 0; start + PIECE_BYTES <= stored.length; start++) {
        byte[] piece = Arrays.copyOfRange(stored, start, start + PIECE_BYTES);
        spellings.add(new String(piece, ISO_8859_1));
        spellings.add(HexFormat.of().formatHex(piece));
        spellings.add(HexFormat.of().withUpperCase().formatHex(piece));
        spellings.add(Base64.getEncoder().encodeToString(piece));
        spellings.add(Arrays.toString(piece).replaceAll("[\\[\\]]", ""));
      }
    }
    return new Secrets(spellings);
  }

  void assertNoneWasPrinted(List<Child> children) throws IOException {
    for (Child child : children) {
      assertThat(child.rawOutput())
          .as("the output of process %d", child.pid())
          .doesNotContain(spellings);
    }
  }
}
