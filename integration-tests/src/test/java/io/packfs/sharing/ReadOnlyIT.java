package io.packfs.sharing;

import static io.packfs.harness.Child.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.packfs.harness.Driver;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A client that works from the bucket alone. */
class ReadOnlyIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  private final Store store = Store.onS3();

  @Test
  void itNeedsNoMasterWritesNothingAndFollowsTheJournal() throws Exception {
    Driver first = sandbox.newMachine(store).driver();
    first.write("/old", 100).output();
    first.exit();
    List<String> objects = store.keys("");

    Driver reader =
        sandbox
            .newMachine(store)
            .set("fs.pack.read.only", "true")
            .set("fs.pack.flush.interval", "200ms")
            .driver();
    assertThat(reader.survey()).isEqualTo(Map.of("/old", 100L));
    assertThat(reader.write("/refused", 1).error()).contains("fs.pack.read.only");
    assertThat(reader.fs("-mkdir", "/refused").error()).contains("fs.pack.read.only");
    assertThat(reader.fs("-rm", "/old").error()).contains("fs.pack.read.only");
    assertThat(store.keys("")).isEqualTo(objects);

    Driver second = sandbox.newMachine(store).driver();
    second.fs("-rm", "/old").output();
    second.writeAndSync("/new", 200).output();
    second.exit();
    await().atMost(PATIENCE).until(() -> reader.fs("-test", "-e", "/old").status() != 0);
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(reader.survey()).isEqualTo(Map.of("/new", 200L)));

    assertThat(reader.storeWrites()).isZero();
    objects = store.keys("");
    reader.exit();
    assertThat(store.keys("")).isEqualTo(objects);
  }
}
