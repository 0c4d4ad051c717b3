package io.packfs.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.net.InetSocketAddress;
import java.util.List;

/** A bound socket, and the connections that it has accepted. */
final class NettyListener implements Listener {
  private final Channel socket;
  private final Roster<ServerConnection> roster;
  private final int port;

  NettyListener(Channel socket, Roster<ServerConnection> roster) {
    this.socket = socket;
    this.roster = roster;
    this.port = ((InetSocketAddress) socket.localAddress()).getPort();
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public void close() {
    long end = System.nanoTime() + Limits.CLOSING_TIME.toNanos();
    List<ServerConnection> connections = roster.close();
    connections.forEach(ServerConnection::finish);
    var unused = socket.close().awaitUninterruptibly();
    awaitReleaseOfPort();
    for (ServerConnection connection : connections) {
      connection.channel.closeFuture().awaitUninterruptibly(end - System.nanoTime(), NANOSECONDS);
      connection.drop();
    }
  }

  /** NIO keeps a closed socket's port until its selector has run again. */
  private void awaitReleaseOfPort() {
    EventLoop loop = socket.eventLoop();
    // The first lets the loop cancel the socket's key, and a select comes before the second.
    for (int turn = 0; turn < 2; turn++) {
      var unused = loop.schedule(() -> {}, 1, NANOSECONDS).awaitUninterruptibly();
    }
  }
}
