package io.packfs.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Child;
import io.packfs.harness.Driver;
import io.packfs.harness.Machine;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import io.packfs.store.ObjectStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the page says of a volume on S3, as one thing after another goes wrong. */
class TroubledPageIT {
  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void itTellsOfALostWorkerItsFilesAndAStoreThatIsGone() throws Exception {
    Store store = Store.onS3();
    Machine host = sandbox.newMachine(store).set("fs.pack.max.lag", "24s");
    Child master = host.set("fs.pack.web.port", "0").master();
    Machine node = sandbox.newMachine(store).neverFlushing();
    Child worker = node.worker();
    Driver writer = node.driver();

    try (Browser browser = new Browser(sandbox.newDirectory())) {
      browser.open(MonitoringIT.linkOf(master));
      browser.awaitText("#health", "Healthy");
      writer.write("/out/part", 1000).output();
      writer.child().kill();
      worker.kill();
      browser.awaitText("#writers", "Process " + writer.child().pid());

      browser.awaitText("#workers", "silent");
      browser.awaitText("#notices", "1 file is lost");
      assertThat(String.join("\n", browser.texts("#notices")))
          .contains("Lost: /out/part")
          .containsPattern("Worker \\p{XDigit}{16} at \\S+ is gone");
      assertThat(browser.evaluate("document.title").toString()).startsWith("Unwell");
      browser.awaitText("#unpushed-note", "1 file never reached the bucket");

      host.sync("--accept-loss").output();
      browser.awaitText("#notices", "1 file still cannot be read: /out/part");
      browser.awaitText("#health", "Healthy");

      try (ObjectStore bucket = store.open()) {
        bucket.delete("volume");
      }
      browser.awaitText("#notices", "packfs doctor");
      assertThat(browser.texts("#health")).doesNotContain("Healthy");
    }
  }
}
