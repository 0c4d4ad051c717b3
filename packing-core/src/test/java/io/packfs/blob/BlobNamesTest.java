package io.packfs.blob;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlobNamesTest {
  @ParameterizedTest
  @CsvSource({
    "10, 1700000000000, 0, blobs/000000000000000a-1700000000000-0.blob",
    "-1, 0, 5000000000, blobs/ffffffffffffffff-0-5000000000.blob"
  })
  void aKeyAndItsIdGiveEachOther(long worker, long millis, long footerOffset, String key) {
    BlobId id =
        BlobId.newBuilder()
            .setWorker(worker)
            .setTimestampMillis(millis)
            .setFooterOffset(footerOffset)
            .build();

    assertThat(BlobNames.key(id)).isEqualTo(key);
    assertThat(BlobNames.parse(key)).contains(id);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "blobs/",
        "blobs/a-1-2.blob",
        "blobs/000000000000000a-01-2.blob",
        "blobs/000000000000000a-1-2.blob.tmp",
        "blobs/000000000000000a-1-99999999999999999999.blob"
      })
  void otherKeysAreNotBlobs(String key) {
    assertThat(BlobNames.parse(key)).isEmpty();
  }
}
