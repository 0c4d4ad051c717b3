package io.packfs.host;

import io.packfs.config.Keys;
import io.packfs.env.Monitor;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.format.Malformed;
import io.packfs.format.VolumeContext;
import io.packfs.protocol.Endpoint;
import io.packfs.protocol.Reply;
import io.packfs.protocol.Request;
import io.packfs.protocol.RequestRules;
import io.packfs.rpc.Addresses;
import io.packfs.rpc.Link;
import io.packfs.rpc.Listener;
import io.packfs.rpc.Secret;
import io.packfs.rpc.Transport;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This process's connections to the volume's other processes, and theirs to it. */
final class Peers implements Closeable {
  /** Lets a peer's own timeout, which knows the cause, come first. */
  private static final Duration MARGIN = Duration.ofSeconds(10);

  private static final int FEW = 64;

  /** One address. Its link is made on first use, and again after it breaks. */
  private final class Peer implements Endpoint {
    private final String address;
    private final int port;
    private final Monitor connecting = new Monitor(volume.env());
    private volatile @Nullable Link link;
    private volatile @Nullable PackException lastRefusal;
    private volatile boolean forgotten;

    Peer(String address, int port) {
      this.address = address;
      this.port = port;
    }

    @Override
    public Reply call(Request request) throws IOException {
      Link open = link;
      if (open == null || !open.isOpen()) {
        open = connect();
      }
      try {
        return Malformed.parse(Reply.parser(), open.call(request, deadline));
      } catch (Malformed e) {
        throw new PackException(
            Kind.DAMAGED,
            String.format(
                "The reply of %s:%s is malformed: %s. Run the same PackFS release in every process.",
                address, port, e.why()));
      }
    }

    @SuppressWarnings("ReferenceEquality") // Each attempt's refusal is an object of its own.
    private Link connect() throws IOException {
      PackException before = lastRefusal;
      try (Monitor.Held held = connecting.enter()) {
        Link open = link;
        if (open != null && open.isOpen()) {
          return open;
        }
        // Threads that queued behind an attempt share its outcome, and do not each wait in turn.
        PackException refusal = lastRefusal;
        if (refusal != null && refusal != before) {
          throw refusal.again();
        }
        try {
          open = transport.connect(address, port, secret());
        } catch (PackException e) {
          lastRefusal = e;
          throw e;
        }
        link = open;
        if (closed) {
          open.close();
          throw new PackException(Kind.CLOSED, volume.store() + " has been closed");
        }
        if (forgotten) {
          open.close(); // Nothing else would. The call fails, and its retry makes a new link.
        }
        return open;
      }
    }

    boolean isUnreachable() {
      Link open = link;
      return open == null ? lastRefusal != null : !open.isOpen();
    }

    void disconnect() {
      Link open = link;
      if (open != null) {
        open.close();
      }
    }
  }

  private final VolumeContext volume;
  private final Transport transport;
  private final Duration deadline;
  private final Map<List<Object>, Peer> peers = new ConcurrentHashMap<>();
  private volatile @Nullable Secret secret;
  private volatile @Nullable Listener listener;
  private volatile boolean closed;

  Peers(VolumeContext volume, Transport transport) {
    this.volume = volume;
    this.transport = transport;
    this.deadline = volume.settings().get(Keys.TIMEOUT).plus(MARGIN);
  }

  /** Heartbeats have a link of their own: blob reports are what frees the calls that fill one. */
  Endpoint at(String address, int port) {
    return request -> peerAt(address, port, request.hasHeartbeat()).call(request);
  }

  private Peer peerAt(String address, int port, boolean forHeartbeats) {
    List<Object> key = List.of(address, port, forHeartbeats);
    if (peers.size() >= FEW && !peers.containsKey(key)) {
      forgetUnreachable();
    }
    return peers.computeIfAbsent(key, unused -> new Peer(address, port));
  }

  /** Every job that ever hosted had a port of its own, and a daemon outlives them all. */
  private void forgetUnreachable() {
    peers.forEach(
        (key, peer) -> {
          if (peer.isUnreachable() && peers.remove(key, peer)) {
            peer.forgotten = true;
            peer.disconnect();
          }
        });
  }

  /** Starts to serve peers, unless it has already, and returns the port. One caller at a time. */
  int listen(Endpoint endpoint) throws IOException {
    Listener open = listener;
    if (open == null) {
      open =
          transport.listen(
              Addresses.bind(volume.settings()),
              volume.settings().get(Keys.PORT),
              secret(),
              request -> answer(endpoint, RequestRules.parse(request)));
      listener = open;
    }
    return open.port();
  }

  private Reply answer(Endpoint endpoint, Request request) throws IOException {
    try {
      return endpoint.call(request);
    } catch (IOException e) {
      // That this process has closed its store or its links is no reason for the caller to give up.
      throw closed ? new PackException(Kind.UNREACHABLE, "The process is stopping.", e) : e;
    }
  }

  Secret secret() throws IOException {
    Secret known = secret;
    if (known == null) {
      known =
          volume.settings().get(Keys.READ_ONLY)
              ? Secret.read(volume.store(), volume.identity())
              : Secret.readOrCreate(volume.store(), volume.identity(), volume.env());
      secret = known;
    }
    return known;
  }

  /** Fails this process's calls, now and later. Its port stays open. */
  void hangUp() {
    closed = true;
    peers.values().forEach(Peer::disconnect);
  }

  @Override
  public void close() throws IOException {
    hangUp();
    Listener open = listener;
    if (open != null) {
      open.close();
    }
  }
}
