package io.packfs.fuzz;

import com.google.protobuf.ByteString;
import io.packfs.error.PackException;
import io.packfs.protocol.Calls;
import io.packfs.protocol.Request;
import io.packfs.testkit.Target;
import java.io.IOException;
import java.util.List;

/** A run of requests, as the master and the worker get them from the wire. */
final class RequestTarget implements Target {
  @Override
  public List<byte[]> seeds() throws IOException {
    return Sessions.record().stream()
        .map(
            rig ->
                Target.input(
                    0, Records.join(rig.requests.stream().map(Request::toByteString).toList())))
        .toList();
  }

  @Override
  public void run(byte mode, byte[] bytes) throws IOException {
    Rig rig = new Rig();
    rig.restart();
    for (ByteString request : Records.split(bytes)) {
      Tour.attempt(() -> Calls.serve(rig, ByteString.EMPTY, request));
    }
    try {
      rig.restart().list("/", "");
    } catch (PackException e) {
      throw new AssertionError("A request left a volume that does not open", e);
    }
  }
}
