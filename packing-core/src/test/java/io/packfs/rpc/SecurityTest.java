package io.packfs.rpc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.packfs.error.PackException.Kind;
import io.packfs.rpc.FrameSchema.Greeting;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HexFormat;
import javax.crypto.AEADBadTagException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecurityTest extends Loopback {
  private static final ByteString OTHER_KEY = ByteString.copyFrom(new byte[32]);

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void theSecretNeverCrossesTheWireNorDoesThePayloadIfEitherPeerAsks(boolean client, boolean server)
      throws Exception {
    Relay relay = closing(new Relay(listen(server ? ENCRYPTED : Terms.STANDARD).port(), threads));
    Link link = connect(client ? ENCRYPTED : Terms.STANDARD, relay.port());

    assertThat(call(link, "the payroll")).isEqualTo("the payroll");

    assertThat(relay.seen()).doesNotContain(new String(SECRET.bytes(), US_ASCII));
    assertThat(relay.seen().contains("the payroll")).isEqualTo(!client && !server);
  }

  @Test
  void onlyLoopbackToLoopbackStaysOnTheMachine() {
    InetSocketAddress loopback = new InetSocketAddress(HOST, 1);
    InetSocketAddress other = new InetSocketAddress("192.0.2.1", 1);

    assertThat(Connection.leavesMachine(loopback, new InetSocketAddress("::1", 2))).isFalse();
    assertThat(Connection.leavesMachine(loopback, other)).isTrue();
    assertThat(Connection.leavesMachine(other, loopback)).isTrue();
  }

  @Test
  void aChangedBitEndsAnEncryptedLinkBeforeAnyHandlerSeesIt() throws Exception {
    int port = listen(ENCRYPTED).port();
    Relay relay = closing(new Relay(port, threads));
    Link link = connect(ENCRYPTED, relay.port());
    relay.damageNext.set(true);

    assertFails(() -> call(link, "block"), Kind.UNREACHABLE, HOST);
    assertStillServes(port);
  }

  @Test
  void theWrongClientsLearnWhyAndTheServerGoesOn() throws Exception {
    int port = listen(Terms.STANDARD).port();

    assertFails(
        () -> Transport.netty().connect(HOST, port, new Secret(7, OTHER_KEY)),
        Kind.ACCESS_DENIED,
        "auth/secret");
    assertFails(
        () -> Transport.netty().connect(HOST, port, new Secret(8, OTHER_KEY)),
        Kind.UNREACHABLE,
        "another volume");
    assertFails(
        () -> connect(new Terms(2, Terms.STANDARD.tick, false), port),
        Kind.NEWER_FORMAT,
        "version 1",
        "version 2");
    assertStillServes(port);
  }

  @Test
  void aServerWithoutTheSecretIsRefusedEvenIfItEchoesTheProof() throws Exception {
    ServerSocket impostor = closing(new ServerSocket(0, 1, InetAddress.getByName(HOST)));
    threads.submit(
        () -> {
          try (RawPeer client = new RawPeer(impostor.accept())) {
            client.send(Frame.CHALLENGE.encode(client.receive(Frame.HELLO)));
            client.send(Frame.WELCOME.encode(client.receive(Frame.PROOF))).awaitDrop();
            return null;
          }
        });

    assertFails(() -> connect(Terms.STANDARD, impostor.getLocalPort()), Kind.ACCESS_DENIED, HOST);
  }

  @Test
  void aRecordedConnectionCannotBeReplayed() throws Exception {
    int port = listen(Terms.STANDARD).port();
    Relay relay = closing(new Relay(port, threads));
    call(connect(Terms.STANDARD, relay.port()), "once");

    RawPeer replay = closing(new RawPeer(port)).send(relay.fromClient.toByteArray());

    replay.receive(Frame.CHALLENGE);
    replay.receive(Frame.REFUSAL);
    replay.awaitDrop();
  }

  @Test
  void encryptionCannotBeTalkedDown() throws Exception {
    Handshake client = new Handshake(SECRET, 1, false);
    Handshake server = new Handshake(SECRET, 1, true);
    Greeting challenge = Greeting.parseFrom(server.challenge(client.hello()));

    byte[] proof = client.prove(challenge.toBuilder().setEncrypt(false).build().toByteArray());

    assertThat(server.isProof(proof)).isFalse();
  }

  @Test
  void garbledOversizedAndUntimelyFramesAreDroppedAtOnce() throws Exception {
    int port = listen(new Terms(1, LONG, false)).port();
    byte[] garbage = "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII);

    closing(new RawPeer(port)).send(garbage).awaitDrop();
    closing(new RawPeer(port)).send(Frame.HELLO.encode(garbage)).awaitDrop();
    closing(new RawPeer(port)).send(RawPeer.header(Frame.HELLO, 257)).awaitDrop();
    closing(new RawPeer(port)).send(Frame.REQUEST.encode(1, message("block"))).awaitDrop();
    for (byte[] bad :
        new byte[][] {
          garbage,
          Frame.REPLY.empty(),
          RawPeer.header(Frame.REQUEST, -1),
          RawPeer.header(Frame.REQUEST, Limits.BODY_BYTES + 1)
        }) {
      closing(new RawPeer(port)).shakeHands().send(bad).awaitDrop();
    }
    assertStillServes(port);
  }

  @Test
  void aSilentConnectionIsDropped() throws Exception {
    int port = listen(HASTY).port();

    closing(new RawPeer(port)).awaitDrop();

    assertStillServes(port);
  }

  @Test
  void recordsOpenOnlyOnceAndKeysChangeInStep() throws Exception {
    RecordCipher sender = new RecordCipher(SECRET.bytes(), 10);
    RecordCipher receiver = new RecordCipher(SECRET.bytes(), 10);
    RecordCipher oneKey = new RecordCipher(SECRET.bytes(), Long.MAX_VALUE);
    byte[] record = new byte[8 + RecordCipher.TAG_BYTES];
    byte[] underOneKey = record.clone();

    for (int i = 0; i < 5; i++) {
      sender.seal(new byte[8], 8, record);
      oneKey.seal(new byte[8], 8, underOneKey);
      assertThat(receiver.open(record, record.length, new byte[8])).isEqualTo(8);
    }

    assertThat(record).isNotEqualTo(underOneKey);
    assertThatThrownBy(() -> receiver.open(record, record.length, new byte[8]))
        .isInstanceOf(AEADBadTagException.class);
  }

  @Test
  void keysAreDerivedAsInTheFirstTestCaseOfRfc5869() throws Exception {
    HexFormat hex = HexFormat.of();
    byte[] key = Hmac.of(hex.parseHex("000102030405060708090a0b0c"), hex.parseHex("0b".repeat(22)));

    assertThat(hex.formatHex(Hmac.expand(key, "", hex.parseHex("f0f1f2f3f4f5f6f7f8f9"))))
        .isEqualTo("3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf");
  }

  private void assertStillServes(int port) throws Exception {
    assertThat(call(connect(Terms.STANDARD, port), "hello")).isEqualTo("hello");
    assertThat(blocked).hasValue(0);
  }
}
