package io.packfs.node;

import io.packfs.env.Environment;
import io.packfs.env.RetryLoop;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Role;
import io.packfs.rpc.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** A worker that outlives masters, and follows the volume from each to the next. */
final class WorkerDaemon implements Daemon {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);

  private final VolumeContext volume;
  private final Node node;
  private final StandaloneWorker post;
  private final Environment.Running beating;

  WorkerDaemon(VolumeContext volume, Transport transport) throws IOException {
    this.volume = volume;
    this.node = new Node(volume, Role.NEVER, transport);
    try {
      this.post = new StandaloneWorker(volume, node);
    } catch (IOException | RuntimeException | Error e) {
      try (Node closing = node) {
        throw e;
      }
    }
    this.beating = post.startBeating();
  }

  @Override
  public void run(Consumer<String> news) throws IOException {
    news.accept("Looking for the master of " + volume.store);
    post.heartbeats.signIn();
    new RetryLoop(volume.env, "learn of its mirrors").insistOn(() -> node.router.checkIn(true));
    node.startAsDaemon();
    String address = post.info.getAddress() + ":" + post.info.getPort();
    news.accept("Serving as a worker of " + volume.store + " at " + address);
    while (post.worker.isRunning()) {
      post.checkNotSilenced();
      volume.env.sleep(CHECK_EVERY);
    }
    post.worker.drain(); // Throws what stopped the worker.
  }

  @Override
  public void close() throws IOException {
    try (post;
        Closeable silence = beating::stop;
        node) {
      post.leave(beating);
    }
  }
}
