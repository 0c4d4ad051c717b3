package io.packfs.rpc;

import java.io.IOException;

/** How processes reach each other. */
public interface Transport {
  /**
   * Serves peers that know {@code secret}. Fails with {@code MISCONFIGURED} if the port is taken.
   *
   * @param port 0 for any free port
   */
  Listener listen(String bindHost, int port, Secret secret, Handler handler) throws IOException;

  /**
   * Returns after the handshake, within about five seconds. Fails with {@code UNREACHABLE} if no
   * process of this volume answers there, with {@code ACCESS_DENIED} if the secrets differ, and
   * with {@code NEWER_FORMAT} if the protocol versions do.
   */
  Link connect(String host, int port, Secret secret) throws IOException;

  /**
   * Ends the threads of {@link #netty} for good. An exiting JVM waits 300 ms for a thread that is
   * in native code, as an idle event loop is.
   */
  static void endThreads() {
    if (NettyTransport.used) {
      SharedThreads.end();
    }
  }

  /** TCP. Its threads are daemons that the whole JVM shares, and start on first use. */
  static Transport netty() {
    return new NettyTransport(Terms.STANDARD);
  }
}
