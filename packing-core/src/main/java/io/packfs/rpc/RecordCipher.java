package io.packfs.rpc;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-256-GCM for one direction. The nonce counts records, so none can be dropped or replayed. */
final class RecordCipher {
  static final int TAG_BYTES = 16;
  private static final int NONCE_BYTES = 12;

  private final Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
  private final long bytesPerKey;
  private SecretKeySpec key;
  private long records;
  private long bytesUnderKey;

  RecordCipher(byte[] key, long bytesPerKey) throws GeneralSecurityException {
    this.key = new SecretKeySpec(key, "AES");
    this.bytesPerKey = bytesPerKey;
  }

  /** Returns the record's length, which is {@link #TAG_BYTES} more. */
  int seal(byte[] plain, int length, byte[] record) throws GeneralSecurityException {
    prepare(Cipher.ENCRYPT_MODE, length);
    return cipher.doFinal(plain, 0, length, record);
  }

  int open(byte[] record, int length, byte[] plain) throws GeneralSecurityException {
    prepare(Cipher.DECRYPT_MODE, length - TAG_BYTES);
    return cipher.doFinal(record, 0, length, plain);
  }

  private void prepare(int mode, int plainBytes) throws GeneralSecurityException {
    // GCM weakens with the volume under one key, and a link may live for months.
    if (bytesUnderKey >= bytesPerKey) {
      key = new SecretKeySpec(Hmac.expand(key.getEncoded(), "next key", new byte[0]), "AES");
      bytesUnderKey = 0;
    }
    bytesUnderKey += plainBytes;
    byte[] nonce = ByteBuffer.allocate(NONCE_BYTES).putInt(0).putLong(records++).array();
    cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
  }
}
