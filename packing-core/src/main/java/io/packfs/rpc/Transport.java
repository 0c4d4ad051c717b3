package io.packfs.rpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.packfs.env.Environment.Work;
import io.packfs.error.Failures.Action;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** How one process reaches others. Each transport has a key of its own. */
public interface Transport {
  /** Answers calls, on many threads at once and in no fixed order. */
  interface Handler {
    /**
     * May block for minutes, and runs on even if the caller has gone. A {@code PackException}
     * reaches the caller with its kind and message, and any other failure as a plain {@code
     * IOException}.
     *
     * @param caller its {@link Transport#certificate}, whose key it has shown that it holds
     */
    MessageLite handle(ByteString caller, ByteString request) throws IOException;

    /** May leave its last waits to the transport, where many calls then share one thread. */
    default MessageLite handle(ByteString caller, ByteString request, Action<Work> beforeReply)
        throws IOException {
      return handle(caller, request);
    }
  }

  /** A port that is being served. */
  interface Listener extends Closeable {
    int port();

    /** Stops accepting, gives calls under way about two seconds to reply, and drops connections. */
    @Override
    void close();
  }

  /** One connection to a peer. Threads share it, and their calls do not wait for each other. */
  interface Link extends Closeable {
    /**
     * Waits for the reply. After {@code UNREACHABLE} or an {@code InterruptedIOException}, the
     * request may have taken effect, or take effect later. Nothing is retried.
     */
    ByteString call(MessageLite request, Duration deadline) throws IOException;

    /** Once false, always false: connect again. */
    boolean isOpen();

    /** Calls under way fail with {@code UNREACHABLE}. */
    @Override
    void close();
  }

  /** Names the certificate by which peers know this transport, as a caller and as a server. */
  ByteString certificate() throws IOException;

  /**
   * Serves peers that know {@code readerToken}. Fails with {@code MISCONFIGURED} if the port is
   * taken.
   *
   * @param port 0 for any free port
   */
  Listener listen(String bindHost, int port, ByteString readerToken, Handler handler)
      throws IOException;

  /**
   * Returns after the handshake, within about ten seconds. Fails with {@code UNREACHABLE} if no
   * process with that certificate answers there, with {@code ACCESS_DENIED} if the token is wrong,
   * and with {@code NEWER_FORMAT} if the protocol versions differ.
   */
  Link connect(Contact peer) throws IOException;

  /** Whether this volume's process answers there in protocol version 1, which no link can use. */
  boolean findsVersionOne(String host, int port, long volumeId);

  /**
   * Ends the threads of {@link #netty} for good. An exiting JVM waits 300 ms for a thread that is
   * in native code, as an idle event loop is.
   */
  static void endThreads() {
    if (NettyTransport.used) {
      SharedThreads.end();
    }
  }

  /** TLS over TCP. Its threads are daemons that the whole JVM shares, and start on first use. */
  static Transport netty() {
    return new NettyTransport(Terms.STANDARD, new Tls());
  }
}
