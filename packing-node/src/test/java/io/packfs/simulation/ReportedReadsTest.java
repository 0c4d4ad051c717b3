package io.packfs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.blob.BlobId;
import io.packfs.blob.BlobLayout;
import io.packfs.config.StorageClass;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A job runs each day, writes that day's file, and reads some. */
class ReportedReadsTest extends Scenario {
  private static final int FILE_BYTES = 200_000;

  private interface Reads {
    boolean includes(int ageDays);
  }

  /** Requests cost so little that small files do for large ones. */
  @BeforeEach
  void setPrices() {
    cluster.set("tiering", "true");
    cluster.set("blob.size", "512k");
    cluster.set("price.standard", "storage=23,put=0.005,get=0.0004,retrieval=0,days=0");
    cluster.set("price.standard.ia", "storage=23,put=1,get=1,retrieval=0,days=0");
    cluster.set("price.glacier.ir", "storage=4,put=0.02,get=0.01,retrieval=30,days=0");
  }

  @Test
  void filesThatCoolMoveDownWhenTheyDo() throws IOException {
    runDays("life=100d,reads=0.1", 50, age -> age < 5);

    assertThat(classOf(49 - 3)).isEqualTo(StorageClass.STANDARD);
    assertThat(classOf(49 - 7)).isEqualTo(StorageClass.GLACIER_IR);
  }

  @Test
  void aWrongHintIsCorrectedForOldFilesAndForNewOnes() throws IOException {
    runDays("life=100d,reads=0.001", 1, age -> false);
    assertThat(classOf(0)).isEqualTo(StorageClass.GLACIER_IR);

    runDays("life=100d,reads=0.001", 20, age -> age % 2 == 1);

    assertThat(classOf(1)).isEqualTo(StorageClass.STANDARD);
    assertThat(classOf(19)).isEqualTo(StorageClass.STANDARD);
  }

  @Test
  void aHintStandsWhileNobodyReportsARead() throws IOException {
    runDays("life=100d,reads=0.1", 50, age -> false);

    assertThat(classOf(0)).isEqualTo(StorageClass.STANDARD);
  }

  private void runDays(String hint, int days, Reads reads) throws IOException {
    for (int day = 0; day < days; day++) {
      Process job = job("");
      job.run(client -> client.expect("/t", hint));
      job.write("/t/" + day, FILE_BYTES);
      job.sync();
      rest(5);
      for (int age = 0; age <= day; age++) {
        if (reads.includes(age)) {
          job.assertHas("/t/" + (day - age), FILE_BYTES);
        }
      }
      job.member.exit();
      rest(24 * 3600);
    }
  }

  private StorageClass classOf(int day) throws IOException {
    Process job = job("");
    BlobId blob =
        job.get(client -> client.client.status("/t/" + day).getExtents(0).getStored().getBlob());
    job.member.exit();
    return BlobLayout.readFooter(cluster.bucket.objects, blob).getFooter().getStorageClass();
  }
}
