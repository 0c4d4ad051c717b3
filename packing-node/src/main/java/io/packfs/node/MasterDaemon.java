package io.packfs.node;

import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.VolumeContext;
import io.packfs.node.routing.Mastership;
import io.packfs.node.routing.Role;
import io.packfs.protocol.Calls;
import io.packfs.rpc.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Keeps calling the master, which makes this process the master whenever no daemon answers. */
final class MasterDaemon implements Daemon {
  private static final Duration PING_EVERY = Duration.ofMillis(500);

  private final VolumeContext volume;
  private final Node node;

  MasterDaemon(VolumeContext volume, Transport transport) throws IOException {
    this.volume = volume;
    this.node = new Node(volume, Role.PINNED, transport);
  }

  @Override
  public void run(Consumer<String> news) throws IOException {
    // A port that is taken should fail now, and not on the day that this standby is needed.
    node.router.mirror.offer(node.asDaemon(node.mastership.listen()).build(), null);
    node.webPage.openForDaemon(node.mastership).ifPresent(url -> news.accept("Web page: " + url));
    node.startAsDaemon();
    String told = "";
    while (true) {
      String state = ping();
      if (!state.equals(told)) {
        news.accept(state);
        told = state;
      }
      volume.env.sleep(PING_EVERY);
    }
  }

  private String ping() throws IOException {
    try {
      node.router.call(Calls.PING, Calls.NONE);
    } catch (PackException e) {
      if (e.kind() != Kind.UNAVAILABLE) {
        throw e;
      }
      return "Waiting: " + e.getMessage();
    }
    Mastership.Route route = node.mastership.known();
    if (route == null) {
      return "Looking for the master of " + volume.store;
    }
    String doing = route.host == null ? "Standing by for" : "Serving as";
    String address = route.holder.getAddress() + ":" + route.holder.getPort();
    return doing + " the master of " + volume.store + " at " + address;
  }

  @Override
  public void close() throws IOException {
    try (node;
        Closeable leaving = node::leave) {
      node.router.mirror.withdraw();
    }
  }
}
