package io.packfs.testkit;

import static io.packfs.testkit.Checks.assertFails;

import io.packfs.error.PackException.Kind;
import java.io.IOException;

/** One engine's last call. */
public enum CommitStyle {
  STAGING(process -> process.client.delete("/out/_temporary", true), null),
  SPARK_STAGING(process -> process.client.delete("/out/.spark-staging-7f", true), null),
  HIVE_STAGING(process -> process.client.delete("/out/.hive-staging_hive_1", true), null),
  MARKER(process -> process.write("/out/_SUCCESS", 0), "/out/_SUCCESS"),
  FLINK("/job", process -> process.write("/job/chk-3/_metadata", 9), "/job/chk-3/_metadata"),
  DELTA("/out/_delta_log/00000000000000000001.json"),
  ICEBERG("/out/metadata/v2.metadata.json"),
  STREAM("/out/_spark_metadata/9.compact"),
  PAIMON("/out/snapshot/snapshot-3"),
  HUDI("/out/.hoodie/timeline/20260101_20260102.deltacommit"),
  DISTCP(
      "/._WIP_copy1",
      process -> {
        process.makeDirectory("/._WIP_copy1");
        process.rename("/._WIP_copy1", "/copy");
      },
      "/copy");

  private interface LastCall {
    void run(TestClient process) throws IOException;
  }

  private final LastCall call;

  /** The file by which others see that the job is done, if there is one. */
  public final String published;

  /** Where the job's tasks write. */
  public final String output;

  CommitStyle(LastCall call, String published) {
    this("/out", call, published);
  }

  CommitStyle(String output, LastCall call, String published) {
    this.output = output;
    this.call = call;
    this.published = published;
  }

  CommitStyle(String log) {
    this(
        process -> {
          process.write(log + ".tmp", 9);
          process.rename(log + ".tmp", log);
        },
        log);
  }

  public void run(TestClient driver) throws IOException {
    call.run(driver);
  }

  public void assertRefused(Machines volume, TestClient driver) {
    assertFails(Kind.DATA_LOST, () -> volume.run(() -> run(driver)))
        .hasMessageContaining("Rerun the job");
    if (published != null) {
      assertFails(Kind.NOT_FOUND, () -> driver.client.status(published));
    }
  }
}
