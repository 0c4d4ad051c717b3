package io.packfs.store;

import io.packfs.harness.Machine;
import io.packfs.harness.Ports;
import java.util.Map;

class GcsStoreIT extends OtherStoreContract {
  @Override
  Map<String, String> start(Machine server) throws Exception {
    int port = Ports.free();
    server.shell(
        """
        mkdir -p data/bucket
        exec %s/bin/fake-gcs-server -scheme http -host 127.0.0.1 -port %d -backend memory \
          -data data -log-level error
        """
            .formatted(TOOLS, port),
        Map.of());
    Ports.awaitOpen(port);
    return Map.of(
        "fs.pack.store", "gs://bucket", "fs.pack.gcs.endpoint", "http://127.0.0.1:" + port);
  }
}
