package io.packfs.store;

import io.packfs.harness.Machine;
import io.packfs.harness.Ports;
import io.packfs.testkit.S3Server;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

class SeaweedStoreIT extends OtherStoreContract {
  /** It lists {@code a/b} before {@code a-b}, as S3 does not. No volume has such a pair. */
  @Override
  List<String> keysInOrder() {
    return List.of("a/b/c", "a/b0", "a/c", "a0", "b/a");
  }

  @Override
  Map<String, String> start(Machine server) throws Exception {
    int port = Ports.free();
    int master = Ports.free();
    int masterCalls = Ports.free();
    Map<String, String> store = S3Server.properties("http://127.0.0.1:" + port, "s3://bucket");
    String otherPorts =
        Stream.of(
                "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc")
            .map(name -> "-" + name + "=" + Ports.free())
            .collect(Collectors.joining(" "));
    server.shell(
        """
        exec %s/bin/weed server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false \
          -master.port=%d -master.port.grpc=%d -master.volumeSizeLimitMB=256 -volume.max=100 \
          -s3 -s3.port=%d -s3.port.iceberg=0 %s
        """
            .formatted(TOOLS, master, masterCalls, port, otherPorts),
        Map.of(
            "AWS_ACCESS_KEY_ID", store.get("fs.pack.s3.access.key"),
            "AWS_SECRET_ACCESS_KEY", store.get("fs.pack.s3.secret.key")));
    Ports.awaitOpen(port);
    server
        .shell(
            "echo s3.bucket.create -name bucket | %s/bin/weed shell -master=127.0.0.1:%d.%d"
                .formatted(TOOLS, master, masterCalls),
            Map.of())
        .finish()
        .output();
    return store;
  }
}
