package io.packfs.node.routing;

import io.packfs.env.Environment;
import io.packfs.node.trust.Peers;
import io.packfs.protocol.MirrorStream;
import io.packfs.protocol.Renewal;
import io.packfs.protocol.Standing;
import io.packfs.worker.Worker;

/** Keeps a worker outside the host on the mirrors that the master gives it. */
final class WorkersMirrors {
  private final Worker worker;
  private final MirrorStream.Source source;
  private volatile MirrorStream stream;

  WorkersMirrors(Environment env, Peers peers, Worker worker, long id) {
    this.worker = worker;
    this.source =
        new MirrorStream.Source(
            env,
            peers::at,
            message -> message.setWorker(id).setPushedPosition(worker.relay.pushedPosition()));
    this.stream = MirrorStream.ended(env);
    worker.relay.useMirrors(() -> stream);
  }

  void describe(Renewal.Builder renewal) {
    renewal.addAllMirrors(stream.clients()).setFailedMirror(stream.failedMirror());
  }

  /** One thread at a time. */
  void follow(Standing standing) {
    MirrorStream present = stream;
    if (!standing.getMirrorsUnsettled() && !present.goesTo(standing.getMirrorsList())) {
      stream = source.start(standing.getMirrorsList());
      present.stop();
      worker.hurry(); // The new mirrors lack what it holds.
    }
  }

  void stop() {
    stream.stop();
  }
}
