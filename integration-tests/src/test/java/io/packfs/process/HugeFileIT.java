package io.packfs.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.packfs.harness.Driver;
import io.packfs.harness.Sandbox;
import io.packfs.harness.Store;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class HugeFileIT {
  private static final long GIB = 1L << 30;

  @RegisterExtension final Sandbox sandbox = new Sandbox();

  @Test
  void aFilePast4GibStreamsInAndOutOfASmallHeap() throws Exception {
    long length = 4 * GIB + 1_000_003;
    Store store = sandbox.newStore();
    Driver writer = sandbox.newMachine(store).driver();
    writer.write("/huge", length).output();
    writer.exit();

    Driver reader = sandbox.newMachine(store).driver();
    assertThat(reader.checkFrom("/huge", 4 * GIB + 7)).isEqualTo(length);
    assertThat(reader.survey()).isEqualTo(Map.of("/huge", length));
  }
}
