package io.packfs.rpc;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.netty.channel.Channel;
import io.packfs.error.PackException;
import io.packfs.error.PackException.Kind;
import io.packfs.rpc.FrameSchema.Failure;
import io.packfs.rpc.FrameSchema.Greeting;
import io.packfs.rpc.Handshake.Side;
import java.io.IOException;
import java.net.ProtocolException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The calling end of a connection. */
final class ClientConnection extends Connection implements Link {
  private final String address;
  private final Secret secret;
  private final PendingCalls calls;
  private final CountDownLatch handshakeOver = new CountDownLatch(1);
  private @Nullable Handshake handshake;
  private boolean challenged;
  private int silentTicks;

  ClientConnection(Channel channel, Terms terms, String address, Secret secret) {
    super(channel, terms);
    this.address = address;
    this.secret = secret;
    this.calls = new PendingCalls(address, outbox);
  }

  void awaitHandshake(Patience patience) throws PackException, InterruptedException {
    if (!patience.await(nanos -> handshakeOver.await(nanos, NANOSECONDS))) {
      throw CallErrors.unreachable(address, "it did not answer the handshake in time", null);
    }
    PackException failure = calls.whyEnded();
    if (failure != null) {
      throw failure.again();
    }
  }

  @Override
  public ByteString call(MessageLite request, Duration deadline) throws IOException {
    return calls.call(request, deadline);
  }

  @Override
  public boolean isOpen() {
    return calls.whyEnded() == null;
  }

  @Override
  public void close() {
    onFailure(new IOException("this process closed the connection"));
    drop();
  }

  @Override
  void onOpen() throws GeneralSecurityException {
    // Queued, so that the error which closed the socket is heard first.
    whenClosed(() -> later(0, () -> onFailure(new IOException("it closed the connection"))));
    handshake = newHandshake(secret);
    outbox.send(Frame.HELLO.encode(handshake.hello()));
  }

  @Override
  boolean expects(Frame type) {
    if (isTrusted()) {
      return type == Frame.REPLY || type == Frame.FAILURE || type == Frame.KEEP_ALIVE;
    }
    return challenged ? type == Frame.WELCOME || type == Frame.REFUSAL : type == Frame.CHALLENGE;
  }

  @Override
  boolean admit(int bodyBytes) {
    return true;
  }

  @Override
  void onFrame(Frame type, long id, byte[] body) throws IOException, GeneralSecurityException {
    if (type == Frame.REPLY || type == Frame.FAILURE) {
      calls.answer(id, type == Frame.FAILURE, body);
    } else if (!isTrusted()) {
      shakeHands(Objects.requireNonNull(handshake), type, body);
    }
  }

  @Override
  void onBatchEnd() {}

  @Override
  void onTick(boolean heardFromPeer) {
    silentTicks = heardFromPeer || calls.isEmpty() ? 0 : silentTicks + 1;
    if (silentTicks >= Limits.SILENT_TICKS) {
      long millis = terms.tick.toMillis() * silentTicks;
      fail(new IOException("it has sent no reply and no keep-alive for " + millis + " ms"));
    }
  }

  @Override
  void onFailure(Throwable cause) {
    calls.end(
        cause instanceof PackException
            ? (PackException) cause
            : CallErrors.unreachable(address, cause));
    handshakeOver.countDown();
  }

  private void shakeHands(Handshake handshake, Frame type, byte[] body)
      throws IOException, GeneralSecurityException {
    if (type == Frame.CHALLENGE) {
      check(Greeting.parseFrom(body));
      challenged = true;
      outbox.send(Frame.PROOF.encode(handshake.prove(body)));
    } else if (type == Frame.WELCOME && handshake.isWelcome(body)) {
      trust(handshake, Side.CLIENT, Side.SERVER);
      handshakeOver.countDown();
    } else if (type == Frame.REFUSAL && body.length > 0) {
      throw new ProtocolException(Failure.parseFrom(body).getMessage());
    } else {
      throw new PackException(
          Kind.ACCESS_DENIED,
          "This process and the one at "
              + address
              + " hold different secrets for the volume. Check that both use the same"
              + " fs.pack.store, and restart whichever is older than its object auth/secret.");
    }
  }

  private void check(Greeting server) throws IOException {
    if (server.getVolumeId() != secret.volumeId()) {
      throw new ProtocolException("a process of another volume has that port now");
    }
    if (server.getVersion() != terms.version) {
      throw new PackException(
          Kind.NEWER_FORMAT,
          String.format(
              "The PackFS process at %s speaks protocol version %s, and this one version %s."
                  + " Upgrade the older of the two.",
              address, server.getVersion(), terms.version));
    }
  }
}
