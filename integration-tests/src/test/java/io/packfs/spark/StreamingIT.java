package io.packfs.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stateful stream, with its checkpoint and its file sink on a volume, is killed in a batch. */
@Tag("engines")
@ResourceLock("engine")
class StreamingIT {
  private static final int BATCHES = 4;
  private static final int NEW_IDS_A_BATCH = 50;
  private static final String ROOT = Machine.VOLUME + "/stream";

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @ParameterizedTest
  @CsvSource({"SPARK_3,false", "SPARK_4,true"})
  void afterARestartEveryRowIsThereOnce(Release release, boolean stateIsLost) throws Exception {
    Path input = sandbox.newDirectory();
    for (int batch = 0; batch < BATCHES; batch++) {
      // Each repeats all earlier ids, so only the stream's state keeps them out.
      Rows.writeBatch(input, batch, Rows.ids(0, (batch + 1) * NEW_IDS_A_BATCH));
    }
    Machine machine = sandbox.newMachine(Store.onS3());
    Spark spark = new Spark(machine, release).withPackFs(Placement.JARS_OPTION);

    Session killed = spark.session();
    String stuckInTheThirdBatch =
        "wait_at(id, %d, '%s')".formatted(2 * NEW_IDS_A_BATCH, input.resolve("never"));
    Session.Job stream = killed.startStream("file:" + input, ROOT, stuckInTheThirdBatch);
    // Two files for each whole batch, and one that no batch has committed.
    stream.awaitFiles(
        ROOT, files -> files.stream().filter(name -> name.startsWith("out/part-")).count() > 4);
    assertThat(killed.files(ROOT + "/checkpoint"))
        .containsKeys("commits/1", "offsets/2")
        .doesNotContainKey("commits/2");
    killed.kill();
    if (stateIsLost) {
      machine.deleteState();
    }

    Session restarted = spark.session();
    String local = "file:" + sandbox.newDirectory();
    Session.Job resumed = restarted.startStream("file:" + input, ROOT, "id");
    restarted.startStream("file:" + input, local, "id").rows();
    resumed.rows();
    assertThat(restarted.read("parquet", ROOT + "/out"))
        .containsExactlyInAnyOrderElementsOf(Rows.ids(0, BATCHES * NEW_IDS_A_BATCH))
        .containsExactlyInAnyOrderElementsOf(restarted.read("parquet", local + "/out"));
  }
}
