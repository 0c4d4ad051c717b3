package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.harness.Wiretap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * What a whole application sends to S3, with default settings, from an empty bucket to its exit.
 */
@ResourceLock("engine")
class RequestCostIT {
  private static final String ENDPOINT = "fs.pack.s3.endpoint";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aThousandSmallFilesCostAtMostSixtyWritesAndListings() throws Exception {
    Store store = Store.onS3();
    try (Wiretap wiretap = new Wiretap(store.settings().get(ENDPOINT))) {
      Machine machine = sandbox.newMachine(store).set(ENDPOINT, wiretap.endpoint());
      Child job =
          new Spark(machine, Release.SPARK_3)
              .withPackFs(Placement.JARS_OPTION)
              .submit("io.packfs.sparkjobs.SmallFiles", Machine.VOLUME + "/out");

      assertThat(job.finish().lines()).containsExactly("1000 rows in 1000 files");
      // AWS, which charges for requests, is spared the race that a new volume holds elsewhere.
      Map<Boolean, List<String>> byRace =
          wiretap.writesAndListings().stream()
              .collect(Collectors.partitioningBy(line -> line.contains("/packfs-scratch/race-")));
      assertThat(byRace.get(true)).hasSize(20);
      assertThat(byRace.get(false)).hasSizeBetween(store.keys("").size(), 60);
    }
  }
}
