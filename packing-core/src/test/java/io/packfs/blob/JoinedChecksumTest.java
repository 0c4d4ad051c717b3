package io.packfs.blob;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.util.Random;
import org.junit.jupiter.api.Test;

class JoinedChecksumTest {
  @Test
  void itIsTheChecksumOfAllTheBytesWhereverTheyAreCut() {
    Random random = new Random(1);
    byte[] bytes = new byte[1 << 20];
    random.nextBytes(bytes);
    for (int longest : new int[] {300, Checksums.BLOCK_BYTES, bytes.length}) {
      JoinedChecksum joined = new JoinedChecksum();
      int start = 0;
      while (start < bytes.length) {
        int length = Math.min(bytes.length - start, random.nextInt(longest));
        joined.add(Checksums.describe(start, ByteString.copyFrom(bytes, start, length)));
        start += length;
      }
      assertThat(joined.value()).isEqualTo(Checksums.of(bytes, 0, bytes.length));
    }
  }
}
