package io.packfs.rpc;

import com.google.protobuf.ByteString;
import io.packfs.rpc.FrameSchema.Greeting;
import io.packfs.rpc.FrameSchema.Proof;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.spec.X509EncodedKeySpec;
import java.util.Objects;
import javax.crypto.KeyAgreement;
import org.jspecify.annotations.Nullable;

/**
 * One side's part in proving the secret and agreeing on keys. The client calls {@link #hello},
 * {@link #prove} and {@link #isWelcome}; the server {@link #challenge}, {@link #isProof} and {@link
 * #welcome}.
 */
final class Handshake {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String CURVE = "X25519";
  private static final int NONCE_BYTES = 32;

  enum Side {
    CLIENT("client"),
    SERVER("server");

    private final String label;

    Side(String label) {
      this.label = label;
    }
  }

  private final Secret secret;
  private final int version;
  private final MessageDigest transcript = MessageDigest.getInstance("SHA-256");
  private boolean encrypted;
  private @Nullable KeyPair ephemeral;
  private byte[] transcriptHash = {};
  private byte[] sessionKey = {};

  Handshake(Secret secret, int version, boolean encrypt) throws GeneralSecurityException {
    this.secret = secret;
    this.version = version;
    this.encrypted = encrypt;
  }

  byte[] hello() {
    return recorded(greeting().build().toByteArray());
  }

  byte[] challenge(byte[] hello) throws IOException, GeneralSecurityException {
    encrypted |= Greeting.parseFrom(recorded(hello)).getEncrypt();
    return recorded(greeting().setPublicKey(newPublicKey()).build().toByteArray());
  }

  byte[] prove(byte[] challenge) throws IOException, GeneralSecurityException {
    Greeting server = Greeting.parseFrom(recorded(challenge));
    encrypted |= server.getEncrypt();
    ByteString publicKey = newPublicKey();
    endTranscript(publicKey);
    agree(server.getPublicKey());
    return Proof.newBuilder()
        .setMac(ByteString.copyFrom(mac(Side.CLIENT)))
        .setPublicKey(publicKey)
        .build()
        .toByteArray();
  }

  boolean isProof(byte[] body) throws IOException, GeneralSecurityException {
    Proof proof = Proof.parseFrom(body);
    endTranscript(proof.getPublicKey());
    if (!MessageDigest.isEqual(mac(Side.CLIENT), proof.getMac().toByteArray())) {
      return false;
    }
    agree(proof.getPublicKey());
    return true;
  }

  byte[] welcome() throws GeneralSecurityException {
    return Proof.newBuilder().setMac(ByteString.copyFrom(mac(Side.SERVER))).build().toByteArray();
  }

  boolean isWelcome(byte[] body) throws IOException, GeneralSecurityException {
    return MessageDigest.isEqual(mac(Side.SERVER), Proof.parseFrom(body).getMac().toByteArray());
  }

  boolean isEncrypted() {
    return encrypted;
  }

  RecordCipher cipherFrom(Side sender) throws GeneralSecurityException {
    byte[] key = Hmac.expand(sessionKey, "packfs " + sender.label + " key", transcriptHash);
    return new RecordCipher(key, Limits.BYTES_PER_KEY);
  }

  private Greeting.Builder greeting() {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    return Greeting.newBuilder()
        .setVersion(version)
        .setVolumeId(secret.volumeId())
        .setNonce(ByteString.copyFrom(nonce))
        .setEncrypt(encrypted);
  }

  private ByteString newPublicKey() throws GeneralSecurityException {
    if (!encrypted) {
      return ByteString.EMPTY;
    }
    ephemeral = KeyPairGenerator.getInstance(CURVE).generateKeyPair();
    return ByteString.copyFrom(ephemeral.getPublic().getEncoded());
  }

  private void agree(ByteString peersKey) throws GeneralSecurityException {
    if (encrypted) {
      X509EncodedKeySpec encoded = new X509EncodedKeySpec(peersKey.toByteArray());
      KeyAgreement agreement = KeyAgreement.getInstance(CURVE);
      agreement.init(Objects.requireNonNull(ephemeral).getPrivate());
      agreement.doPhase(KeyFactory.getInstance(CURVE).generatePublic(encoded), true);
      sessionKey = Hmac.of(secret.bytes(), agreement.generateSecret());
    }
  }

  private byte[] mac(Side prover) throws GeneralSecurityException {
    return Hmac.expand(secret.bytes(), "packfs " + prover.label + " proof", transcriptHash);
  }

  private void endTranscript(ByteString clientsKey) {
    recorded(clientsKey.toByteArray());
    transcriptHash = transcript.digest();
  }

  private byte[] recorded(byte[] part) {
    transcript.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
    transcript.update(part);
    return part;
  }
}
