package io.packfs.simulation;

import static io.packfs.simulation.Chance.MILLIS;
import static io.packfs.simulation.Chance.SECONDS;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.rpc.Contact;
import io.packfs.rpc.Transport;
import io.packfs.rpc.Transport.Handler;
import io.packfs.rpc.Transport.Link;
import io.packfs.rpc.Transport.Listener;
import io.packfs.simulation.Scheduler.Strand;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Links between processes. A link can break at any time, and its requests may arrive long after: so
 * the caller's retry and the original both arrive, in either order.
 */
final class SimNetwork {
  private static final long GLANCE_NANOS = 5 * SECONDS;
  private static final int SILENT_GLANCES = 2;

  /** One call in so many is delayed or breaks its link, or 0 for none. */
  int mishapOneIn;

  private final World world;
  private final Map<Integer, Port> ports = new HashMap<>();
  private int lastPort = 1024;
  private int lastKey;

  SimNetwork(World world) {
    this.world = world;
  }

  Transport attach(SimProcess process) {
    ByteString certificate = ByteString.copyFromUtf8("key " + ++lastKey);
    return new Transport() {
      @Override
      public ByteString certificate() {
        return certificate;
      }

      @Override
      public boolean findsVersionOne(String host, int port, long volumeId) {
        return false;
      }

      @Override
      public Listener listen(String bindHost, int port, ByteString readerToken, Handler handler) {
        Port opened =
            new Port(process, new Contact(bindHost, ++lastPort, certificate, readerToken), handler);
        ports.put(lastPort, opened);
        process.onDeath(opened::drop);
        return opened;
      }

      @Override
      public Link connect(Contact peer) throws IOException {
        int port = peer.port;
        process.sleep(Duration.ofNanos(latencyNanos()));
        Port target = ports.get(port);
        if (target != null && isSilent(process, target.owner)) {
          process.sleep(Duration.ofNanos(GLANCE_NANOS));
        }
        if (!ports.containsKey(port) || isSilent(process, target.owner)) {
          throw unreachable();
        }
        world.check(
            peer.certificate.equals(target.contact.certificate)
                && peer.readerToken.equals(target.contact.readerToken),
            () -> "A process calls " + peer + " with the wrong certificate or token");
        Wire wire = new Wire(process, certificate, target);
        target.wires.add(wire);
        return wire;
      }
    };
  }

  private static boolean isCut(SimProcess one, SimProcess other) {
    return one.machine != other.machine
        && (one.machine.cutFromPeers
            || other.machine.cutFromPeers
            || one.machine.cutFrom == other.machine
            || other.machine.cutFrom == one.machine);
  }

  private static boolean isSilent(SimProcess caller, SimProcess peer) {
    return peer.isPaused() || isCut(caller, peer);
  }

  private long latencyNanos() {
    return world.chance.spread(MILLIS / 10, 5 * MILLIS);
  }

  private boolean strikes() {
    return mishapOneIn > 0 && world.chance.oneIn(mishapOneIn);
  }

  private static PackException unreachable() {
    return new PackException(Kind.UNREACHABLE, "The peer does not answer.");
  }

  private final class Port implements Listener {
    final SimProcess owner;
    final Handler handler;
    final List<Wire> wires = new ArrayList<>();
    final Contact contact;
    private final int number;

    Port(SimProcess owner, Contact contact, Handler handler) {
      this.owner = owner;
      this.contact = contact;
      this.number = contact.port;
      this.handler = handler;
    }

    @Override
    public int port() {
      return number;
    }

    void drop() {
      ports.remove(number);
      wires.forEach(Wire::close);
    }

    @Override
    public void close() {
      ports.remove(number);
      world.scheduler.block(10 * MILLIS);
      drop();
    }
  }

  private static final class Exchange {
    ByteString reply;
    IOException failure;
    boolean answered;
  }

  private final class Wire implements Link {
    private final SimProcess from;
    private final ByteString certificate;
    private final Port to;
    private final List<Strand> callers = new ArrayList<>();
    private boolean open = true;

    Wire(SimProcess from, ByteString certificate, Port to) {
      this.certificate = certificate;
      this.from = from;
      this.to = to;
    }

    @Override
    public ByteString call(MessageLite request, Duration deadline) throws IOException {
      from.checkAlive();
      if (!open) {
        throw unreachable();
      }
      Exchange exchange = new Exchange();
      Strand caller = world.scheduler.current();
      ByteString bytes = request.toByteString();
      send(() -> deliver(bytes, exchange, caller));
      callers.add(caller);
      try {
        await(exchange, deadline.toNanos());
      } finally {
        callers.remove(caller);
      }
      if (exchange.failure instanceof PackException failure) {
        throw failure.again();
      }
      if (exchange.failure != null) {
        throw new IOException(exchange.failure);
      }
      return exchange.reply;
    }

    private void await(Exchange exchange, long limitNanos) throws IOException {
      int silentGlances = 0;
      for (long waited = 0; !exchange.answered; waited += GLANCE_NANOS) {
        if (silentGlances == SILENT_GLANCES) {
          close();
        }
        if (!open || waited >= limitNanos) {
          throw unreachable();
        }
        from.blockInterruptibly(GLANCE_NANOS);
        silentGlances = isSilent(from, to.owner) ? silentGlances + 1 : 0;
      }
    }

    private void send(Runnable arrival) {
      long nanos = latencyNanos();
      if (strikes()) {
        boolean breaks = !world.chance.oneIn(3);
        world.count(from, breaks ? "broken link" : "delayed message", "");
        nanos = world.chance.spread(MILLIS, (breaks ? 40 : 4) * SECONDS);
        if (breaks) {
          world.scheduler.after(world.chance.spread(MILLIS / 10, nanos), this::close);
        }
      }
      arriveAfter(nanos, arrival);
    }

    private void arriveAfter(long nanos, Runnable arrival) {
      world.scheduler.after(
          nanos,
          () -> {
            if (!isCut(from, to.owner)) {
              arrival.run();
            } else if (open || world.chance.oneIn(2)) {
              arriveAfter(SECONDS, arrival);
            }
          });
    }

    private void deliver(ByteString request, Exchange exchange, Strand caller) {
      if (ports.containsKey(to.port())) {
        world.scheduler.start(to.owner, "handler", () -> answer(request, exchange, caller));
      }
    }

    private void answer(ByteString request, Exchange exchange, Strand caller) {
      try {
        exchange.reply = to.handler.handle(certificate, request).toByteString();
      } catch (IOException e) {
        exchange.failure = e;
      }
      to.owner.checkAlive();
      send(
          () -> {
            if (open && callers.contains(caller)) {
              exchange.answered = true;
              world.scheduler.wake(caller);
            }
          });
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void close() {
      open = false;
      callers.forEach(world.scheduler::wake);
    }
  }
}
